"""The SQLite file in the data directory."""

from __future__ import annotations

import os
import sqlite3

from fzf_ai import places
from fzf_ai.errors import UserError, describe

VERSION = 1
_SCHEMA = (
    """CREATE TABLE marks (
        agent TEXT, id TEXT, pinned INTEGER, name TEXT, state TEXT, note TEXT, PRIMARY KEY (agent, id))""",
    """CREATE TABLE summaries (
        agent TEXT, id TEXT, messages INTEGER, updated REAL, text TEXT, deep INTEGER, PRIMARY KEY (agent, id))""",
)


def database_path() -> str:
    return os.path.join(places.user_directory("data"), "data.sqlite")


class Transaction:
    """`with Transaction(...) as connection` commits at the end. A fault is reported and the file is left as it is."""

    def __init__(self, write: bool) -> None:
        self.write = write
        self.path = database_path()

    def __enter__(self) -> sqlite3.Connection:
        try:
            if self.write and not os.path.exists(self.path):
                places.make_private_directory(os.path.dirname(self.path))
                os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
            self.connection = sqlite3.connect(self.path if os.path.exists(self.path) else ":memory:", 10, 0, None)
            try:
                self._begin()
            except BaseException:
                self.connection.close()
                raise
        except (OSError, sqlite3.Error) as error:
            raise self._fault(error) from error
        return self.connection

    def _begin(self) -> None:
        run = self.connection.execute
        run("PRAGMA secure_delete = ON")
        run("BEGIN IMMEDIATE" if self.write else "BEGIN")
        (version,) = run("PRAGMA user_version").fetchone()
        if version > VERSION:
            raise UserError(f"{self.path} has format {version}, from a newer fzf-ai; upgrade to use it")
        if version == 0:
            for statement in _SCHEMA:
                run(statement if self.write else statement.replace("CREATE", "CREATE TEMP"))
            if self.write:
                run(f"PRAGMA user_version = {VERSION}")

    def __exit__(self, kind: object, failure: BaseException | None, trace: object) -> None:
        try:
            if failure is None:
                self.connection.commit()
            elif isinstance(failure, sqlite3.Error):
                raise failure
        except sqlite3.Error as error:
            raise self._fault(error) from error
        finally:
            self.connection.close()

    def _fault(self, error: Exception) -> UserError:
        return UserError(f"cannot use your data in {self.path}: {describe(error)}; the file is left as it is")
