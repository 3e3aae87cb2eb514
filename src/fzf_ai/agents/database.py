"""Read-only access to the agents' SQLite databases."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from fzf_ai.agents.files import require_regular


@contextmanager
def connect(path: str) -> Iterator[sqlite3.Connection]:
    """One consistent view, write-ahead log included. Rows can be indexed by column name."""
    require_regular(path)
    uri = "file:" + "".join(f"%{byte:02x}" for byte in os.fsencode(path)) + "?mode=ro"
    with closing(sqlite3.connect(uri, uri=True, timeout=2, isolation_level=None)) as connection:
        connection.text_factory = lambda data: data.decode(errors="replace")
        connection.row_factory = sqlite3.Row
        connection.execute("BEGIN")
        yield connection


def columns(connection: sqlite3.Connection, table: str) -> set[str]:
    """Empty if there is no such table."""
    return {row[1] for row in connection.execute(f"PRAGMA table_info({table})")}


def select_list(connection: sqlite3.Connection, table: str, *wanted: str) -> str:
    """The wanted columns for a SELECT, as NULL where this version of the schema lacks them."""
    present = columns(connection, table)
    return ", ".join(name if name in present else f"NULL AS {name}" for name in wanted)
