"""Reads one Codex thread."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from msgspec.structs import astuple

from fzf_ai.agents import content, files
from fzf_ai.agents.codex.records import RECORD, Payload
from fzf_ai.agents.codex.rollouts import find_rollout
from fzf_ai.agents.reading import ASSISTANT, USER, Reading
from fzf_ai.agents.shared.openai_shapes import report_patch

if TYPE_CHECKING:
    from fzf_ai.agents.reader import Time

_SKIPPED = re.compile(
    rb'\{"timestamp":"[^"]*",(?:"ordinal":\d+,)?"type":"(?:compacted|world_state|token_usage_record|'
    rb'response_item","payload":\{"type":"(?:function_call_output|custom_tool_call_output|reasoning|message))"'
)
_BOOKKEEPING = (
    *("compacted", "world_state", "token_usage_record", "thread_settings_applied", "state"),
    "inter_agent_communication_metadata",
)
_CALLS_HELD = 32
_INJECTED_STARTS = (
    *("<environment_context>", "<user_instructions>", "# AGENTS.md instructions", "<user_shell_command>"),
    *("<turn_aborted>", "<subagent_notification>", "<skill>", "<user_action>"),
)


class Thread:
    """A record of an unexpected shape raises, and `Reading` counts it as lost: hence the `Any`."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.facts = reading.facts
        self.state = reading.state
        self.token_info: Any = None  # the latest, not yet counted

    def read(self) -> None:
        reading, path = self.reading, self.reading.source.path
        if path.endswith(".json"):
            document = files.read_json(path)
            reading.each([document["session"], *document["items"]], lambda item: self.handle(RECORD.convert(item)))
            return
        reading.json_lines(self.handle, _SKIPPED.match, shape=RECORD)
        reading.each([self], Thread.count_tokens)
        if not self.state.keys() & {"spoke", "paginated"} and not self.facts.excluded:
            # Early envelopes have no events, only the model's view of the conversation.
            reading.json_lines(self.handle_model_view, path=path, shape=RECORD)
            reading.offset = 0

    def read_base(self, base: dict[str, Any]) -> None:
        """The part of an earlier file that a fork or a rewind carries on from."""
        path = find_rollout(self.reading.root, base["thread_id"])
        if not path or path in self.facts.depends or path == self.reading.source.path:
            self.reading.problem("its earlier part is missing")
            return
        self.facts.depends += (path,)
        end = base["end_ordinal_exclusive"]

        def handle_earlier(record: Any) -> bool:
            if record.type == "session_meta" and (header := record.payload).history_base:
                self.facts.parent = self.facts.parent or header.forked_from_id or ""  # a fork, since rewound
                self.read_base(header.history_base)
            return bool(record.ordinal >= end or self.handle(record))

        self.reading.json_lines(handle_earlier, _SKIPPED.match, path, RECORD)

    def handle(self, record: Any) -> bool:
        kind = record.type or record.record_type
        if kind == "event_msg":
            self.event(record.payload, record.timestamp)
        elif kind == "response_item":
            self.tool_call(record.payload, record.timestamp)
        elif kind == "turn_context":
            self.turn_context(record.payload)
        elif kind == "session_meta":
            if "header" not in self.state:  # a second one is the parent's
                self.header(record.payload)
        elif kind is None and "header" not in self.state:
            self.header(record)
            self.facts.extra = "bare"
        elif kind == "message":
            self.state["spoke"] = True
            self.model_message(record, None)
        elif self.facts.extra == "bare" and kind != "state":
            self.tool_call(record, None)
        elif kind not in _BOOKKEEPING:
            self.reading.unknown(kind)
        return self.facts.excluded != ""

    def header(self, header: Payload) -> None:
        facts, origin = self.facts, header.source
        facts.id = str.strip(header.id)
        self.state["header"] = True
        facts.created = header.timestamp
        facts.parent = header.forked_from_id or ""
        facts.automated = origin == "exec"
        self.reading.place(header.cwd, (header.git or {}).get("branch"))
        if header.history_mode == "paginated":
            self.state["paginated"] = True
        if isinstance(origin, dict) and "subagent" in origin:
            facts.excluded = "subagent"
        elif header.history_base:
            own = facts.cwd
            self.read_base(header.history_base)
            facts.cwd = own or facts.cwd

    def turn_context(self, turn: Payload) -> None:
        self.reading.place(turn.cwd)
        if not self.state.get("inherited"):
            self.facts.cwd = turn.cwd or self.facts.cwd  # Codex resumes in the latest
        self.facts.model = turn.model or self.facts.model
        modes = turn.sandbox_policy.values() if isinstance(turn.sandbox_policy, dict) else [turn.sandbox_policy]
        self.facts.auto_approve = turn.approval_policy == "never" and "danger-full-access" in modes

    def event(self, event: Payload, time: Time) -> None:
        kind = event.type
        if kind == "token_count":
            self.token_info = event.info or self.token_info
            if "tokens" not in self.state:
                self.count_tokens()
        elif kind == "item_completed":
            self.item(event.item, time)
        elif kind == "agent_message":
            self.reading.message(ASSISTANT, event.message, time)
        elif kind == "user_message":
            self.prompt(event.message, time)
        elif kind == "agent_reasoning":
            self.reading.reasoning(event.text)
        elif kind == "task_started":
            self.count_tokens()
            # Ids are ordered by time, so a turn older than the fork was the parent's.
            self.state["inherited"] = bool(self.facts.parent) and event.turn_id < self.facts.id
        elif kind == "thread_name_updated":
            self.facts.title = event.thread_name or ""

    def item(self, item: Any, time: Time) -> None:
        kind = item.type
        if kind == "AgentMessage":
            self.reading.message(ASSISTANT, content.joined_text(item.content), time)
        elif kind == "UserMessage":
            self.prompt(content.joined_text(item.content), time)
        elif kind == "Reasoning":
            self.reading.reasoning("\n".join(item.summary_text or ()))
        elif item.id in self.state.get("calls", ()):
            return
        elif kind == "CommandExecution":
            if item.source != "user_shell":
                self.reading.tool("shell", {"command": item.command}, time)
        elif kind == "FileChange":
            for path in item.changes:
                self.reading.tool("edit", {"path": path}, time)

    def prompt(self, text: str, time: Time) -> None:
        self.state["spoke"] = True
        if not text.lstrip().startswith(_INJECTED_STARTS):
            self.reading.message(USER, text.rpartition("## My request for Codex:")[2], time)

    def tool_call(self, call: Payload, time: Time) -> None:
        if call.type not in ("function_call", "custom_tool_call", "local_shell_call"):
            return
        if call.name == "exec":  # a script, known by the items for what it did
            return
        if "paginated" in self.state:  # an item will repeat this call
            (calls := self.state.setdefault("calls", [])).append(call.call_id)
            del calls[:-_CALLS_HELD]
        arguments = call.arguments or call.input or call.action
        if call.name == "apply_patch" and isinstance(arguments, str):
            patch = files.loads(arguments).get("input", "") if arguments.startswith("{") else arguments
            report_patch(self.reading, patch, time)
        else:
            self.reading.tool(call.name, arguments, time)

    def count_tokens(self) -> None:
        """Totals are cumulative, and a fork starts from its parent's."""
        info, self.token_info = self.token_info, None
        if not info or not info.total_token_usage:
            return
        total, before = astuple(info.total_token_usage), self.state.get("tokens")
        if before is None and self.facts.parent and info.last_token_usage:
            before = tuple(count - last for count, last in zip(total, astuple(info.last_token_usage), strict=True))
        if total != before and not self.state.get("inherited"):
            if before is None or total < before:
                before = 0, 0, 0
            cached = total[2] - before[2]
            self.reading.usage(total[0] - before[0] - cached, total[1] - before[1], cached)
        self.state["tokens"] = total

    def handle_model_view(self, record: Any) -> None:
        if record.type == "response_item" and record.payload.type == "message":
            self.model_message(record.payload, record.timestamp)

    def model_message(self, message: Payload, time: Time) -> None:
        if message.role == ASSISTANT:
            content.report_reply(self.reading, message.content, time)
        elif message.role == USER:
            for text in content.texts(message.content):
                if text.startswith("<environment_context>"):
                    self.reading.place(content.inside(text, "cwd"))
                self.prompt(text, time)
