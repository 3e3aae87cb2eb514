import os
import sqlite3

import pytest
from stores.sqlite import database

from fzf_ai.agents.shared.database import KeptOpen, connect


@pytest.fixture
def file(home):
    with database(home / "a?b #1.db", "CREATE TABLE notes (text)") as writer:
        writer.execute("INSERT INTO notes VALUES ('one')")
    return home / "a?b #1.db"


def test_it_cannot_write_and_a_missing_column_is_null(file):
    with connect(str(file)) as reader:
        assert [tuple(row) for row in reader.select("notes", "text newer", "WHERE newer IS NULL")] == [("one", None)]
        with pytest.raises(sqlite3.OperationalError, match="readonly"):
            reader.execute("DELETE FROM notes")


def test_a_reused_connection_sees_new_rows_and_is_closed_in_the_end(file):
    with KeptOpen():
        with connect(str(file)) as first:
            assert len(first.select("notes", "text")) == 1
        with database(file) as writer:
            writer.execute("INSERT INTO notes VALUES ('two')")
        with connect(str(file)) as second:
            assert (second, len(second.select("notes", "text"))) == (first, 2)
    with pytest.raises(sqlite3.ProgrammingError, match="closed"):
        first.execute("SELECT 1")


def test_a_read_only_folder_gets_no_side_files(file, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # permissions would not stop root
    with connect(str(file)) as reader:
        assert (reader.find("notes", "text", "one")["text"], os.listdir(file.parent)) == ("one", [file.name])
