"""Locking and flushing, for data that cannot be made again."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from fzf_ai import places
from fzf_ai.userdata import kept


@contextmanager
def locked(exclusive: bool = True) -> Iterator[None]:
    """Over all the copies. It dies with its process."""
    places.make_private_directory(kept.directory())
    lock = os.open(kept.directory(), os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX if exclusive else fcntl.LOCK_SH)
        yield
    finally:
        os.close(lock)


def sync_file(file: IO[bytes]) -> None:
    file.flush()
    os.fsync(file.fileno())


def sync_folder(path: str) -> None:
    folder = os.open(path, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
