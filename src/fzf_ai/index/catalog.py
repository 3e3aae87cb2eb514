"""The SQLite catalog: which sources were read, what each holds, and where its text is."""

from __future__ import annotations

import os
import sqlite3

from fzf_ai import __version__
from fzf_ai.index.segment import DamagedIndexError

# Raise the number when the schema, the segments or what a reader reports changes.
FORMAT = f"{__version__}/3"

# A conversation has the number of its source. BLOB columns, but for `name`, hold `marshal` data.
_SCHEMA = """
CREATE TABLE settings (format TEXT, generation INTEGER);
CREATE TABLE stores (
    number INTEGER PRIMARY KEY, agent TEXT, root BLOB, device INTEGER, memory BLOB, problems BLOB, UNIQUE (agent, root)
);
CREATE TABLE sources (
    number INTEGER PRIMARY KEY AUTOINCREMENT, store INTEGER, name BLOB, stamp TEXT, size INTEGER,
    modified REAL, unlisted TEXT, lost INTEGER, UNIQUE (store, name)
);
CREATE INDEX sources_with_losses ON sources (lost) WHERE lost;
CREATE INDEX sources_without_prompt ON sources (store, modified) WHERE unlisted = 'no prompt';
CREATE TABLE conversations (
    number INTEGER PRIMARY KEY, agent TEXT, id TEXT, source TEXT, cwd TEXT, title TEXT, updated REAL, created REAL,
    messages INTEGER, prompts INTEGER, automated INTEGER, branch TEXT, model TEXT, parent TEXT, resume BLOB,
    last_prompt TEXT, other_directories TEXT, priority INTEGER, cwd_digest TEXT, shadowed INTEGER DEFAULT 0
);
CREATE INDEX conversations_by_id ON conversations (id);
CREATE INDEX conversations_by_time ON conversations (updated, id);
CREATE INDEX conversations_with_digest ON conversations (cwd_digest) WHERE cwd_digest != '';
CREATE TABLE details (number INTEGER PRIMARY KEY, data BLOB);
CREATE TABLE dependencies (number INTEGER, path BLOB, PRIMARY KEY (number, path)) WITHOUT ROWID;
CREATE TABLE segments (number INTEGER PRIMARY KEY, stamp TEXT, slots INTEGER, size INTEGER);
CREATE TABLE parts (
    number INTEGER, position INTEGER, segment INTEGER, slot INTEGER, PRIMARY KEY (number, position)
) WITHOUT ROWID;
CREATE INDEX parts_by_segment ON parts (segment, slot);
"""


def catalog_path(directory: str) -> str:
    return os.path.join(directory, "catalog.sqlite")


def connect(directory: str) -> sqlite3.Connection:
    """Raises DamagedIndexError unless there is a catalog of this format."""
    path = catalog_path(directory)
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


def is_damage(error: BaseException) -> bool:
    """Whether rebuilding would help, as it would not for a full disk."""
    if isinstance(error, sqlite3.Error):
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
        return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT)
    # Garbage that SQLite does not notice shows as a value that cannot be unpacked, or that leads nowhere.
    return isinstance(error, DamagedIndexError | ValueError | EOFError | TypeError | LookupError)


def create(directory: str) -> sqlite3.Connection:
    """Made under another name, so that no reader sees it half done."""
    draft = catalog_path(directory) + ".new"
    os.close(os.open(draft, os.O_CREAT | os.O_TRUNC | os.O_WRONLY, 0o600))
    connection = _open(draft)
    connection.executescript(f"PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; BEGIN; {_SCHEMA} COMMIT;")
    connection.execute("INSERT INTO settings VALUES (?, ?)", (FORMAT, int.from_bytes(os.urandom(6))))
    connection.execute("PRAGMA journal_mode = WAL")
    connection.close()
    os.rename(draft, catalog_path(directory))
    return connect(directory)


def _open(path: str) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=10, isolation_level=None)
    try:
        # A cache is not worth an fsync, but deleted text must not linger in it.
        connection.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON; PRAGMA cache_size = -8000")
    except BaseException:
        connection.close()
        raise
    return connection
