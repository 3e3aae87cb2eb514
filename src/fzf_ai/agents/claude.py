"""Claude Code: one append-only JSON Lines file per conversation."""

from __future__ import annotations

import os
from itertools import repeat

from fzf_ai.agents import content
from fzf_ai.agents.files import line_matcher, read_settings
from fzf_ai.agents.reader import Facts, Reader, Running, Source
from fzf_ai.agents.reading import USER, Reading
from fzf_ai.agents.shared.side_files import json_locks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator
    from typing import Any

    from fzf_ai.agents.scan import Scan

_TITLES = {"custom-title": "customTitle", "ai-title": "aiTitle", "summary": "summary"}  # best first
_BOOKKEEPING = (
    *("file-history-snapshot", "api-request", "api-request-blob", "api-request-shape", "last-prompt", "mode"),
    *("queue-operation", "system", "progress", "agent-name", "agent-color", "agent-setting", "tag", "pr-link"),
    *("api-request-route", "atis-latch", "tools-used", "call-started", "worktree-state", "bridge-session"),
)
# Known by the first nested object, which nobody's words can imitate, as quotes inside strings are escaped.
# A first record has no parent and is always read, for its directory.
_SKIPPED = (
    rb'\{"(?:parentUuid":"[^{]*+\{"(?:role":"user","content":\[\{"(?:tool_use_id|type":"tool_result)"'
    rb'|type":"(?<="attachment":\{"type":")(?!queued_command"))|type":"(?:%s)")' % "|".join(_BOOKKEEPING).encode()
)
_USAGE_KEYS = ("input_tokens", "cache_creation_input_tokens", "output_tokens", "cache_read_input_tokens")
_REPLIES_HELD = 2000
_INJECTED_SPANS = ("system-reminder", "ide_opened_file", "ide_selection")
_INJECTED_STARTS = (
    *("<local-command-", "<bash-input>", "<bash-stdout>", "<bash-stderr>", "[Request interrupted by user"),
    *("<teammate-message", "<user-prompt-submit-hook>", "<task-notification>", "<system-reminder>", "<ide_"),
)
# Their arguments are settings, not something said to the agent.
_BUILT_IN_COMMANDS = {
    *("/add-dir", "/agents", "/branch", "/clear", "/color", "/compact", "/config", "/context", "/copy", "/cost"),
    *("/doctor", "/effort", "/exit", "/export", "/fast", "/help", "/hooks", "/ide", "/login", "/logout", "/mcp"),
    *("/memory", "/model", "/permissions", "/plugin", "/quit", "/rename", "/resume", "/rewind", "/status"),
    *("/theme", "/usage"),
}


class Claude(Reader):
    program = "claude"
    fork_flags = ("--fork-session",)
    prompt_flag = "--"
    auto_approve_flags = ("--dangerously-skip-permissions",)
    appends = True
    works_elsewhere = True

    def discover(self, scan: Scan) -> Iterator[Source]:
        for project in scan.folders(scan.path("projects")):
            # Old versions put subagents beside the conversations.
            subagent = project + "/agent-"
            yield from [source for source in scan.files(project, ".jsonl") if not source.path.startswith(subagent)]

    def read(self, reading: Reading) -> None:
        transcript = _Transcript(reading)
        reading.json_lines(transcript.handle, line_matcher(_SKIPPED))
        transcript.count_tokens()
        reading.facts.title = next((reading.state[kind] for kind in _TITLES if reading.state.get(kind)), "")

    def files(self, source: Source, facts: Facts) -> list[str]:
        side_folder = source.path.removesuffix(".jsonl")
        return [source.path, side_folder] if facts.id.strip(".") and os.path.isdir(side_folder) else [source.path]

    def running(self, scan: Scan) -> Iterator[Running]:
        return json_locks(scan, scan.path("sessions"), "sessionId", "pid")

    def retention_days(self, scan: Scan) -> tuple[float, str]:
        days = read_settings(scan.path("settings.json")).get("cleanupPeriodDays")
        return days if isinstance(days, int | float) else 30, "cleanupPeriodDays"


class _Transcript:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.facts = reading.facts
        self.state = reading.state
        self.place: object = None
        self.usages: dict[str | None, Any] = {}  # by reply, not yet counted

    def handle(self, record: dict[str, Any]) -> None:
        kind = record["type"]
        if record.get("isSidechain"):
            return
        if (place := (record.get("cwd"), record.get("gitBranch"))) != self.place:
            self.place = place
            self.reading.place(*place)
        if "forkedFrom" in record:
            self.facts.parent = record["forkedFrom"]["sessionId"]
        if kind == "assistant":
            self.reply(record)
        elif kind == "user":
            self.prompt(record, record, record["message"]["content"])
        elif kind == "attachment":
            queued = record["attachment"]
            if queued["type"] == "queued_command" and queued.get("commandMode", "prompt") == "prompt":
                self.prompt(record, queued, queued["prompt"])
        elif kind in _TITLES:
            self.state[kind] = str.strip(record[_TITLES[kind]])
        elif kind == "permission-mode":
            self.permissions(record)
        elif kind == "cost-state":
            self.facts.cost = record.get("totalCostUSD", 0)
        elif kind not in _BOOKKEEPING and kind != "file-history-delta":
            self.reading.unknown(kind)

    def permissions(self, record: dict[str, Any]) -> None:
        if "permissionMode" in record:
            self.facts.auto_approve = record["permissionMode"] == "bypassPermissions"

    def prompt(self, record: dict[str, Any], flags: dict[str, Any], blocks: Any) -> None:
        if flags.get("isMeta") or flags.get("isCompactSummary"):
            if isinstance(blocks, str) and blocks.startswith("<local-command-caveat>"):
                self.state["caveat"] = record.get("uuid")
            return
        if "caveat" in self.state and self.state.pop("caveat") == record.get("parentUuid") and _is_bare_command(blocks):
            return  # a built-in that is not on our list
        if (origin := flags.get("origin")) and origin.get("kind") != "human":
            return
        if isinstance(blocks, list) and any(block.get("type") == "tool_result" for block in blocks):
            return
        if text := "\n".join(filter(None, map(_typed, content.texts(blocks)))):
            self.reading.message(USER, text, record.get("timestamp"))
            self.permissions(record)
            # A headless run that someone then resumed by hand is theirs.
            if not str(record.get("entrypoint")).startswith("sdk"):
                self.state["human"] = True
            self.facts.automated = "human" not in self.state

    def reply(self, record: dict[str, Any]) -> None:
        message = record["message"]
        model = message.get("model")
        if model == "<synthetic>":
            return
        content.report_reply(self.reading, message["content"], record.get("timestamp"))
        if model:
            self.facts.model = model
        if "usage" in message and "forkedFrom" not in record:
            # Each block of a reply repeats its id and its usage so far.
            self.usages[message.get("id") or record.get("uuid")] = message["usage"]
            if len(self.usages) > _REPLIES_HELD:
                self.count_tokens()

    def count_tokens(self) -> None:
        """The last reply may go on, so what was counted for it is noted."""
        usages, self.usages = self.usages, {}
        if not usages:
            return
        last, counted = self.state.get("usage") or (None, {})
        for sign, counts in ((1, usages.values()), (-1, [counted] * (last in usages))):
            fresh, written, output, cached = (sign * _total(counts, key) for key in _USAGE_KEYS)
            self.reading.usage(fresh + written, output, cached)
        self.state["usage"] = usages.popitem()


def _total(usages: Collection[Any], key: str) -> int:
    try:
        return sum(filter(None, map(dict.get, usages, repeat(key))))
    except TypeError:
        return sum(usage[key] for usage in usages if isinstance(usage, dict) and isinstance(usage.get(key), int))


def _is_bare_command(blocks: Any) -> bool:
    text = content.joined_text(blocks)
    return text.startswith("<command-name>") and not (content.inside(text, "command-args") or "").strip()


def _typed(text: str) -> str:
    """The person's own part of a user text block."""
    if "<" not in text and "[" not in text[:9]:
        return text
    text = content.without(text, *_INJECTED_SPANS).strip()
    if text.startswith(("<command-name>", "<command-message>")):
        name = (content.inside(text, "command-name") or "").strip()
        arguments = content.inside(text, "command-args") or ""
        return "" if name in _BUILT_IN_COMMANDS else f"{name} {arguments}".strip()
    return "" if text.startswith(_INJECTED_STARTS) else text


READER = Claude()
