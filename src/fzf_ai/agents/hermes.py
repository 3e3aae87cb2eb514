"""Hermes Agent: a database per profile, and optional JSON snapshots."""

from __future__ import annotations

import os

from fzf_ai.agents import content, files
from fzf_ai.agents.reader import Facts, Reader, Source, option, stem
from fzf_ai.agents.reading import ASSISTANT, USER, Reading
from fzf_ai.agents.shared.database import Database, connect
from fzf_ai.agents.shared.openai_shapes import function_calls

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from sqlite3 import Row
    from typing import Any

    from fzf_ai.agents.scan import Scan

    Message = dict[str, Any]

_SESSION = (
    "id source parent_session_id model_config end_reason started_at cwd git_branch title model archived input_tokens "
    "output_tokens cache_read_tokens cache_write_tokens actual_cost_usd estimated_cost_usd"
)
_MESSAGE = "role content timestamp tool_calls reasoning codex_message_items active compacted"
# Inactive rows are either from before a compaction or undone.
_SAID = "WHERE session_id = ? AND role IN ('user', 'assistant') AND (active IS NOT 0 OR compacted) ORDER BY id"
_AUTOMATED_SOURCES = ("tool", "cron", "kanban")
_INJECTED_STARTS = ("[ASYNC DELEGATION", "[IMPORTANT:", "[System:")
_INJECTED_ENDS = ("--- Attached Context ---", "--- Context Warnings ---", "[Runtime note:")
_SKILL_CALL = '[IMPORTANT: The user has invoked the "'
_AFTER_SKILL = "alongside the skill invocation: "
_CRON_NOTICE = "[IMPORTANT: You are running as a scheduled cron job"
_PARTS_PREFIX = "\0json:"


class Hermes(Reader):
    program = "hermes"
    auto_approve_flags = ("--yolo",)
    works_elsewhere = True

    def discover(self, scan: Scan) -> Iterator[Source]:
        for profile in (scan.root, *scan.folders(scan.path("profiles"))):
            stored = scan.database(f"{profile}/state.db", _list_sessions)
            names = {f"session_{source.key}" for source in stored}
            snapshots = scan.files(f"{profile}/sessions", ".json", "session_")
            yield from stored
            yield from (source for source in snapshots if stem(source.path) not in names)

    def read(self, reading: Reading) -> None:
        (_read_database if reading.source.key else _read_snapshot)(reading)

    def resume(self, source: Source, facts: Facts) -> list[str] | None:
        if not source.key:
            return None
        folder = os.path.dirname(source.path)
        above, profile = os.path.split(folder)
        if not above.endswith("/profiles"):
            # Without -p Hermes would look in the profile that was made the active one.
            profile = "default" if os.path.exists(f"{folder}/active_profile") else ""
        return ["hermes", *(option("-p", profile) if profile else ()), *option("--resume", facts.id)]

    def caveat(self, source: Source, facts: Facts) -> str:
        return "" if source.key else "only a snapshot is left, and Hermes resumes from its database"


def _list_sessions(database: Database) -> Iterator[tuple[str, Any, Any]]:
    active = "sum(active)" if "active" in database.columns("messages") else "NULL"
    query = f"SELECT session_id, max(timestamp), max(id), count(*), {active} FROM messages GROUP BY session_id"
    totals = {row[0]: row[1:] for row in database.execute(query)}
    sessions = {row["id"]: row for row in database.select("sessions", _SESSION)}
    continued = {
        row["parent_session_id"] for row in sessions.values() if _continues(row, sessions.get(row["parent_session_id"]))
    }
    for id, session in sessions.items():
        marker = [(*row, totals.get(row["id"])) for row in _lineage(session, sessions.get)]
        yield id, (marker, id in continued), totals[id][0] if id in totals else session["started_at"]


def _lineage(session: Row, find: Callable[[str], Row | None]) -> list[Row]:
    """The session, its parent and so on."""
    rows = {session["id"]: session}
    while (id := session["parent_session_id"]) and id not in rows and (parent := find(id)):
        rows[id] = session = parent
    return list(rows.values())


def _is_subagent(session: Row) -> bool:
    return session["source"] == "subagent" or '"_delegate_from"' in str(session["model_config"])


def _is_branch(session: Row) -> bool:
    return '"_branched_from"' in str(session["model_config"])


def _continues(session: Row, parent: Row | None) -> bool:
    """Older versions end a session when they compact it, and carry on in a child."""
    was_compacted = parent is not None and parent["end_reason"] == "compression"
    return was_compacted and not _is_subagent(session) and not _is_branch(session)


def _read_database(reading: Reading) -> None:
    facts, id = reading.facts, reading.source.key
    with connect(reading.source.path) as database:
        if not (session := database.find("sessions", _SESSION, id)):
            return
        children = database.select("sessions", _SESSION, "WHERE parent_session_id = ?", id)
        if any(_continues(child, session) for child in children):
            facts.excluded = "continued under another id"
            return
        lineage = _lineage(session, lambda id: database.find("sessions", _SESSION, id))
        chain = [session]  # oldest first
        for parent in lineage[1:]:
            if not _continues(chain[0], parent):
                break
            chain.insert(0, parent)
        if _is_subagent(chain[0]):
            facts.excluded = "subagent"
            return
        rows = [row for link in chain for row in database.select("messages", _MESSAGE, _SAID, link["id"])]

    _report(reading, map(dict, rows))
    reading.place(next((row["cwd"] for row in lineage if row["cwd"]), ""))
    facts.created, facts.archived = chain[0]["started_at"], bool(session["archived"])
    facts.automated = session["source"] in _AUTOMATED_SOURCES
    facts.parent = (_is_branch(chain[0]) and chain[0]["parent_session_id"]) or ""
    for link in chain:
        reading.place(link["cwd"], link["git_branch"])
        facts.title, facts.model = link["title"] or facts.title, link["model"] or facts.model
        facts.cost += link["actual_cost_usd"] or link["estimated_cost_usd"] or 0
        reading.usage(link["input_tokens"], link["output_tokens"], link["cache_read_tokens"])
        reading.usage(link["cache_write_tokens"], 0)


def _read_snapshot(reading: Reading) -> None:
    facts, snapshot = reading.facts, files.read_json(reading.source.path)
    facts.id, facts.model, facts.priority = snapshot["session_id"], snapshot.get("model") or "", -1
    facts.created, facts.updated = snapshot.get("session_start"), snapshot.get("last_updated")
    facts.automated = snapshot.get("platform") in _AUTOMATED_SOURCES
    facts.excluded = "subagent" if snapshot.get("platform") == "subagent" else ""
    reading.place(snapshot.get("cwd"))
    _report(reading, snapshot["messages"])


def _report(reading: Reading, messages: Iterable[Message]) -> None:
    spans: list[list[Message]] = [[]]  # between compaction summaries

    def sort(message: Message) -> None:
        if message["role"] in (USER, ASSISTANT):
            text = message["text"] = _text(message)
            if "[CONTEXT COMPACTION" in text or text.startswith("[CONTEXT SUMMARY]:"):
                spans.append([])
            else:
                spans[-1].append(message)

    reading.each(messages, sort)
    # A compaction stores the first turns again before its summary, and the last ones after it.
    kept = spans[0]
    for span in spans[1:]:
        del kept[len(kept) - _overlap(kept[(len(kept) + 1) // 2 :], kept) :]
        kept += span[_overlap(kept, span) :]
    reading.each(kept, lambda message: _message(reading, message))


def _overlap(earlier: list[Message], later: list[Message]) -> int:
    """How many messages at the end of `earlier` are also the start of `later`."""
    ends, starts = ([(message["role"], message["text"]) for message in span] for span in (earlier, later))
    sizes = range(min(len(ends), len(starts)), 0, -1)
    return next((size for size in sizes if ends[-size] == starts[0] and ends[-size:] == starts[:size]), 0)


def _decoded(value: Any) -> Any:
    return files.loads(value) if value and isinstance(value, str) else value or ()


def _text(message: Message) -> str:
    body = message.get("content")
    if isinstance(body, str) and body.startswith(_PARTS_PREFIX):
        body = files.loads(body.removeprefix(_PARTS_PREFIX))
    items = () if body else _decoded(message.get("codex_message_items"))
    return content.joined_text(body or [block for item in items for block in item["content"]])


def _message(reading: Reading, message: Message) -> None:
    text, time = message["text"], message.get("timestamp")
    if message["role"] == ASSISTANT:
        reading.reasoning(message.get("reasoning"))
        reading.message(ASSISTANT, text, time)
        for name, arguments in function_calls(_decoded(message.get("tool_calls"))):
            reading.tool(name, arguments, time)
    else:
        reading.message(USER, _typed(text.lstrip()), time)


def _typed(text: str) -> str:
    if text.startswith(_SKILL_CALL):
        name = text.removeprefix(_SKILL_CALL).partition('"')[0]
        _, has_words, words = text.rpartition(_AFTER_SKILL)
        text = f"/{name} {_typed(words) if has_words else ''}"
    elif text.startswith(_CRON_NOTICE):
        text = text.partition("]\n\n")[2]
    for mark in _INJECTED_ENDS:
        text = text.partition(mark)[0]
    return "" if text.startswith(_INJECTED_STARTS) else text


READER = Hermes()
