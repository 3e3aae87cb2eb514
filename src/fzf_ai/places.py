"""Where the stores are looked for, and where our own files go."""

import os
import sys

HOME_VARIABLE = "FZFAI_HOME"  # set by --home, and so passed on to our own children
CATALOG, FIRST_SCREEN = "catalog.sqlite", "first-screen"  # in the index directory
_XDG = {"cache": ".cache", "config": ".config", "data": ".local/share"}


def home() -> str:
    """The directory that holds the agents' stores."""
    return os.environ.get(HOME_VARIABLE) or os.path.expanduser("~")


def variable(name: str) -> str:
    """An agent's path variable. It describes this account, so it does not apply under --home."""
    value = "" if os.environ.get(HOME_VARIABLE) else os.environ.get(name, "")
    return expand(value)


def expand(path: str) -> str:
    return home() + path[1:] if path == "~" or path.startswith("~/") else path


def abbreviate(path: str) -> str:
    base = home().rstrip("/")
    return "~" + path[len(base) :] if base and is_within(path, base) else path


def is_there(directory: str) -> bool:
    """A recorded directory that is not absolute, such as another system's, is no directory of ours."""
    return directory.startswith("/") and os.path.isdir(directory)


def is_within(path: str, directory: str) -> bool:
    return path == directory or path.startswith(directory.rstrip("/") + "/")


def user_directory(kind: str) -> str:
    """Our cache, config or data directory."""
    if sys.platform == "linux":
        # The same answer as platformdirs, whose import takes longer than the picker's whole start.
        base = os.environ.get(f"XDG_{kind.upper()}_HOME", "")
        return os.path.join(base if os.path.isabs(base) else os.path.expanduser(f"~/{_XDG[kind]}"), "fzf-ai")
    import platformdirs

    return str(getattr(platformdirs, f"user_{kind}_dir")("fzf-ai"))


def index_directory() -> str:
    """Each --home has an index of its own, so that looking at one does not evict another."""
    name = "index"
    if other := os.environ.get(HOME_VARIABLE):
        import zlib

        name += f"-{zlib.crc32(os.fsencode(other)):08x}"
    return os.path.join(user_directory("cache"), name)


def make_private_directory(path: str) -> None:
    if not os.path.isdir(path):
        make_private_directory(os.path.dirname(path))
        os.makedirs(path, 0o700, exist_ok=True)


def open_private(path: str, flags: int) -> int:
    """An `opener` for open() that creates owner-only files."""
    return os.open(path, flags, 0o600)


def current_directory() -> str:
    """A shell can be left in a directory that has been removed."""
    try:
        return os.getcwd()
    except OSError:
        return os.path.expanduser("~")
