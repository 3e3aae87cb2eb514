"""Reads one Claude Code conversation."""

import re
from collections.abc import Collection
from typing import Any

from msgspec.structs import astuple

from fzf_ai.agents import content
from fzf_ai.agents.claude.records import RECORD, Prompted, Record, Usage
from fzf_ai.agents.reading import ASSISTANT, USER, Reading

_TITLES = {"custom-title": "custom_title", "ai-title": "ai_title", "summary": "summary"}  # best first
_BOOKKEEPING = (
    *("file-history-snapshot", "api-request", "api-request-blob", "api-request-shape", "last-prompt", "mode"),
    *("queue-operation", "system", "progress", "agent-name", "agent-color", "agent-setting", "tag", "pr-link"),
    *("api-request-route", "atis-latch", "tools-used", "call-started", "worktree-state", "bridge-session"),
)
# Known by the first nested object, which nobody's words can imitate, as quotes inside strings are escaped.
# A first record has no parent and is always read, for its directory.
_SKIPPED = re.compile(
    rb'\{"(?:parentUuid":"[^{]*+\{"(?:role":"user","content":\[\{"(?:tool_use_id|type":"tool_result)"'
    rb'|type":"(?<="attachment":\{"type":")(?!queued_command"))|type":"(?:%s)")' % "|".join(_BOOKKEEPING).encode()
)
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


class Conversation:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.facts = reading.facts
        self.state = reading.state
        self.cwd = self.branch = None
        self.usages: dict[str | None, Usage] = {}  # by reply, not yet counted

    def read(self) -> None:
        self.reading.json_lines(self.handle, _SKIPPED.match, shape=RECORD)
        self.count_tokens()
        self.facts.title = next(filter(None, map(self.state.get, _TITLES)), "")

    def handle(self, record: Record) -> None:
        if record.is_sidechain:
            return
        if record.cwd != self.cwd or record.git_branch != self.branch:
            self.cwd, self.branch = record.cwd, record.git_branch
            self.reading.place(self.cwd, self.branch)
        if record.forked_from:
            self.facts.parent = record.forked_from["sessionId"]
        kind = record.type
        if kind == "assistant":
            self.reply(record, record.message)
        elif kind == "user":
            message: Any = record.message
            self.prompt(record, record, message.content)
        elif kind == "attachment":
            queued: Any = record.attachment
            if queued.type == "queued_command" and queued.command_mode == "prompt":
                self.prompt(record, queued, queued.prompt)
        elif kind in _TITLES:
            self.state[kind] = str.strip(getattr(record, _TITLES[kind]))
        elif kind == "permission-mode":
            self.permissions(record)
        elif kind == "cost-state":
            self.facts.cost = record.cost
        elif kind not in _BOOKKEEPING and kind != "file-history-delta":
            self.reading.unknown(kind)

    def permissions(self, record: Record) -> None:
        if record.permission_mode:
            self.facts.auto_approve = record.permission_mode == "bypassPermissions"

    def prompt(self, record: Record, flags: Prompted, blocks: Any) -> None:
        if flags.is_meta or flags.is_compact_summary:
            if isinstance(blocks, str) and blocks.startswith("<local-command-caveat>"):
                self.state["caveat"] = record.uuid
            return
        if "caveat" in self.state and self.state.pop("caveat") == record.parent_uuid and _is_bare_command(blocks):
            return  # a built-in that is not on our list
        if flags.origin and flags.origin.get("kind") != "human":
            return
        if text := "\n".join(filter(None, map(_typed, _texts(blocks)))):
            self.reading.message(USER, text, record.timestamp)
            self.permissions(record)
            # A headless run that someone then resumed by hand is theirs.
            if "human" not in self.state:
                self.facts.automated = str(record.entrypoint).startswith("sdk")
                if not self.facts.automated:
                    self.state["human"] = True

    def reply(self, record: Record, message: Any) -> None:
        if message.model == "<synthetic>":
            return
        reading = self.reading
        if isinstance(message.content, str):
            reading.message(ASSISTANT, message.content, record.timestamp)
        else:
            for block in message.content or ():
                if block.type == "tool_use":
                    reading.tool(block.name, block.input, record.timestamp)
                elif block.type == "text":
                    reading.message(ASSISTANT, block.text, record.timestamp)
                elif block.type == "thinking" and reading.wants_reasoning:
                    reading.reasoning(block.thinking)
        if message.model:
            self.facts.model = message.model
        if record.forked_from:
            return
        if record.request_session_id and record.request_session_id != self.facts.id:
            self.facts.parent = record.request_session_id  # the only trace that `--fork-session` leaves
        elif type(message.usage) is Usage:
            # Each block of a reply repeats its id and its usage so far.
            self.usages[message.id or record.uuid] = message.usage
            if len(self.usages) > _REPLIES_HELD:
                self.count_tokens()

    def count_tokens(self) -> None:
        """The last reply may go on, so what was counted for it is noted."""
        usages, self.usages = self.usages, {}
        if not usages:
            return
        fresh, written, output, cached = map(_total, zip(*map(astuple, usages.values()), strict=True))
        self.reading.usage(fresh + written, output, cached)
        if (earlier := self.state.get("usage")) and earlier[0] in usages:
            fresh, written, output, cached = (-_total([count]) for count in earlier[1])
            self.reading.usage(fresh + written, output, cached)
        reply, usage = usages.popitem()
        self.state["usage"] = reply, astuple(usage)


def _total(counts: Collection[Any]) -> int:
    try:
        return int(sum(counts))
    except (TypeError, ValueError, OverflowError):
        return sum(count for count in counts if isinstance(count, int))


def _texts(blocks: Any) -> list[str]:
    """What comes with a tool's result is not the person's."""
    if isinstance(blocks, str):
        return [blocks]
    if any(block.type == "tool_result" for block in blocks or ()):
        return []
    return [block.text for block in blocks or () if block.type == "text"]


def _is_bare_command(blocks: Any) -> bool:
    text = "\n".join(_texts(blocks))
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
