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
_BEFORE_AN_ID = (*_SHORT_FLAGS, "resume", "--resume", "--resume-id", "--session", "--session-id", "--id")


def find(snapshot: Snapshot, reference: str) -> Row:
    return find_with_flags(snapshot, reference)[0]


def find_with_flags(snapshot: Snapshot, reference: str) -> tuple[Row, list[str], bool]:
    """Also gives the other arguments of a pasted command, and whether it is one that forks."""
    reference = reference.strip()
    if " " in reference and not snapshot.with_id(reference):
        return _from_command(snapshot, reference)
    return _by_id(snapshot, reference), [], False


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
    return _only(rows, reference)


def _only(rows: list[Row], reference: str) -> Row:
    if len(rows) > 1:
        names = [f"{row.agent}:{row.id} ({one_line(row.title, 40)})" for row in rows[:_CANDIDATES_NAMED]]
        more = ", …" * (len(rows) > _CANDIDATES_NAMED)
        raise UserError(f"{reference!r} fits {len(rows)} conversations: {', '.join(names)}{more}")
    return rows[0]


def _from_command(snapshot: Snapshot, command: str) -> tuple[Row, list[str], bool]:
    program, *words = _agent_words(command) or [""]
    found = (
        _named_by_id(snapshot, program, words, exact=True)
        or _named_otherwise(snapshot, program, words)
        or _named_by_id(snapshot, program, words, exact=False)
    )
    if not found:
        raise UserError(f"no conversation has an id that is in {command!r}")
    row, position = found
    value = words.pop(position)
    if value.startswith("--") and "=" in value:
        words.insert(position, value.partition("=")[0])
    elif position and words[position - 1] in _SHORT_FLAGS:
        del words[position - 1]
    own, details, reader = row.resume or [], snapshot.details(row), agents()[row.agent].reader
    fork = reader.fork(details.source, details.facts) or []
    fork_words = [word for word in fork if word not in (*own, row.id, row.source)]
    forks = bool(fork_words) and all(word in words for word in fork_words)
    spelled_with = [word for spelling in reader.other_programs if spelling[0] == program for word in spelling[1:]]
    for word in (*spelled_with, *own[1:], *fork_words * forks, "--"):
        if word in words:  # once each: a later one is the value of another flag
            words.remove(word)
        elif word == "--resume" and "-r" in words:
            words.remove("-r")
    return row, words, forks


def _agent_words(command: str) -> list[str]:
    import shlex

    try:
        words = shlex.split(command)
    except ValueError as error:
        raise UserError(f"cannot read the command {command!r}: {error}") from error
    if "&&" in words:  # as our own --print writes it, after a cd
        words = words[words.index("&&") + 1 :]
    while words and (words[0] in ("env", "$") or words[0].startswith("-u") or "=" in words[0]):
        del words[: 2 if words[0] == "-u" else 1]
    return [os.path.basename(words[0]), *words[1:]] if words else []


def _values(words: list[str]) -> list[tuple[int, str]]:
    """By position; first those that follow a word for resuming, since `--max-turns 3` may also start an id."""
    values = [(at, word.partition("=")[2] if word.startswith("--") else word) for at, word in enumerate(words)]
    before = [word.partition("=")[0] if "=" in word else words[at - 1] * bool(at) for at, word in enumerate(words)]
    return sorted((value for value in values if value[1]), key=lambda value: before[value[0]] not in _BEFORE_AN_ID)


def _named_by_id(snapshot: Snapshot, program: str, words: list[str], exact: bool) -> tuple[Row, int] | None:
    for position, value in _values(words):
        rows = [row for row in snapshot.with_id(value) if row.id == value or not exact]
        rows = [row for row in rows if row.resume and row.resume[0] == program] or rows * exact
        if rows:
            return _only(rows, value), position
    return None


def _named_otherwise(snapshot: Snapshot, program: str, words: list[str]) -> tuple[Row, int] | None:
    """Some agents are given the transcript's path, a session key or a folder."""
    own = [(row, argv) for row in snapshot.rows() if (argv := row.resume) and argv[0] == program]
    for position, value in _values(words):
        if rows := [row for row, argv in own if value == row.source or (value == argv[-1] and row.id not in argv)]:
            return _only(rows, value), position
    return None
