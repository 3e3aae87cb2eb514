"""Codex CLI: rollout files of four generations, of which several may make up one thread."""

from __future__ import annotations

import os

from fzf_ai.agents import content, files
from fzf_ai.agents.reader import Facts, Reader, Source, operand
from fzf_ai.agents.reading import ASSISTANT, USER, Reading
from fzf_ai.agents.scan import Scan
from fzf_ai.agents.shared.openai_shapes import report_patch
from fzf_ai.agents.shared.side_files import each_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from fzf_ai.agents.reader import Time

_SUFFIXES = (".jsonl", ".jsonl.zst", ".json")
_ID_START = len("rollout-2027-01-02T09-15-11-")
_UUID_LENGTH = 36
_SKIPPED = (
    rb'\{"timestamp":"[^"]*",(?:"ordinal":\d+,)?"type":"(?:compacted|world_state|token_usage_record|'
    rb'response_item","payload":\{"type":"(?:function_call_output|custom_tool_call_output|reasoning|message))"'
)
_BOOKKEEPING = (
    *("compacted", "world_state", "token_usage_record", "thread_settings_applied", "state"),
    "inter_agent_communication_metadata",
)
_INJECTED_STARTS = (
    *("<environment_context>", "<user_instructions>", "# AGENTS.md instructions", "<user_shell_command>"),
    *("<turn_aborted>", "<subagent_notification>", "<skill>", "<user_action>"),
)


class Codex(Reader):
    program = "codex"
    prompt_flag = "--"
    auto_approve_flags = ("--dangerously-bypass-approvals-and-sandbox",)
    appends = True
    works_elsewhere = True

    def discover(self, scan: Scan) -> list[Source]:
        index = scan.path("session_index.jsonl")
        titles: dict[str, str] = scan.remember(index, lambda: _titles(index), {})
        latest: dict[str, Source] = {}
        earlier: dict[str, list[str]] = {}
        for source in _rollouts(scan):
            thread = _ids(source.path)[0]
            if (other := latest.setdefault(thread, source)) is not source:
                # Rewound: the latest file is the thread, and it names the one before.
                older, latest[thread] = sorted([other, source], key=_age_order)
                earlier.setdefault(thread, []).append(older.path)
        for thread in latest.keys() & {*titles, *earlier}:
            latest[thread].context = titles.get(thread), sorted(earlier.get(thread, ()))
        return list(latest.values())

    def read(self, reading: Reading) -> None:
        source, facts, thread = reading.source, reading.facts, _Thread(reading)
        if not reading.offset:
            facts.id = _ids(source.path)[0]
        if source.path.endswith(".json"):
            document = files.read_json(source.path)
            reading.each([document["session"], *document["items"]], thread.handle)
        else:
            reading.json_lines(thread.handle, thread.skip)
            reading.each([thread], _Thread.count_tokens)
            if not reading.state.keys() & {"spoke", "paginated"} and not facts.excluded:
                # Early envelopes have no events, only the model's view of the conversation.
                reading.json_lines(thread.handle_model_view, path=source.path)
                reading.offset = 0
        facts.archived = "/archived_sessions/" in source.path
        facts.title = (source.context and source.context[0]) or facts.title

    def resume(self, source: Source, facts: Facts) -> list[str] | None:
        return None if facts.extra == "bare" else ["codex", "resume", *operand(facts.id)]

    def resume_in(self, source: Source, facts: Facts, directory: str) -> list[str] | None:
        return self.resume(source, facts) and ["codex", "resume", "-C", directory, *operand(facts.id)]

    def fork(self, source: Source, facts: Facts) -> list[str] | None:
        return self.resume(source, facts) and ["codex", "fork", *operand(facts.id)]

    def caveat(self, source: Source, facts: Facts) -> str:
        return "current Codex versions cannot load its 2025 format" if facts.extra == "bare" else ""

    def files(self, source: Source, facts: Facts) -> list[str]:
        return [source.path, *(source.context[1] if source.context else ())]


def _rollouts(scan: Scan) -> list[Source]:
    sessions = scan.path("sessions")
    days = [day for year in scan.folders(sessions) for month in scan.folders(year) for day in scan.folders(month)]
    folders = [scan.path("archived_sessions"), sessions, *days]
    return [source for folder in folders for source in scan.files(folder, _SUFFIXES, "rollout-")]


def _ids(path: str) -> tuple[str, str]:
    """The thread's id and the rollout's own, which differ after a rewind."""
    name = path[path.rfind("/") + 1 : path.rfind(".json")]
    ids = name[_ID_START:] if name[18:19] == "T" else name[-_UUID_LENGTH:]
    if len(ids) == _UUID_LENGTH:
        return ids, ids
    thread, _, rollout = ids.partition("_")
    return (thread, rollout) if len(thread) == _UUID_LENGTH and rollout else (ids or name, ids)


def _age_order(source: Source) -> tuple[bool, str, bool]:
    """By id, which is ordered by time: the time in the name is local, and can go backwards."""
    thread, rollout = _ids(source.path)
    return rollout != thread, rollout, not source.path.endswith(".zst")


def _titles(path: str) -> dict[str, str]:
    titles: dict[str, str] = {}
    each_line(path, lambda line: titles.update({line["id"]: str.strip(line["thread_name"])}))
    return titles


_paths_by_rollout: dict[tuple[str, str], str] = {}


def _find_rollout(root: str, rollout: str) -> str | None:
    if not os.path.exists(_paths_by_rollout.get((root, rollout), "")):
        _paths_by_rollout.pop((root, rollout), None)
        _paths_by_rollout.update({(root, _ids(source.path)[1]): source.path for source in _rollouts(Scan(root))})
    return _paths_by_rollout.get((root, rollout))


class _Thread:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.facts = reading.facts
        self.state = reading.state
        self.skip = files.line_matcher(_SKIPPED)
        self.token_info: dict[str, Any] | None = None  # the latest, not yet counted

    def read_base(self, base: dict[str, Any]) -> None:
        """The part of an earlier file that a fork or a rewind carries on from."""
        path = _find_rollout(self.reading.root, base["thread_id"])
        if not path or path in self.facts.depends or path == self.reading.source.path:
            self.reading.problem("its earlier part is missing")
            return
        self.facts.depends += (path,)
        end = base["end_ordinal_exclusive"]

        def handle_earlier(record: dict[str, Any]) -> bool:
            if record.get("type") == "session_meta" and (header := record["payload"]).get("history_base"):
                self.facts.parent = self.facts.parent or header.get("forked_from_id") or ""  # a fork, since rewound
                self.read_base(header["history_base"])
            return bool(record.get("ordinal", 0) >= end or self.handle(record))

        self.reading.json_lines(handle_earlier, self.skip, path)

    def handle(self, record: dict[str, Any]) -> bool:
        kind, time = record.get("type") or record.get("record_type"), record.get("timestamp")
        if kind == "event_msg":
            self.event(record["payload"], time)
        elif kind == "response_item":
            self.tool_call(record["payload"], time)
        elif kind == "turn_context":
            self.turn_context(record["payload"])
        elif kind == "session_meta":
            if "header" not in self.state:  # a second one is the parent's
                self.header(record["payload"])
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
        return bool(self.facts.excluded)

    def header(self, header: dict[str, Any]) -> None:
        facts, origin = self.facts, header.get("source")
        facts.id = header["id"]
        self.state["header"] = True
        facts.created = header.get("timestamp")
        facts.parent = header.get("forked_from_id") or ""
        facts.automated = origin == "exec"
        self.reading.place(header.get("cwd"), (header.get("git") or {}).get("branch"))
        if header.get("history_mode") == "paginated":
            self.state["paginated"] = True
        if isinstance(origin, dict) and "subagent" in origin:
            facts.excluded = "subagent"
        elif header.get("history_base"):
            own = facts.cwd
            self.read_base(header["history_base"])
            facts.cwd = own or facts.cwd

    def turn_context(self, turn: dict[str, Any]) -> None:
        self.reading.place(turn.get("cwd"))
        if not self.state.get("inherited"):
            self.facts.cwd = turn.get("cwd") or self.facts.cwd  # Codex resumes in the latest
        self.facts.model = turn.get("model") or self.facts.model
        sandbox = turn.get("sandbox_policy") or {}
        unconfined = "danger-full-access" in (sandbox.values() if isinstance(sandbox, dict) else [sandbox])
        self.facts.auto_approve = unconfined and turn.get("approval_policy") == "never"

    def event(self, event: dict[str, Any], time: Time) -> None:
        kind = event["type"]
        if kind == "token_count":
            self.token_info = event.get("info") or self.token_info
            if "tokens" not in self.state:
                self.count_tokens()
        elif kind == "item_completed":
            self.item(event["item"], time)
        elif kind == "agent_message":
            self.reading.message(ASSISTANT, event["message"], time)
        elif kind == "user_message":
            self.prompt(event["message"], time)
        elif kind == "agent_reasoning":
            self.reading.reasoning(event["text"])
        elif kind == "task_started":
            self.count_tokens()
            # Ids are ordered by time, so a turn older than the fork was the parent's.
            self.state["inherited"] = bool(self.facts.parent) and event.get("turn_id", "~") < self.facts.id
        elif kind == "thread_name_updated":
            self.facts.title = event.get("thread_name") or ""

    def item(self, item: dict[str, Any], time: Time) -> None:
        kind = item["type"]
        if item.get("id") in self.state.get("calls", ()):
            return
        if kind == "AgentMessage":
            self.reading.message(ASSISTANT, content.joined_text(item["content"]), time)
        elif kind == "UserMessage":
            self.prompt(content.joined_text(item["content"]), time)
        elif kind == "CommandExecution":
            if item.get("source") != "user_shell":
                self.reading.tool("shell", {"command": item["command"]}, time)
        elif kind == "FileChange":
            for path in item["changes"]:
                self.reading.tool("edit", {"path": path}, time)
        elif kind == "Reasoning":
            self.reading.reasoning("\n".join(item.get("summary_text") or ()))

    def prompt(self, text: str, time: Time) -> None:
        self.state["spoke"] = True
        if not text.lstrip().startswith(_INJECTED_STARTS):
            self.reading.message(USER, text.rpartition("## My request for Codex:")[2], time)

    def tool_call(self, call: dict[str, Any], time: Time) -> None:
        kind, name = call["type"], call.get("name", "shell")
        if kind not in ("function_call", "custom_tool_call", "local_shell_call"):
            return
        if name == "exec":  # a script, known by the items for what it did
            return
        if "paginated" in self.state:  # an item will repeat this call
            self.state["calls"] = (*self.state.get("calls", ())[-32:], call.get("call_id", ""))
        arguments = call.get("arguments") or call.get("input") or call.get("action")
        if name == "apply_patch" and isinstance(arguments, str):
            patch = files.loads(arguments).get("input", "") if arguments.startswith("{") else arguments
            report_patch(self.reading, patch, time)
        else:
            self.reading.tool(name, arguments, time)

    def count_tokens(self) -> None:
        """Totals are cumulative, and a fork starts from its parent's."""
        info, self.token_info = self.token_info, None
        if not info or not (usage := info.get("total_token_usage")):
            return
        total = usage.get("input_tokens", 0), usage.get("output_tokens", 0), usage.get("cached_input_tokens", 0)
        before = self.state.get("tokens")
        if before is None and self.facts.parent and (last := info.get("last_token_usage")):
            keys = ("input_tokens", "output_tokens", "cached_input_tokens")
            before = tuple(count - last.get(key, 0) for count, key in zip(total, keys, strict=True))
        if total != before and not self.state.get("inherited"):
            if before is None or total < before:
                before = 0, 0, 0
            cached = total[2] - before[2]
            self.reading.usage(total[0] - before[0] - cached, total[1] - before[1], cached)
        self.state["tokens"] = total

    def handle_model_view(self, record: dict[str, Any]) -> None:
        if record.get("type") == "response_item" and record["payload"].get("type") == "message":
            self.model_message(record["payload"], record.get("timestamp"))

    def model_message(self, message: dict[str, Any], time: Time) -> None:
        if message["role"] == ASSISTANT:
            content.report_reply(self.reading, message["content"], time)
        elif message["role"] == USER:
            for text in content.texts(message["content"]):
                if text.startswith("<environment_context>"):
                    self.reading.place(content.inside(text, "cwd"))
                self.prompt(text, time)


READER = Codex()
