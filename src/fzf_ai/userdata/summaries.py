"""Stores the summaries that an agent wrote. `Annotations` shows them until their conversation changes."""

from fzf_ai.index.snapshot import Row
from fzf_ai.userdata.database import Transaction


def stored_summary(row: Row) -> tuple[str, bool] | None:
    """Its text and whether it is a deep one, if the conversation is as it was."""
    query = "SELECT text, deep FROM summaries WHERE agent = ? AND id = ? AND messages = ? AND updated = ?"
    with Transaction(write=False) as connection:
        found = connection.execute(query, (*row.key, row.messages, row.updated)).fetchone()
    return (found[0], bool(found[1])) if found else None


def store_summary(row: Row, text: str, deep: bool) -> None:
    insert = "INSERT OR REPLACE INTO summaries (agent, id, messages, updated, text, deep) VALUES (?, ?, ?, ?, ?, ?)"
    with Transaction(write=True) as connection:
        connection.execute(insert, (*row.key, row.messages, row.updated, text, deep))
