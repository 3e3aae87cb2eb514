"""Read-only access to the agents' SQLite databases, whose tables and columns differ between versions."""

from __future__ import annotations

import os

from fzf_ai.agents.files import require_regular

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from sqlite3 import Cursor, Row

_MOST_KEPT_OPEN = 8


class Database:
    """A `with` block sees one state of it, write-ahead log included. Rows can be indexed by column name."""

    def __init__(self, path: str) -> None:
        import sqlite3

        require_regular(path)
        uri = "file:" + "".join(f"%{byte:02x}" for byte in os.fsencode(path)) + "?mode=ro"
        # SQLite makes two files beside a database in order to read it, which a read-only backup does not allow.
        if not os.access(os.path.dirname(path), os.W_OK) and not os.path.exists(path + "-wal"):
            uri += "&immutable=1"
        self._path = path
        self._columns: dict[str, set[str]] = {}
        self._connection = sqlite3.connect(uri, uri=True, timeout=2, isolation_level=None)
        self._connection.text_factory = lambda data: data.decode(errors="replace")
        self._connection.row_factory = sqlite3.Row

    def __enter__(self) -> Database:
        self.execute("BEGIN")
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if failure or (idle := KeptOpen.idle) is None:
            self.close()
            return
        self._connection.rollback()
        idle[self._path] = self
        if len(idle) > _MOST_KEPT_OPEN:
            idle.pop(next(iter(idle))).close()

    def close(self) -> None:
        self._connection.close()

    def execute(self, query: str, parameters: Sequence[object] = ()) -> Cursor:
        return self._connection.execute(query, parameters)

    def columns(self, table: str) -> set[str]:
        """Empty if there is no such table."""
        if table not in self._columns:
            self._columns[table] = {row[1] for row in self.execute(f"PRAGMA table_info({table})")}
        return self._columns[table]

    def stream(self, table: str, names: str, clause: str = "", *parameters: object) -> Cursor:
        """The columns in the space-separated `names`. One that this version lacks is NULL, in `clause` too."""
        present = self.columns(table)
        wanted = ", ".join(name if name in present else f"NULL AS {name}" for name in names.split())
        return self.execute(f"SELECT {wanted} FROM {table} {clause}", parameters)

    def select(self, table: str, names: str, clause: str = "", *parameters: object) -> list[Row]:
        return self.stream(table, names, clause, *parameters).fetchall()

    def select_if_present(self, table: str, names: str, clause: str = "", *parameters: object) -> list[Row]:
        return self.select(table, names, clause, *parameters) if self.columns(table) else []

    def find(self, table: str, names: str, key: object) -> Row | None:
        """The row that has `key` in the first of the columns."""
        return next(iter(self.select(table, names, f"WHERE {names.split()[0]} = ?", key)), None)


class KeptOpen:
    """Within this block, `connect` reuses connections. It must not span a fork, or a wait for the user."""

    idle: dict[str, Database] | None = None

    def __enter__(self) -> None:
        KeptOpen.idle = {}

    def __exit__(self, *_: object) -> None:
        idle, KeptOpen.idle = KeptOpen.idle, None
        for database in (idle or {}).values():
            database.close()


def connect(path: str) -> Database:
    return (KeptOpen.idle or {}).pop(path, None) or Database(path)
