"""The SQLite catalog: which sources were read, what each holds, and where its text is."""

from __future__ import annotations

import fcntl
import os
import sqlite3

from fzf_ai import __version__, places
from fzf_ai.index.segment import DamagedIndexError

# Raise the number when the schema, the segments or what a reader reports changes.
FORMAT = f"{__version__}/7"

# A conversation has the number of its source. BLOB columns, but for `name`, hold `marshal` data.
# `row` has the fields of a `Row` in one piece, which loads in half the time that columns take.
_SCHEMA = """
CREATE TABLE settings (format TEXT, generation INTEGER);
CREATE TABLE stores (
    number INTEGER PRIMARY KEY, agent TEXT, root BLOB, device INTEGER, memory BLOB, problems BLOB, UNIQUE (agent, root)
);
CREATE TABLE sources (
    number INTEGER PRIMARY KEY AUTOINCREMENT, store INTEGER, name BLOB, stamp TEXT, size INTEGER,
    modified REAL, unlisted TEXT, lost INTEGER
);
CREATE INDEX sources_with_stamps ON sources (store, name, stamp);
CREATE INDEX sources_with_losses ON sources (lost) WHERE lost;
CREATE INDEX sources_without_prompt ON sources (store, modified) WHERE unlisted = 'no prompt';
CREATE TABLE conversations (
    number INTEGER PRIMARY KEY, agent TEXT, id TEXT, source TEXT, cwd TEXT, cwd_digest TEXT, model TEXT, created REAL,
    updated REAL, automated INTEGER, priority INTEGER, shadowed INTEGER DEFAULT 0, row BLOB
);
CREATE INDEX conversations_by_id ON conversations (id);
CREATE INDEX conversations_by_time ON conversations (updated, id, agent, shadowed, automated, cwd);
CREATE INDEX conversations_with_digest ON conversations (cwd_digest) WHERE cwd_digest != '';
CREATE TABLE details (number INTEGER PRIMARY KEY, data BLOB);
CREATE TABLE dependencies (number INTEGER, path BLOB, PRIMARY KEY (number, path)) WITHOUT ROWID;
CREATE TABLE segments (number INTEGER PRIMARY KEY, stamp TEXT, slots INTEGER, size INTEGER);
CREATE TABLE parts (
    number INTEGER, position INTEGER, segment INTEGER, slot INTEGER, PRIMARY KEY (number, position)
) WITHOUT ROWID;
CREATE INDEX parts_by_segment ON parts (segment, slot);
"""
_DRAFT = ".new"
_LOGS = ("-wal", "-shm")


def catalog_path(directory: str) -> str:
    return os.path.join(directory, places.CATALOG)


def connect(directory: str) -> sqlite3.Connection:
    """Raises DamagedIndexError unless there is a catalog of this format."""
    path = catalog_path(directory)
    if not os.path.isdir(directory):
        raise DamagedIndexError(directory)
    with _Naming(directory, fcntl.LOCK_SH):
        if not os.path.isfile(path):
            raise DamagedIndexError(path)
        connection = _open(path)
        try:
            if connection.execute("SELECT format FROM settings").fetchone() != (FORMAT,):
                raise DamagedIndexError(path)
        except BaseException:
            connection.close()
            raise
    return connection


class _Naming:
    """SQLite finds a database's log by name, so the files must not be replaced while someone is opening them."""

    def __init__(self, directory: str, mode: int) -> None:
        self.folder = os.open(directory, os.O_RDONLY)
        self.mode = mode

    def __enter__(self) -> None:
        fcntl.flock(self.folder, self.mode)

    def __exit__(self, *_: object) -> None:
        fcntl.flock(self.folder, fcntl.LOCK_UN)
        os.close(self.folder)


def is_damage(error: BaseException) -> bool:
    """Whether rebuilding would help, as it would not for a full disk."""
    if isinstance(error, sqlite3.Error):
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
        return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT)
    # Garbage that SQLite does not notice shows as a value that cannot be unpacked, or that leads nowhere.
    return isinstance(error, DamagedIndexError | ValueError | EOFError | TypeError | LookupError)


def draft(directory: str) -> sqlite3.Connection:
    """An empty catalog that no search sees until `publish`."""
    path = catalog_path(directory) + _DRAFT
    _remove(path, *(path + suffix for suffix in _LOGS))
    os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    connection = _open(path)
    connection.executescript(f"PRAGMA page_size = 16384; PRAGMA journal_mode = MEMORY; BEGIN; {_SCHEMA} COMMIT;")
    connection.execute("INSERT INTO settings VALUES (?, ?)", (FORMAT, int.from_bytes(os.urandom(6))))
    return connection


def publish(draft: sqlite3.Connection, directory: str) -> sqlite3.Connection:
    """Make the draft the catalog. Searches that have the old one open keep their view of it."""
    path = catalog_path(directory)
    draft.execute("PRAGMA journal_mode = WAL")
    draft.close()
    with _Naming(directory, fcntl.LOCK_EX):
        _remove(path, *(path + suffix for suffix in _LOGS))
        os.rename(path + _DRAFT, path)
    return connect(directory)


def _remove(*paths: str) -> None:
    for path in filter(os.path.lexists, paths):
        os.unlink(path)


def _open(path: str) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=10, isolation_level=None)
    try:
        # A cache is not worth an fsync, but deleted text must not linger in it.
        connection.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON; PRAGMA cache_size = -8000")
    except BaseException:
        connection.close()
        raise
    return connection
