"""Pi: one append-only JSON Lines file per conversation. OpenClaw writes the same entries."""

from __future__ import annotations

import os

from fzf_ai import places
from fzf_ai.agents import content
from fzf_ai.agents.reader import Facts, Reader, Source, stem
from fzf_ai.agents.reading import ASSISTANT, USER, Reading
from fzf_ai.agents.shared.side_files import setting, with_configured

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from fzf_ai.agents.reader import Time
    from fzf_ai.agents.scan import Scan

_FOLDER_VARIABLE = "PI_CODING_AGENT_SESSION_DIR"
_CURRENT_VERSION = 3
_ROLE = b'"message":{"role":"'
_SILENT_ROLES = (b'toolResult"', b'system"', b'bashExecution"')
_BOOKKEEPING = ("thinking_level_change", "custom", "custom_message", "label", "context_edit", "reset", "leaf")


class Pi(Reader):
    program = "pi"
    resume_flag = "--session"
    prompt_flag = ""
    appends = True
    works_elsewhere = True

    def discover(self, scan: Scan) -> list[Source]:
        configured = setting(scan, "settings.json", "sessionDir")
        own_root = places.variable(_FOLDER_VARIABLE) and os.path.abspath(places.variable(_FOLDER_VARIABLE))
        tops = {*with_configured(scan.path("sessions"), configured)} - {own_root}
        if scan.root == own_root:
            tops.add(own_root)
        folders = {folder for top in tops for folder in (top, *scan.folders(top))}
        sources = [source for folder in sorted(folders) for source in scan.files(folder, ".jsonl")]
        if configured:
            for source in sources:
                source.context = configured
        return sources

    def read(self, reading: Reading) -> None:
        Entries(reading).read_file()

    def resume(self, source: Source, facts: Facts) -> list[str] | None:
        # Pi looks for an id only in the folder that it would use for the current directory.
        slug = facts.cwd[1:].replace("/", "-").replace("\\", "-").replace(":", "-")
        by_id = f"/sessions/--{slug}--/" in source.path and not (source.context or places.variable(_FOLDER_VARIABLE))
        return super().resume(source, facts) if by_id else self.resume_in(source, facts, facts.cwd)

    def resume_in(self, source: Source, facts: Facts, directory: str) -> list[str]:
        return ["pi", "--session", source.path]

    def fork(self, source: Source, facts: Facts) -> list[str]:
        return ["pi", "--fork", source.path]


class Entries:
    """Reports every branch of a conversation, in the order in which it was written."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.facts = reading.facts
        self.state = reading.state

    def read_file(self) -> None:
        self.reading.json_lines(self.handle, _is_silent)
        if "append_only" not in self.state:  # older versions are rewritten in place when opened
            self.reading.offset = 0

    def handle(self, entry: dict[str, Any]) -> None:
        kind, time = entry["type"], entry.get("timestamp")
        if kind == "message":
            self.message(entry["message"], time or entry["message"].get("timestamp"))
        elif kind == "session":
            self.header(entry)
        elif kind == "session_info":
            self.facts.title = str.strip(entry.get("name") or "")
        elif kind == "model_change":
            self.facts.model = self.facts.model or entry.get("modelId") or ""
        elif kind in ("compaction", "branch_summary", "usage"):
            self.count_tokens(entry.get("usage"), time)
        elif kind not in _BOOKKEEPING:
            self.reading.unknown(kind)

    def header(self, header: dict[str, Any]) -> None:
        self.facts.id = self.reading.source.key or header["id"]
        self.facts.created = header.get("timestamp")
        self.reading.place(header.get("cwd"))
        if parent := header.get("parentSession"):
            self.facts.parent = stem(parent).split("Z_", 1)[-1] if parent.endswith(".jsonl") else parent
        if header.get("version", 1) >= _CURRENT_VERSION:
            self.state["append_only"] = True

    def message(self, message: dict[str, Any], time: Time) -> None:
        if message["role"] == USER:
            self.prompt(content.joined_text(message["content"]), time)
        elif message["role"] == ASSISTANT:
            self.reply(message, time)
            self.count_tokens(message.get("usage"), time)

    def prompt(self, text: str, time: Time) -> None:
        if text.startswith('<skill name="'):
            name = text.split('"', 2)[1]
            text = f"/skill:{name} {text.rpartition('</skill>')[2].strip()}"
        elif text.startswith('<file name="'):  # from `pi @file`
            text = content.without(text, "file")
        self.reading.message(USER, text, time)

    def reply(self, message: dict[str, Any], time: Time) -> None:
        content.report_reply(self.reading, message["content"], time)
        self.facts.model = message.get("model") or self.facts.model

    def count_tokens(self, usage: dict[str, Any] | None, time: Time) -> None:
        is_copied = self.facts.parent and str(time) < str(self.facts.created)
        if usage and not is_copied:
            get = usage.get
            self.reading.usage((get("input") or 0) + (get("cacheWrite") or 0), get("output"), get("cacheRead"))
            self.facts.cost += (get("cost") or {}).get("total") or 0


def _is_silent(line: bytes) -> bool:
    at = line.find(_ROLE, 0, 200)
    return at > 0 and line.startswith(_SILENT_ROLES, at + len(_ROLE))


READER = Pi()
