"""OpenClaw: Pi's entries, in a database per agent or, in older releases, a file per transcript.

A session key names a slot, and only the transcript that the slot now points at can be continued.
"""

from __future__ import annotations

import os

from fzf_ai.agents import content, files
from fzf_ai.agents.pi import Entries
from fzf_ai.agents.reader import Facts, Reader, Source, option, stem
from fzf_ai.agents.reading import USER, Reading
from fzf_ai.agents.shared.database import Database, connect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from fzf_ai.agents.reader import Time
    from fzf_ai.agents.scan import Scan

_WINDOW = "session_id session_key model display_name"
_NODE = "session_key current_session_id label display_name spawned_by created_via archived_at fork_source_session_id"
_CHANNELS = "Telegram|WhatsApp|Discord|Slack|Signal|iMessage|BlueBubbles|Matrix|Teams|Google Chat|WebChat|IRC"
_INJECTED_SPANS = (
    r"(?m)<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>(?s:.*?)(?:<<<END_OPENCLAW_INTERNAL_CONTEXT>>>|\Z)"
    r"|^.*(?:⟦openclaw:ctx⟧|\(untrusted metadata\):)[ \t]*$(?:\s*```(?s:.*?)\n```|(?:\n.*\S.*)*)\n?"
    r"|^\[message_id: .*\][ \t]*$\n?"
)
_ENVELOPES = rf"\A(?:\s*\[(?:[A-Z][a-z]{{2}} \d{{4}}-\d\d-\d\d \d\d:\d\d|(?:{_CHANNELS}) )[^\]\n]*\])*\s*"
_WAKE_UPS = tuple(f"[OpenClaw {why}]" for why in ("heartbeat poll", "exec completion", "cron wake", "session event"))
_OLD_WAKE_UPS = ("read heartbeat.md", "a new session was started via /new")
_SILENT_REPLIES = ("HEARTBEAT_OK", "NO_REPLY")


class OpenClaw(Reader):
    program = "openclaw"
    appends = True
    works_elsewhere = True

    def discover(self, scan: Scan) -> Iterator[Source]:
        for agent in scan.folders(scan.path("agents")):
            stored = scan.database(f"{agent}/agent/openclaw-agent.sqlite", _list_transcripts)
            yield from stored
            yield from _transcript_files(scan, f"{agent}/sessions", {source.key for source in stored})

    def read(self, reading: Reading) -> None:
        if reading.source.key:
            _read_database(reading)
        else:
            slot, superseded = reading.source.context
            _Entries(reading).read_file()
            _describe(reading, slot)
            reading.facts.priority = -1
            if superseded:
                reading.facts.extra = None

    def resume(self, source: Source, facts: Facts) -> list[str] | None:
        if not facts.extra:
            return None
        state_folder = os.path.basename(source.path.rsplit("/", 4)[0])
        profile = state_folder.removeprefix(".openclaw-") if state_folder.startswith(".openclaw-") else ""
        return [
            "openclaw",
            *(option("--profile", profile) if profile else ()),
            "tui",
            *option("--session", facts.extra),
        ]

    def start(self, prompt: str) -> list[str]:
        return ["openclaw", "tui", "--session", f"fzf-ai-{os.urandom(4).hex()}", "--message", prompt]

    def caveat(self, source: Source, facts: Facts) -> str:
        if facts.extra:
            return "it needs a running OpenClaw Gateway; without one, add --local"
        if not source.key and source.context[1]:
            return "OpenClaw no longer reads this file; `openclaw doctor --fix` imports it"
        return "OpenClaw continues only the current transcript of a session key"


def _transcript_files(scan: Scan, folder: str, imported: set[str]) -> Iterator[Source]:
    index = f"{folder}/sessions.json"
    slots: dict[str, dict[str, Any]] = scan.remember(index, lambda: _indexed_slots(index), {})
    for source in scan.files(folder, ".jsonl"):
        name = stem(source.path)
        is_side_file = name.endswith(".trajectory") or ".checkpoint." in name or ".bak" in name
        if not is_side_file and name not in imported:
            source.context = slots.get(name, {}), bool(imported)
            yield source


def _indexed_slots(path: str) -> dict[str, dict[str, Any]]:
    """The entries of sessions.json by transcript, under the database's names for their fields."""
    renamed = {"label": "label", "display_name": "displayName", "spawned_by": "spawnedBy", "archived_at": "archivedAt"}
    return {
        stem(str(entry.get("sessionFile") or f"{entry['sessionId']}.jsonl")): {"session_key": key, "is_current": True}
        | {column: entry.get(field) for column, field in renamed.items()}
        for key, entry in files.read_json(path).items()
        if isinstance(entry, dict) and "sessionId" in entry
    }


def _slots(database: Database, id: str = "") -> dict[str, dict[str, Any]]:
    """What is known of each transcript, or at least of `id`, apart from its events."""
    only = ("WHERE session_id = ?", id) if id else ()
    slots = {row["session_id"]: dict(row) for row in database.select_if_present("session_windows", _WINDOW, *only)}
    if id:
        only = ("WHERE session_key = ?", slots[id]["session_key"]) if slots else ("WHERE current_session_id = ?", id)
    nodes = {row["session_key"]: row for row in database.select_if_present("session_nodes", _NODE, *only)}
    for slot in slots.values():
        if node := nodes.get(slot["session_key"]):
            slot.update(spawned_by=node["spawned_by"], created_via=node["created_via"])
    for node in nodes.values():
        slot = slots.setdefault(node["current_session_id"], {})
        if slot.get("session_key") in (None, node["session_key"]):
            slot.update({name: value for name, value in dict(node).items() if value}, is_current=True)
    return slots


def _list_transcripts(database: Database) -> Iterator[tuple[str, Any, Any]]:
    slots = _slots(database)
    rewrites = {
        row[0]: row[1] for row in database.select_if_present("transcript_rewrite_watermarks", "session_id generation")
    }
    times = {row[0]: row[1] for row in database.select_if_present("session_windows", "session_id updated_at")}
    # Releases that still kept transcripts in files had this database too.
    if database.select_if_present("transcript_events", "seq", "LIMIT 1"):
        for id, last in database.execute("SELECT session_id, max(seq) FROM transcript_events GROUP BY session_id"):
            yield id, (last, rewrites.get(id), slots.get(id)), times.get(id)


def _read_database(reading: Reading) -> None:
    id, entries = reading.source.key, _Entries(reading)
    with connect(reading.source.path) as database:
        rows = database.stream("transcript_events", "event_json event_zstd", "WHERE session_id = ? ORDER BY seq", id)
        reading.each(rows, lambda row: entries.handle(files.loads(row[0] or _unpack(row[1]))))
        _describe(reading, _slots(database, id).get(id, {}))


def _unpack(data: bytes) -> bytes:
    import zstandard

    try:
        return zstandard.decompress(data, max_output_size=files.RECORD_LIMIT)
    except zstandard.ZstdError as error:
        raise ValueError from error


def _describe(reading: Reading, slot: dict[str, Any]) -> None:
    facts, get = reading.facts, slot.get
    kinds = set(str(get("session_key")).removeprefix("agent:").split(":")[:-1])
    if "subagent" in kinds:
        facts.excluded = "subagent"
    is_scheduled = bool(kinds & {"cron", "hook"}) or "human" not in reading.state
    facts.automated = is_scheduled or bool(get("spawned_by")) or get("created_via") in ("spawn", "cron", "internal")
    facts.title = get("label") or get("display_name") or facts.title
    facts.model = facts.model or get("model") or ""
    facts.parent = facts.parent or get("fork_source_session_id") or ""
    facts.archived = bool(get("archived_at"))
    facts.extra = get("session_key") if get("is_current") else None


class _Entries(Entries):
    def prompt(self, text: str, time: Time) -> None:
        import re

        text = re.sub(_ENVELOPES, "", re.sub(_INJECTED_SPANS, "", text), count=1)
        if text and not text.startswith(_WAKE_UPS) and not any(mark in text.lower() for mark in _OLD_WAKE_UPS):
            self.reading.message(USER, text, time)
            if not text.startswith("[cron:"):
                self.state["human"] = True

    def reply(self, message: dict[str, Any], time: Time) -> None:
        if content.joined_text(message["content"]).strip() not in _SILENT_REPLIES:
            super().reply(message, time)


READER = OpenClaw()
