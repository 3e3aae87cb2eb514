"""Crush: a database inside each project, found through a list of the projects."""

from __future__ import annotations

import os

from fzf_ai.agents import files
from fzf_ai.agents.reader import Facts, Reader, Source, option
from fzf_ai.agents.reading import ASSISTANT, USER, Reading
from fzf_ai.agents.shared.database import Database, connect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from sqlite3 import Row
    from typing import Any

    from fzf_ai.agents.scan import Scan

# Times are whole seconds, too coarse to tell that a reply has grown.
_SESSIONS = """
    SELECT id, updated_at, title, cost, message_count, (
        SELECT id || ' ' || updated_at || ' ' || length(parts) FROM messages
        WHERE session_id = sessions.id ORDER BY rowid DESC LIMIT 1
    ) FROM sessions WHERE parent_session_id IS NULL
"""
_MESSAGE = "id role parts model created_at is_summary_message"
_SAID = "WHERE session_id = ? AND role IN ('user', 'assistant') ORDER BY created_at, rowid"
_HEADLESS_TITLE = "Non-interactive: "
_SENT_AFTER_SUMMARY = "The previous session was interrupted because it got too long"


class Crush(Reader):
    program = "crush"
    auto_approve_flags = ("--yolo",)

    def discover(self, scan: Scan) -> Iterator[Source]:
        listing = scan.path("projects.json")
        projects: dict[str, str] = scan.remember(listing, lambda: _projects(listing), {})
        for data_folder, cwd in projects.items():
            for source in scan.database(f"{data_folder}/crush.db", _list_sessions):
                source.context = cwd
                yield source

    def read(self, reading: Reading) -> None:

        facts, id = reading.facts, reading.source.key
        with connect(reading.source.path) as database:
            if not (session := database.find("sessions", "id title cost created_at summary_message_id", id)):
                return
            rows = database.select("messages", _MESSAGE, _SAID, id)
            edits = database.execute("SELECT path, max(created_at) FROM files WHERE session_id = ? GROUP BY 1", [id])
            unreported = dict(edits.fetchall())

        reading.place(reading.source.context)
        title = session["title"] or ""
        facts.automated = title.startswith(_HEADLESS_TITLE)
        facts.title = "" if title in ("New Session", "Untitled Session") else title.removeprefix(_HEADLESS_TITLE)
        # The token counters are left out: they hold the last request, not a total.
        facts.cost, facts.created = session["cost"] or 0, session["created_at"]
        said = [row for row in rows if not row["is_summary_message"] and row["id"] != session["summary_message_id"]]
        reading.each(said, lambda row: _message(reading, row, unreported))
        reading.each(unreported.items(), lambda edit: reading.edited(*edit))

    def resume(self, source: Source, facts: Facts) -> list[str]:
        folder = os.path.dirname(source.path)
        elsewhere = [] if folder == os.path.join(source.context, ".crush") else ["--data-dir", folder]
        return ["crush", *option("--session", facts.id), *elsewhere]


def _projects(listing: str) -> dict[str, str]:
    """The project of each data folder. Starts in subfolders are listed too, and share the folder above."""
    entries = []
    for entry in files.read_json(listing)["projects"] or ():
        match entry:
            case {"path": str(path), "data_dir": str(folder)}:
                folder = os.path.normpath(os.path.join(path, folder))
                entries.append((os.path.dirname(folder) == path, str(entry.get("last_accessed", "")), folder, path))
    return {folder: path for _, _, folder, path in sorted(entries)}


def _list_sessions(database: Database) -> list[tuple[str, Any, Any]]:
    return [(row["id"], row[1:], row["updated_at"]) for row in database.execute(_SESSIONS)]


def _message(reading: Reading, row: Row, unreported_edits: dict[str, int]) -> None:
    parts, time = files.loads(row["parts"]), row["created_at"]
    if row["role"] == USER:
        text = "\n".join(part["data"]["text"] for part in parts if part["type"] == "text")
        reading.message(USER, "" if text.startswith(_SENT_AFTER_SUMMARY) else text, time)
        return
    reading.facts.model = row["model"] or reading.facts.model
    for part in parts:
        kind, data = part["type"], part.get("data")
        if kind == "text":
            reading.message(ASSISTANT, data["text"], time)
        elif kind == "reasoning":
            reading.reasoning(data["thinking"])
        elif kind == "tool_call" and data.get("finished", True):
            arguments = files.loads(data.get("input") or "{}")
            reading.tool(data["name"], arguments, time)
            if data["name"] in ("write", "edit", "multiedit") and "file_path" in arguments:
                unreported_edits.pop(os.path.join(reading.facts.cwd, arguments["file_path"]), None)


READER = Crush()
