"""File-system access for discovery. It notes what could not be seen, so that nothing is wrongly taken for deleted."""

from __future__ import annotations

import os
from stat import S_ISREG

from fzf_ai.agents.reader import Source
from fzf_ai.errors import describe
from fzf_ai.memo import file_stamp, stat_stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any, TypeVar

    from fzf_ai.agents.shared.database import Database

    T = TypeVar("T")


class Scan:
    """One pass over one store."""

    def __init__(self, root: str, memory: dict[str, tuple[Any, Any]] | None = None) -> None:
        self.root = root
        self.problems: list[tuple[str, str]] = []  # path and reason
        self.unseen: list[str] = []  # what was indexed from under these paths is kept
        self._earlier = memory or {}
        self.memory: dict[str, tuple[Any, Any]] = {}

    def path(self, *names: str) -> str:
        return os.path.join(self.root, *names)

    def failed(self, path: str, error: Exception) -> None:
        if not isinstance(error, FileNotFoundError | NotADirectoryError):
            self.problems.append((path, describe(error)))
            self.unseen.append(path)

    def names(self, folder: str) -> list[str]:
        try:
            return os.listdir(folder)
        except OSError as error:
            self.failed(folder, error)
            return []

    def folders(self, folder: str) -> list[str]:
        """The paths of the folders in `folder`."""
        try:
            with os.scandir(folder) as entries:
                return [entry.path for entry in entries if self._is_folder(entry)]
        except OSError as error:
            self.failed(folder, error)
            return []

    def _is_folder(self, entry: os.DirEntry[str]) -> bool:
        try:
            return entry.is_dir()
        except OSError as error:
            self.failed(entry.path, error)
            return False

    def files(self, folder: str, suffix: str | tuple[str, ...], prefix: str = "") -> list[Source]:
        """A source for each matching file in `folder`."""
        try:
            handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            try:
                return [
                    source
                    for name in os.listdir(handle)
                    if name.endswith(suffix) and (not prefix or name.startswith(prefix))
                    if (source := self._source(f"{folder}/{name}", name, handle))
                ]
            finally:
                os.close(handle)
        except OSError as error:
            self.failed(folder, error)
            return []

    def file(self, path: str) -> Source | None:
        return self._source(path, path, None)

    def _source(self, path: str, name: str, folder: int | None) -> Source | None:
        try:
            info = os.stat(name, dir_fd=folder)  # a third quicker than by its whole path
        except OSError as error:
            self.failed(path, error)
            return None
        if not S_ISREG(info.st_mode):
            self.problems.append((path, "not a regular file"))
            return None
        return Source(path, stat_stamp(info), info.st_mtime, info.st_size)

    def database_file(self, path: str) -> Source | None:
        """A database that holds one conversation, whose latest turns may be in the write-ahead log alone."""
        source = self.file(path)
        if source and (log := self.file(path + "-wal")) and log.size:
            source.stamp = database_stamp(path)
            source.modified = max(source.modified, log.modified)
            source.size += log.size
        return source

    def remember(self, path: str, compute: Callable[[], T], default: T, stamp: Any = None) -> T:
        """Plain data worked out from `path`, computed again only when that file, or `stamp`, changes."""
        stamp = file_stamp(path) if stamp is None else stamp
        if not stamp:
            return default
        known: tuple[Any, T] = self.memory.get(path) or self._earlier.get(path) or (None, default)
        if known[0] != stamp:
            try:
                known = stamp, compute()
            except Exception as error:
                self.failed(path, error)
        self.memory[path] = known
        return known[1]

    def database(self, path: str, list_rows: Callable[[Database], Iterable[tuple[str, Any, Any]]]) -> list[Source]:
        """A source for each (key, change marker, time) that `list_rows` gives; it runs only if the file changed."""

        def compute() -> list[tuple[str, str, float]]:
            from fzf_ai.agents.shared.database import connect
            from fzf_ai.agents.times import seconds

            with connect(path) as database:
                return [(str(key), repr(marker), seconds(time)) for key, marker, time in list_rows(database)]

        if not self.file(path):
            return []
        rows: list[tuple[str, str, float]] = self.remember(path, compute, [], database_stamp(path))
        return [Source(path, marker, time, key=key) for key, marker, time in rows]


def database_stamp(path: str) -> str:
    """New rows may be in the write-ahead log alone. An empty log, which any reader creates, is no change."""
    try:
        log = os.stat(path + "-wal")
    except OSError:
        return file_stamp(path)
    return file_stamp(path) + (f"+{log.st_size}:{log.st_mtime_ns}" if log.st_size else "")
