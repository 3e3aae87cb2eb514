"""The user's marks, summaries and kept copies, as rows, the preview and searches show them."""

from __future__ import annotations

import os

from fzf_ai.errors import UserError
from fzf_ai.userdata import kept
from fzf_ai.userdata.database import Transaction, database_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fzf_ai.index.snapshot import Row

    Key = tuple[str, str]

STATES = ("done", "paused", "blocked", "handoff")


class Mark:
    __slots__ = ("name", "note", "pinned", "state")

    def __init__(self, pinned: bool = False, name: str = "", state: str = "", note: str = "") -> None:
        self.pinned = bool(pinned)
        self.name = name
        self.state = state
        self.note = note


_UNMARKED = Mark()


class Annotations:
    """Damaged data must not stop a search, so it is reported in `fault` and not raised."""

    def __init__(self) -> None:
        self.marks: dict[Key, Mark] = {}
        self.summaries: dict[Key, tuple[int, float, str]] = {}
        self.kept: set[Key] = set()
        self.fault = ""
        for load in (self._load_kept, self._load_database):
            try:
                load()
            except UserError as error:
                self.fault = str(error)

    def _load_kept(self) -> None:
        self.kept = kept.kept_keys()

    def _load_database(self) -> None:
        if not os.path.exists(database_path()):
            return
        with Transaction(write=False) as connection:
            for agent, id, *mark in connection.execute("SELECT agent, id, pinned, name, state, note FROM marks"):
                self.marks[agent, id] = Mark(*mark)
            for agent, id, messages, updated, text, *_ in connection.execute("SELECT * FROM summaries"):
                self.summaries[agent, id] = messages, updated, text

    def mark(self, row: Row) -> Mark:
        return self.marks.get(row.key, _UNMARKED)

    def title(self, row: Row) -> str:
        return self.mark(row).name or row.title if self.marks else row.title

    def summary(self, row: Row) -> str:
        """Empty once the conversation has changed."""
        messages, updated, text = self.summaries.get(row.key, (0, 0.0, ""))
        return text if (messages, updated) == (row.messages, row.updated) else ""
