"""Failures that the user can act on."""


class UserError(Exception):
    """Shown as one line, without a traceback."""


def describe(error: BaseException) -> str:
    """Name the cause without quoting the data, which may be private."""
    if isinstance(error, OSError):
        return error.strerror or type(error).__name__
    if isinstance(error, UserError) or type(error).__module__ == "sqlite3":
        return str(error)
    return f"unexpected content ({type(error).__name__})"
