"""GitHub Copilot CLI: a log of events per conversation, with its name and directory in a YAML file beside it."""

from __future__ import annotations

import os

from fzf_ai.agents import content, files
from fzf_ai.agents.reader import Facts, Reader, Running, Source
from fzf_ai.agents.reading import ASSISTANT, USER, Reading
from fzf_ai.agents.scan import Scan
from fzf_ai.agents.shared.openai_shapes import report_message, report_patch
from fzf_ai.errors import UserError
from fzf_ai.memo import file_stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from fzf_ai.agents.reader import Time

_EVENTS = "/events.jsonl"
_BOOKKEEPING = (
    *("system.", "tool.", "permission.", "subagent.", "model.", "hook.", "skill.", "abort", "assistant.turn_"),
    "session.compaction_",
)
_BOOKKEEPING_LINES = tuple(b'{"type":"%s' % start.encode() for start in _BOOKKEEPING)


class Copilot(Reader):
    program = "copilot"
    prompt_flag = "-i"
    auto_approve_flags = ("--yolo",)
    appends = True

    def discover(self, scan: Scan) -> Iterator[Source]:
        folder = scan.path("session-state")
        for name in scan.names(folder):
            path = f"{folder}/{name}" if name.endswith(".jsonl") else f"{folder}/{name}{_EVENTS}"
            if not name.startswith(".") and (source := scan.file(path)):
                source.context = file_stamp(f"{folder}/{name}/workspace.yaml")
                yield source
        yield from scan.files(scan.path("history-session-state"), ".json")

    def read(self, reading: Reading) -> None:
        path = reading.source.path
        if path.endswith(".json"):
            _read_history(reading)
            return
        if path.endswith(_EVENTS) and not reading.offset:
            _read_workspace(reading, os.path.dirname(path))
        reading.json_lines(_Events(reading).handle, _is_bookkeeping)

    def resume_in(self, source: Source, facts: Facts, directory: str) -> list[str] | None:
        """Copilot goes back to the conversation's own directory for as long as that exists."""
        return None if os.path.isdir(facts.cwd) else self.resume(source, facts)

    def files(self, source: Source, facts: Facts) -> list[str]:
        own = source.path.removesuffix(_EVENTS)
        scan = Scan(own.rsplit("/", 2)[0])
        state, history = scan.path("session-state"), scan.path("history-session-state")
        copies = [f"{state}/{name}" for name in scan.names(state) if name.removesuffix(".jsonl") == facts.id]
        copies += [copy.path for copy in scan.files(history, ".json", f"session_{facts.id}_")]
        return list(dict.fromkeys([own, *copies]))

    def running(self, scan: Scan) -> Iterator[Running]:
        for folder in scan.folders(scan.path("session-state")):
            for name in scan.names(folder):
                match name.split("."):
                    case ["inuse", pid, "lock"] if pid.isdecimal() and (lock := scan.file(f"{folder}/{name}")):
                        yield Running(os.path.basename(folder), int(pid), lock.modified)


def _is_bookkeeping(line: bytes) -> bool:
    return line.startswith(_BOOKKEEPING_LINES) and b'"fileEdits":' not in line


def _read_workspace(reading: Reading, folder: str) -> None:
    import yaml

    reading.facts.id, reading.facts.priority = os.path.basename(folder), 1
    try:
        # The base loaders give every value as text, so a conversation can be called "no" or "1.10".
        workspace = yaml.load(
            files.read_text(f"{folder}/workspace.yaml"), getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        )
        reading.place(workspace.get("cwd"), workspace.get("branch"))
        reading.facts.title = str(workspace.get("name", ""))
    except FileNotFoundError:
        pass
    except (OSError, UserError, yaml.YAMLError, AttributeError):
        reading.problem("its workspace.yaml cannot be read")


def _read_history(reading: Reading) -> None:
    """The first versions kept the messages as they were sent to the model."""
    document, facts = files.read_json(reading.source.path), reading.facts
    facts.id, facts.created, facts.priority = str(document["sessionId"]), document.get("startTime"), -1

    def typed(text: str) -> str:
        return content.without(text, "current_datetime", "reminder")

    reading.each(document["chatMessages"], lambda message: report_message(reading, message, typed))


class _Events:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.facts = reading.facts
        self.edited: set[str] = reading.state.setdefault("edited", set())  # up to three events name each edit

    def handle(self, event: dict[str, Any]) -> None:
        kind, data, time = event["type"], event.get("data") or {}, event.get("timestamp")
        if kind == "tool.execution_complete":
            self.other_edits([edit["path"] for edit in data.get("fileEdits") or ()], time)
        elif kind == "session.usage_record":
            self.reading.usage(*_tokens(data["usage"]))
        elif event.get("agentId") or data.get("parentToolCallId"):
            return  # a subagent's
        elif kind == "assistant.message":
            self.reply(data, time)
        elif kind == "user.message":
            if data.get("source") in (None, "user") and not data.get("isAutopilotContinuation"):
                self.reading.message(USER, data["content"], time)
        elif kind.startswith("session."):
            self.session(kind.removeprefix("session."), data, time)
        elif not kind.startswith((*_BOOKKEEPING, "assistant.")):
            self.reading.unknown(kind)

    def reply(self, data: dict[str, Any], time: Time) -> None:
        self.reading.reasoning(data.get("reasoningText"))
        self.reading.message(ASSISTANT, data.get("content"), time)
        self.facts.model = data.get("model") or self.facts.model
        for call in data.get("toolRequests") or ():
            match call:
                case {"name": "apply_patch", "arguments": str(patch) | {"input": str(patch)}}:
                    report_patch(self.reading, patch, time)
                    continue
                case {"name": "create" | "edit", "arguments": {"path": str(path)}}:
                    self.edited.add(path)
            self.reading.tool(call["name"], call.get("arguments"), time)

    def other_edits(self, paths: list[str], time: Time) -> None:
        for path in paths:
            if path not in self.edited:
                self.edited.add(path)
                self.reading.edited(path, time)

    def session(self, kind: str, data: dict[str, Any], time: Time) -> None:
        facts, get = self.facts, data.get
        if kind in ("start", "resume", "context_changed"):
            context = get("context") or data
            self.reading.place(context.get("cwd"), context.get("branch"))
            facts.created = facts.created or get("startTime")
            facts.model = get("selectedModel") or facts.model
            facts.automated |= bool(get("detachedFromSpawningParentSessionId"))
        elif kind == "model_change":
            facts.model = get("newModel") or facts.model
        elif kind == "permissions_changed":
            facts.auto_approve = bool(get("allowAllPermissions"))
        elif kind == "info":
            self.notice(get("infoType"), get("message", ""))
        elif kind == "shutdown":
            self.other_edits((get("codeChanges") or {}).get("filesModified") or [], time)
            if not facts.parent:  # running totals, and the only count in older logs
                models = [_tokens(model.get("usage", {})) for model in (get("modelMetrics") or {}).values()]
                self.reading.tokens = max(self.reading.tokens, [sum(counts) for counts in zip(*models, strict=True)])

    def notice(self, kind: object, message: str) -> None:
        import re

        if kind == "fork" and (found := re.match(r"Forked from .*?\(([\w-]{36})\)", message, re.DOTALL)):
            self.facts.parent = found[1]
            self.reading.tokens = [0, 0, 0]  # so far they were the parent's
        elif kind == "folder_trust" and (found := re.match("Folder (.+) has been added", message)):
            self.reading.place(self.facts.cwd or found[1])


def _tokens(usage: dict[str, int]) -> tuple[int, int, int]:
    cached = usage.get("cacheReadTokens") or 0
    return max(usage.get("inputTokens", 0) - cached, 0), usage.get("outputTokens", 0), cached


READER = Copilot()
