"""The URIs by which editors and some agents name files."""


def local_path(uri: str) -> str:
    """The path that a file:// URI names; empty if it is not on this machine."""
    from urllib.parse import unquote

    scheme, _, rest = uri.partition("://")
    host, slash, path = rest.partition("/")
    return unquote(slash + path) if scheme == "file" and host in ("", "localhost") else ""
