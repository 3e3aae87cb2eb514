"""Queries for databases whose tables and columns differ between an agent's versions."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection, Row


def select(connection: Connection, table: str, names: str, clause: str = "", *parameters: object) -> list[Row]:
    """The columns in the space-separated `names`. One that this version lacks is NULL, in `clause` too."""
    from fzf_ai.agents.database import select_list

    wanted = select_list(connection, table, *names.split())
    return connection.execute(f"SELECT {wanted} FROM {table} {clause}", parameters).fetchall()


def find(connection: Connection, table: str, names: str, key: object) -> Row | None:
    """The row that has `key` in the first of the columns."""
    return next(iter(select(connection, table, names, f"WHERE {names.split()[0]} = ?", key)), None)
