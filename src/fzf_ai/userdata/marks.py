"""Changes the user's marks."""

from sqlite3 import Connection

from fzf_ai.errors import UserError
from fzf_ai.text import clean
from fzf_ai.userdata.annotations import STATES, Mark
from fzf_ai.userdata.database import Transaction


def get_mark(key: tuple[str, str]) -> Mark:
    with Transaction(write=False) as connection:
        return _stored(connection, key)


def _stored(connection: Connection, key: tuple[str, str]) -> Mark:
    found = connection.execute("SELECT pinned, name, state, note FROM marks WHERE agent = ? AND id = ?", key)
    return Mark(*(found.fetchone() or ()))


def set_mark(
    key: tuple[str, str],
    *,
    pinned: bool | None = None,
    name: str | None = None,
    state: str | None = None,
    note: str | None = None,
) -> Mark:
    """None leaves a part as it is, and an empty string clears it."""
    if state and state not in STATES:
        raise UserError(f"unknown state {state!r}; choose from: {', '.join(STATES)}")
    with Transaction(write=True) as connection:
        old = _stored(connection, key)
        fields = (
            old.pinned if pinned is None else pinned,
            old.name if name is None else " ".join(clean(name).split()),
            old.state if state is None else state,
            old.note if note is None else clean(note).strip(),
        )
        connection.execute("DELETE FROM marks WHERE agent = ? AND id = ?", key)
        if any(fields):
            connection.execute("INSERT INTO marks VALUES (?, ?, ?, ?, ?, ?)", (*key, *fields))
    return Mark(*fields)
