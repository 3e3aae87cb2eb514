"""Goose: one database for the CLI and the desktop app and, before 1.10, a JSON Lines file per session."""

from __future__ import annotations

from fzf_ai.agents import content, files
from fzf_ai.agents.reader import Facts, Reader, Source, option, stem
from fzf_ai.agents.reading import ASSISTANT, USER, Reading
from fzf_ai.agents.shared.database import Database, connect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from sqlite3 import Row
    from typing import Any

    from fzf_ai.agents.reader import Time
    from fzf_ai.agents.scan import Scan

_SESSION = (
    "id name description session_type working_dir created_at updated_at accumulated_input_tokens "
    "accumulated_output_tokens schedule_id model_config_json goose_mode archived_at parent_session_id"
)
_MESSAGE = "role content_json created_timestamp metadata_json"
_IN_ORDER = "WHERE session_id = ? ORDER BY created_timestamp, id"
# Goose can replace every message of a session and leave updated_at alone.
_TOTALS = "SELECT session_id, count(*), max(id) FROM messages GROUP BY session_id"
_EDITOR_CHANGES = ("write", "str_replace", "insert", "undo_edit")


class Goose(Reader):
    program = "goose"
    fork_flags = ("--fork",)
    works_elsewhere = True

    def discover(self, scan: Scan) -> list[Source]:
        stored = scan.database(scan.path("sessions", "sessions.db"), _list_sessions)
        imported = {source.key for source in stored}
        return stored + [
            file for file in scan.files(scan.path("sessions"), ".jsonl") if stem(file.path) not in imported
        ]

    def read(self, reading: Reading) -> None:
        if reading.source.key:
            _read_database(reading)
        else:
            reading.facts.priority = -1
            reading.json_lines(lambda line: (_message if "role" in line else _describe)(reading, line))

    def resume(self, source: Source, facts: Facts) -> list[str]:
        which = option("--session-id", facts.id) if source.key else ["--path", source.path]
        return ["goose", "session", "--resume", *which]

    def start(self, prompt: str) -> list[str]:
        return ["goose", "run", "--text", prompt, "--interactive"]


def _list_sessions(database: Database) -> Iterator[tuple[str, Any, Any]]:
    totals = {row[0]: row[1:] for row in database.execute(_TOTALS)}
    for row in database.select("sessions", _SESSION):
        yield row["id"], (*row[1:], totals.get(row["id"])), _utc(row["updated_at"])


def _utc(time: Time) -> Time:
    has_no_zone = isinstance(time, str) and ":" in time and not set(time[10:]) & set("Z+-")
    return f"{time}Z" if has_no_zone else time


def _read_database(reading: Reading) -> None:
    def handle(row: Row) -> None:
        role, blocks, time, flags = row
        metadata = files.loads(flags or "{}")
        _message(reading, {"role": role, "content": files.loads(blocks), "created": time, "metadata": metadata})

    with connect(reading.source.path) as database:
        if session := database.find("sessions", _SESSION, reading.source.key):
            reading.each([dict(session)], lambda fields: _describe(reading, fields))
            if not reading.facts.excluded:
                reading.each(database.select("messages", _MESSAGE, _IN_ORDER, session["id"]), handle)


def _describe(reading: Reading, session: dict[str, Any]) -> None:
    facts, get = reading.facts, session.get
    if get("session_type") in ("sub_agent", "hidden"):
        facts.excluded = "subagent"
    reading.place(get("working_dir"))
    facts.title = get("name") or get("description") or ""
    facts.automated = get("session_type") == "scheduled" or bool(get("schedule_id"))
    facts.auto_approve = get("goose_mode") == "auto"
    facts.archived = bool(get("archived_at"))
    facts.parent = get("parent_session_id") or ""
    facts.created = _utc(get("created_at"))
    reading.usage(get("accumulated_input_tokens"), get("accumulated_output_tokens"))
    facts.model = (files.loads(get("model_config_json") or "{}") or {}).get("model_name") or ""


def _message(reading: Reading, message: dict[str, Any]) -> None:
    flags, time = message.get("metadata") or {}, message.get("created")
    if flags.get("userVisible") is False or flags.get("turnContext"):
        return
    if message["role"] == USER:
        reading.message(USER, content.joined_text(message["content"]), time)
    elif message["role"] == ASSISTANT:
        for block in message["content"]:
            if block["type"] != "toolRequest":
                content.report_reply(reading, [block], time)
            elif call := block["toolCall"].get("value"):
                name, arguments = call["name"].removeprefix("developer__"), call.get("arguments") or {}
                reading.tool(name, arguments, time)
                if name == "text_editor" and arguments.get("command") in _EDITOR_CHANGES:
                    reading.edited(arguments["path"], time)


READER = Goose()
