"""Remembers small answers that are slow to work out, between runs."""

from __future__ import annotations

import marshal
import os

from fzf_ai import __version__, places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    T = TypeVar("T")


def file_stamp(path: str) -> str:
    """Differs whenever the file does; empty if there is none."""
    try:
        return stat_stamp(os.stat(path))
    except OSError:
        return ""


def stat_stamp(info: os.stat_result) -> str:
    # ctime catches a rewrite that restores the old mtime. Unlike that of text, the hash of numbers never varies.
    return hex(hash((info.st_ino, info.st_size, info.st_mtime_ns, info.st_ctime_ns)))


def remembered(name: str, stamp: Any, compute: Callable[[], T]) -> T:
    """`compute()`, or its last result if `stamp` is as it was. Both must suit `marshal`."""
    folder = os.path.join(places.user_directory("cache"), "memo")
    path = os.path.join(folder, name)
    value: T
    try:
        with open(path, "rb") as file:
            old_stamp, value = marshal.loads(file.read())
        if old_stamp == (__version__, stamp):
            return value
    except (OSError, EOFError, ValueError, TypeError):
        pass
    value = compute()
    entry: Any = (__version__, stamp), value
    try:
        places.make_private_directory(folder)
        # A torn file fails to load and is simply computed again.
        with open(path, "wb", opener=places.open_private) as file:
            file.write(marshal.dumps(entry))
    except OSError:
        pass
    return value
