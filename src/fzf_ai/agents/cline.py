"""Cline CLI: a folder per conversation, with a manifest and a list of messages that are both rewritten whole."""

from __future__ import annotations

import os

from fzf_ai.agents import content, files
from fzf_ai.agents.reader import Facts, Reader, Running, Source
from fzf_ai.agents.reading import ASSISTANT, USER, Reading
from fzf_ai.agents.shared.openai_shapes import report_patch
from fzf_ai.memo import file_stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from fzf_ai.agents.reader import Time
    from fzf_ai.agents.scan import Scan

_INJECTED_ROLES = ("system", "status", "error")
_INJECTED_KINDS = (
    *("auto_compaction", "manual_compaction", "compaction_budget_emergency", "completion_reminder"),
    *("loop_detection_notice", "mistake_stop_notice", "recovery_notice"),
)
_INJECTED_STARTS = ("[TASK RESUMPTION]", "The user approved switching to act mode")


class Cline(Reader):
    program = "cline"
    resume_flag = "--id"
    prompt_flag = "-i"
    auto_approve_flags = ("--auto-approve", "true")  # --yolo would also take tools away
    works_elsewhere = True

    def discover(self, scan: Scan) -> Iterator[Source]:
        for id in scan.names(scan.root):
            if "__" not in id and (source := scan.file(scan.path(id, f"{id}.messages.json"))):
                source.context = file_stamp(_manifest(source))
                if source.context:
                    yield source

    def read(self, reading: Reading) -> None:
        manifest, document = files.read_json(_manifest(reading.source)), files.read_json(reading.source.path)
        facts, metadata = reading.facts, manifest.get("metadata") or {}
        facts.id = str(manifest["session_id"])
        if manifest.get("source") == "subagent" or document.get("agent", "lead") != "lead":
            facts.excluded = "subagent"
            return
        reading.place(manifest.get("cwd") or manifest.get("workspace_root"))
        facts.title = _typed(str(metadata.get("title") or manifest.get("prompt") or ""))
        facts.model = manifest.get("model") or ""
        facts.parent = (metadata.get("fork") or {}).get("forkedFromSessionId") or ""
        facts.automated = manifest.get("interactive") is False or bool((document.get("origin") or {}).get("trigger"))
        facts.created, facts.updated = manifest.get("started_at"), document.get("updated_at")
        reading.each(document["messages"], lambda message: _message(reading, message))
        if not any(reading.tokens) and metadata.get("usage"):
            reading.each([metadata["usage"]], lambda usage: _count(reading, usage))

    def files(self, source: Source, facts: Facts) -> list[str]:
        return [os.path.dirname(source.path)]

    def running(self, scan: Scan) -> Iterator[Running]:
        for source in self.discover(scan):
            match files.read_settings(_manifest(source)):
                case {"session_id": str(id), "pid": int(pid), "status": "running" | "idle" | "pending"}:
                    yield Running(id, pid, os.path.getmtime(_manifest(source)))


def _manifest(source: Source) -> str:
    return source.path.removesuffix(".messages.json") + ".json"


def _message(reading: Reading, message: dict[str, Any]) -> None:
    from fzf_ai.agents.times import seconds

    facts, metadata, blocks = reading.facts, message.get("metadata") or {}, message["content"]
    if metadata.get("displayRole") in _INJECTED_ROLES or metadata.get("kind") in _INJECTED_KINDS:
        return
    # A fork's copied messages keep their times, which would date it before it began.
    copied = 0 < seconds(message.get("ts")) < seconds(facts.created)
    time = facts.created if copied else message.get("ts")
    if message["role"] == USER:
        reading.message(USER, "\n".join(filter(None, map(_typed, content.texts(blocks)))), time)
    elif message["role"] == ASSISTANT:
        for block in content.as_blocks(blocks):
            _block(reading, block, time)
        facts.model = (message.get("modelInfo") or {}).get("id") or facts.model
        if message.get("metrics") and not (copied and facts.parent):
            _count(reading, message["metrics"])


def _block(reading: Reading, block: dict[str, Any], time: Time) -> None:
    match block:
        case {"name": "editor", "input": {"path": str(path)}}:
            reading.tool("edit", {"path": path}, time)
        case {"name": "apply_patch", "input": str(patch) | {"input": str(patch)}}:
            report_patch(reading, patch, time)
        case {"name": "run_commands", "input": {"commands": list(commands)}}:
            for command in commands:
                words = [command["command"], *command.get("args", ())] if isinstance(command, dict) else command
                reading.tool("run_commands", {"command": words}, time)
        case _:
            content.report_reply(reading, [block], time)


def _count(reading: Reading, usage: dict[str, Any]) -> None:
    reading.usage_with_cached_input(usage.get("inputTokens"), usage.get("outputTokens"), usage.get("cacheReadTokens"))
    reading.facts.cost += usage.get("cost") or usage.get("totalCost") or 0


def _typed(text: str) -> str:
    import re

    text = re.sub(r"</?user_(?:input|command)\b[^<>]*>", "", content.without(text, "mode_notice", "file_content"))
    return "" if text.lstrip().startswith(_INJECTED_STARTS) else text.strip()


READER = Cline()
