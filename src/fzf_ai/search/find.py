"""The conversation that the user means by an id, the start of one, or a pasted resume command."""

from __future__ import annotations

import os

from fzf_ai.agents.registry import agents
from fzf_ai.errors import UserError
from fzf_ai.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fzf_ai.index.snapshot import Row, Snapshot

_CANDIDATES_NAMED = 5
_SHORT_FLAGS = ("-r", "-s", "-S")  # for --resume and --session


def find(snapshot: Snapshot, reference: str) -> Row:
    return find_with_flags(snapshot, reference)[0]


def find_with_flags(snapshot: Snapshot, reference: str) -> tuple[Row, list[str]]:
    """Also gives the other arguments of a pasted command."""
    reference = reference.strip()
    if " " in reference and not snapshot.with_id(reference):
        return _from_command(snapshot, reference)
    return _by_id(snapshot, reference), []


def _by_id(snapshot: Snapshot, reference: str) -> Row:
    """`agent:id` tells apart two agents' conversations with one id."""
    if not reference:
        raise UserError("the conversation id is empty")
    agent, _, id = reference.partition(":")
    rows = snapshot.with_id(reference) or snapshot.with_id(reference.lower())
    if not rows and id and agent in agents():
        rows, reference = [row for row in snapshot.with_id(id) if row.agent == agent], id
    rows = [row for row in rows if row.id == reference] or rows
    if not rows:
        raise UserError(f"no conversation has the id {reference!r}; `fzf-ai doctor ID` may say why")
    if len(rows) > 1:
        names = [f"{row.agent}:{row.id} ({one_line(row.title, 40)})" for row in rows[:_CANDIDATES_NAMED]]
        more = ", …" * (len(rows) > _CANDIDATES_NAMED)
        raise UserError(f"{reference!r} fits {len(rows)} conversations: {', '.join(names)}{more}")
    return rows[0]


def _from_command(snapshot: Snapshot, command: str) -> tuple[Row, list[str]]:
    import shlex

    try:
        words = shlex.split(command)
    except ValueError as error:
        raise UserError(f"cannot read the command {command!r}: {error}") from error
    if "&&" in words:  # as our own --print writes it, after a cd
        words = words[words.index("&&") + 1 :]
    while words and (words[0] in ("env", "$", "-u") or "=" in words[0]):
        del words[: 2 if words[0] == "-u" else 1]
    values = [word.partition("=")[2] if word.startswith("--") else word for word in words]
    for exact in (True, False):
        for position, value in enumerate(values[1:], 1):
            rows = [row for row in snapshot.with_id(value) if row.id == value or not exact] if value else []
            rows = [row for row in rows if row.resume and row.resume[0] == os.path.basename(words[0])] or rows * exact
            if rows:
                row = rows[0] if len(rows) == 1 else _by_id(snapshot, value)
                own = {*(row.resume or ()), "--"}
                flag = position - 1 if value == words[position] and words[position - 1] in _SHORT_FLAGS else position
                return row, [word for word in words[1:flag] + words[position + 1 :] if word not in own]
    raise UserError(f"no conversation has an id that is in {command!r}")
