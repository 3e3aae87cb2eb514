"""Qwen Code: one append-only JSON Lines file per conversation, in which rewound turns stay."""

from __future__ import annotations

import os

from fzf_ai.agents.reader import Facts, Reader, Running, Source, stem
from fzf_ai.agents.reading import ASSISTANT, USER, Reading
from fzf_ai.agents.shared import gemini_parts as parts
from fzf_ai.agents.shared.draft import REASONING, Draft
from fzf_ai.agents.shared.side_files import json_locks, setting, with_configured

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from fzf_ai.agents.scan import Scan

_INJECTED_SUBTYPES = ("notification", "cron", "goal_runtime")


class Qwen(Reader):
    program = "qwen"
    fork_flags = ("--fork-session",)
    prompt_flag = "-i"
    auto_approve_flags = ("--yolo",)

    def discover(self, scan: Scan) -> Iterator[Source]:
        for base in with_configured(scan.root, setting(scan, "settings.json", "advanced", "runtimeOutputDir")):
            for project in scan.folders(f"{base}/projects"):
                yield from scan.files(f"{project}/chats", ".jsonl")
                yield from scan.files(f"{project}/chats/archive", ".jsonl")

    def read(self, reading: Reading) -> None:
        log, facts, path = _Log(reading), reading.facts, reading.source.path
        reading.json_lines(log.handle)
        log.draft.publish()
        facts.archived = os.path.dirname(path).endswith("/chats/archive")
        facts.priority = -facts.archived
        # Qwen finds a conversation only from the directory that it is filed under.
        project = os.path.basename(_project(path))
        facts.cwd = next((cwd for cwd in facts.directories if _encoded(cwd) == project), facts.cwd)

    def caveat(self, source: Source, facts: Facts) -> str:
        return "it is archived, so Qwen may need it moved out of chats/archive first" if facts.archived else ""

    def files(self, source: Source, facts: Facts) -> list[str]:
        project, id = _project(source.path), stem(source.path)
        names = (f"chats/{id}.jsonl", f"chats/archive/{id}.jsonl", f"chats/{id}.runtime.json", f"subagents/{id}")
        paths = dict.fromkeys([source.path, *(f"{project}/{name}" for name in names if id.strip("."))])
        return [path for path in paths if os.path.exists(path)]

    def running(self, scan: Scan) -> Iterator[Running]:
        return json_locks(scan, scan.path("sessions"), "sessionId", "pid")


def _project(path: str) -> str:
    return path.rpartition("/chats/")[0]


def _encoded(directory: str) -> str:
    return "".join(letter if letter.isascii() and letter.isalnum() else "-" for letter in directory)


class _Log:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.facts = reading.facts
        self.draft = Draft(reading)
        self.positions: dict[str | None, int] = {None: 0}  # by uuid, for a rewind to go back to

    def handle(self, record: dict[str, Any]) -> None:
        get, kind = record.get, record["type"]
        if get("isSidechain"):
            return
        self.draft.position += 1
        self.positions[get("uuid") or ""] = self.draft.position
        self.reading.place(get("cwd"), get("gitBranch"))
        if get("forkedFrom"):
            self.facts.parent = record["forkedFrom"]["sessionId"]
        if kind == "system":
            self.system(record)
        elif kind == "assistant":
            self.reply(record)
        elif kind == "user":
            if get("provenance") != "system" and get("subtype") not in _INJECTED_SUBTYPES:
                typed = (get("systemPayload") or {}).get("displayText") or record["message"]["parts"]
                self.draft.say(USER, parts.typed(typed), get("timestamp"))
        elif kind != "tool_result":
            self.reading.unknown(kind)

    def system(self, record: dict[str, Any]) -> None:
        kind = record.get("subtype")
        if kind == "custom_title":
            self.facts.title = str.strip(record["systemPayload"]["customTitle"])
        elif kind == "rewind":
            kept = self.positions[record["parentUuid"]]
            self.draft.withdraw(lambda position: position > kept)
        elif kind == "parent_session":
            self.facts.parent = record["systemPayload"]["parentSessionId"]

    def reply(self, record: dict[str, Any]) -> None:
        content, time = record["message"]["parts"], record.get("timestamp")
        if self.reading.wants_reasoning:
            self.draft.say(REASONING, parts.thoughts(content))
        self.draft.say(ASSISTANT, parts.reply(content), time)
        for part in parts.listed(content):
            if call := part.get("functionCall"):
                self.draft.tool(call["name"], call.get("args"), time)
        self.facts.model = record.get("model") or self.facts.model
        if (usage := record.get("usageMetadata")) and not record.get("forkedFrom"):
            prompt, cached = usage.get("promptTokenCount", 0), usage.get("cachedContentTokenCount", 0)
            # Providers differ on whether the reply's count includes its thoughts; the total always does.
            output = max(usage.get("candidatesTokenCount", 0), usage.get("totalTokenCount", 0) - prompt)
            self.reading.usage_with_cached_input(prompt, output, cached)


READER = Qwen()
