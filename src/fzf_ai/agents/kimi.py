"""Kimi Code, and the older Kimi CLI that it replaced: a folder per conversation, with a log and a state file."""

from __future__ import annotations

import os

from fzf_ai.agents import content
from fzf_ai.agents.files import read_settings
from fzf_ai.agents.reader import Facts, Reader, Source
from fzf_ai.agents.reading import ASSISTANT, USER, Reading
from fzf_ai.agents.registry import agents
from fzf_ai.agents.shared.draft import REASONING, Draft
from fzf_ai.agents.shared.openai_shapes import function_calls
from fzf_ai.agents.shared.side_files import each_line
from fzf_ai.memo import file_stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from fzf_ai.agents.reader import Time
    from fzf_ai.agents.scan import Scan

_LOG = "/agents/main/wire.jsonl"
_SKIPPED = (
    *(b'{"type":"llm.', b'{"type":"agent.', b'{"type":"turn.', b'{"type":"profile.bind"'),
    b'{"type":"context.append_loop_event","event":{"type":"tool.result"',
)
_REMOTE = "remote"


class Kimi(Reader):
    program = "kimi"
    resume_flag = "--session"
    auto_approve_flags = ("--yolo",)

    def discover(self, scan: Scan) -> Iterator[Source]:
        buckets = scan.folders(scan.path("sessions"))
        index = scan.path("session_index.jsonl")
        directories: dict[str, str] = scan.remember(index, lambda: _directories_by_id(index), {})
        for bucket in filter(_is_current, buckets):
            for folder in scan.folders(bucket):
                if source := scan.file(folder + _LOG):
                    source.context = directories.get(os.path.basename(folder)), file_stamp(folder + "/state.json")
                    yield source
        if older := [bucket for bucket in buckets if not _is_current(bucket)]:
            yield from _older_sources(scan, older)

    def read(self, reading: Reading) -> None:
        folder = _folder(reading.source)
        reading.facts.id = os.path.basename(folder)
        state = read_settings(folder + "/state.json")
        reading.facts.archived = state.get("archived") is True
        log = _OlderLog(reading) if _is_older(reading.source) else _Log(reading)
        log.read(state)
        log.draft.publish()

    def resume(self, source: Source, facts: Facts) -> list[str] | None:
        return None if facts.extra == _REMOTE else super().resume(source, facts)

    def variables(self, source: Source, selecting: dict[str, str]) -> dict[str, str]:
        return {"KIMI_SHARE_DIR" if _is_older(source) else "KIMI_CODE_HOME": root for root in selecting.values()}

    def caveat(self, source: Source, facts: Facts) -> str:
        if facts.extra == _REMOTE:
            return "it ran on another machine"
        return "it is from the older Kimi CLI; Kimi Code must import it first" if _is_older(source) else ""

    def files(self, source: Source, facts: Facts) -> list[str]:
        return [_folder(source)]


def _is_current(bucket: str) -> bool:
    return os.path.basename(bucket).startswith("wd_")


def _is_older(source: Source) -> bool:
    return not source.path.endswith(_LOG)


def _folder(source: Source) -> str:
    return os.path.dirname(source.path) if _is_older(source) else source.path.removesuffix(_LOG)


def _directories_by_id(path: str) -> dict[str, str]:
    found: dict[str, str] = {}
    each_line(path, lambda line: found.update({line["sessionId"]: line["workDir"]}))
    return found


def _directories_by_hash(path: str) -> dict[str, str]:
    from hashlib import md5

    paths = [entry["path"] for entry in read_settings(path).get("work_dirs", ())]
    return {md5(os.fsencode(path), usedforsecurity=False).hexdigest(): path for path in paths}


def _older_sources(scan: Scan, buckets: list[str]) -> Iterator[Source]:
    settings = scan.path("kimi.json")
    directories: dict[str, str] = scan.remember(settings, lambda: _directories_by_hash(settings), {})
    imported = {
        name.removeprefix("ses_")
        for root in agents()["kimi"].default_roots()
        for bucket in filter(_is_current, scan.folders(root + "/sessions"))
        for name in scan.names(bucket)
    }
    for bucket in buckets:
        cwd = directories.get(os.path.basename(bucket).rpartition("_")[2])
        for folder in scan.folders(bucket):
            if os.path.basename(folder) in imported:
                continue
            if source := scan.file(folder + "/wire.jsonl") or scan.file(folder + "/context.jsonl"):
                source.context = cwd, file_stamp(folder + "/state.json"), file_stamp(folder + "/context.jsonl")
                yield source


class _Log:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.facts = reading.facts
        self.draft = Draft(reading)  # its position is the number of the user's turn

    def read(self, state: dict[str, Any]) -> None:
        facts = self.facts
        facts.title = state.get("title") or state.get("customTitle") or ""
        facts.parent = state.get("forkedFrom") or ""
        facts.created, facts.updated = state.get("createdAt"), state.get("updatedAt")
        if state.get("environmentId") not in (None, "local"):
            facts.extra = _REMOTE
        self.reading.place(state.get("cwd") or state.get("workDir") or self.reading.source.context[0])
        self.reading.json_lines(self.handle, lambda line: line.startswith(_SKIPPED))

    def handle(self, record: dict[str, Any]) -> None:
        kind, time = record["type"], record.get("time")
        if kind == "context.append_loop_event":
            event = record["event"]
            if event["type"] == "content.part":
                self.part(event["part"], time, event.get("stepUuid"))
            elif event["type"] == "tool.call":
                self.tool(event["name"], event.get("args"), time)
        elif kind == "context.append_message":
            message = record["message"]
            if message["role"] == USER:
                self.prompt(message, time)
            elif message["role"] == ASSISTANT:
                self.reply(message["content"], message.get("toolCalls"), time)
        elif kind == "usage.record":
            get = record["usage"].get
            self.reading.usage(
                get("inputOther", 0) + get("inputCacheCreation", 0), get("output"), get("inputCacheRead")
            )
            self.facts.model = record.get("model") or self.facts.model
        elif kind == "config.update":
            self.reading.place(record.get("cwd"))
            self.facts.model = record.get("modelAlias") or self.facts.model
        elif kind == "permission.set_mode":
            self.facts.auto_approve = record["mode"] in ("yolo", "auto")
        elif kind == "context.undo":
            kept = self.draft.position = max(self.draft.position - record["count"], 0)
            self.draft.withdraw(lambda turn: turn > kept)

    def prompt(self, message: dict[str, Any], time: Time) -> None:
        origin = message.get("origin") or {"kind": "user"}
        if origin["kind"] == "user":
            text = content.joined_text(message["content"])
        elif origin.get("trigger") == "user-slash":  # the content is the expanded skill
            text = origin.get("skillArgs") or origin.get("commandArgs") or ""
        else:
            return
        self.draft.position += 1
        self.draft.say(USER, content.without(text, "system-reminder"), time)

    def reply(self, parts: Any, calls: Any, time: Time) -> None:
        self.draft.end_message()
        for part in content.as_blocks(parts):
            self.part(part, time, "reply")
        for name, arguments in function_calls(calls):
            self.tool(name, arguments, time)

    def part(self, part: dict[str, Any], time: Time, step: object) -> None:
        if part["type"] == "text":
            self.draft.say(ASSISTANT, part["text"], time, step)
        elif part["type"] == "think":
            self.draft.say(REASONING, part["think"], time, step)

    def tool(self, name: str, arguments: Any, time: Time) -> None:
        self.draft.tool("edit" if name in ("WriteFile", "StrReplaceFile") else name, arguments, time)


class _OlderLog(_Log):
    has_turns = False
    call: tuple[str, list[str], Time] | None = None  # its arguments may still be arriving

    def read(self, state: dict[str, Any]) -> None:
        reading, facts, folder = self.reading, self.facts, _folder(self.reading.source)
        facts.title = state.get("custom_title") or ""
        facts.auto_approve = (state.get("approval") or {}).get("yolo") is True
        machine, _, digest = os.path.basename(os.path.dirname(folder)).rpartition("_")
        reading.place(reading.source.context[0])
        if machine:
            facts.extra = _REMOTE
        elif not facts.cwd:
            facts.cwd_digest = f"md5:{digest}"
        if reading.source.path.endswith("/wire.jsonl"):
            reading.json_lines(self.handle)
            self.finish_call()
        if not self.has_turns and os.path.exists(context := folder + "/context.jsonl"):
            reading.json_lines(self.handle_context, path=context)

    def handle(self, record: dict[str, Any]) -> None:
        if "message" not in record:
            return
        kind, payload, time = record["message"]["type"], record["message"]["payload"], record.get("timestamp")
        if kind == "ToolCallPart" and self.call:
            self.call[1].append(str(payload.get("arguments_part") or ""))
        elif kind == "ToolCall":
            self.finish_call()
            self.call = payload["function"]["name"], [str(payload["function"].get("arguments") or "")], time
        elif kind == "ContentPart":
            self.finish_call()
            self.part(payload, time, "step")
        elif kind in ("TurnBegin", "SteerInput"):
            self.finish_call()
            self.has_turns = True
            self.draft.say(USER, content.joined_text(payload["user_input"]), time)
        elif kind == "StepBegin":
            self.draft.end_message()
        elif kind == "StatusUpdate" and (usage := payload.get("token_usage")):
            fresh = usage.get("input_other", 0) + usage.get("input_cache_creation", 0)
            self.reading.usage(fresh, usage.get("output"), usage.get("input_cache_read"))

    def finish_call(self) -> None:
        if self.call:
            name, pieces, time = self.call
            self.tool(name, "".join(pieces), time)
            self.call = None

    def handle_context(self, message: dict[str, Any]) -> None:
        if message["role"] == USER:
            texts = content.texts(message["content"])
            # A compaction summary follows its <system> notice within one message.
            if not (texts and texts[0].startswith("<system") and "compacted" in texts[0]):
                self.draft.say(USER, "\n".join(text for text in texts if not text.lstrip().startswith("<system")))
        elif message["role"] == ASSISTANT:
            self.reply(message.get("content"), message.get("tool_calls"), None)


READER = Kimi()
