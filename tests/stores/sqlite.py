"""Writes to databases as the agents do: in write-ahead mode, a transaction at a time."""

import json
import sqlite3
from contextlib import closing, contextmanager


@contextmanager
def database(path, schema=""):
    """`schema` is applied if the file is new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    is_new = not path.exists()
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("PRAGMA synchronous = OFF")
        if is_new:
            connection.executescript(f"PRAGMA journal_mode = WAL; {schema}")
        yield connection


def put(connection, table, /, **row):
    """Insert or replace a row. Lists and dictionaries are stored as JSON."""
    values = [json.dumps(value) if isinstance(value, dict | list) else value for value in row.values()]
    connection.execute(f"REPLACE INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", values)


def later(connection, table, column, id, time):
    """A clock for a row's time of change: `time`, unless that would not move it on."""
    [(before,)] = connection.execute(f"SELECT max({column}) FROM {table} WHERE id = ?", [id])
    return max(int(time), (before or 0) + 1)
