"""Grok Build: a folder per conversation, with a summary and a log of streamed updates."""

from __future__ import annotations

import os

from fzf_ai.agents import content, files
from fzf_ai.agents.reader import Facts, Reader, Running, Source
from fzf_ai.agents.reading import ASSISTANT, USER, Reading
from fzf_ai.agents.shared.draft import REASONING, Draft
from fzf_ai.agents.shared.openai_shapes import function_calls
from fzf_ai.errors import UserError
from fzf_ai.memo import file_stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from fzf_ai.agents.reader import Time
    from fzf_ai.agents.scan import Scan

_CHUNK_ROLES = {"agent_message_chunk": ASSISTANT, "agent_thought_chunk": REASONING}


class Grok(Reader):
    program = "grok"
    fork_flags = ("--fork-session",)
    prompt_flag = ""
    auto_approve_flags = ("--always-approve",)
    works_elsewhere = True

    def discover(self, scan: Scan) -> Iterator[Source]:
        for group in scan.folders(scan.path("sessions")):
            for folder in scan.folders(group):
                # An unrelated program of the same name writes no summary.
                if (summary := scan.file(folder + "/summary.json")) and (
                    source := scan.file(folder + "/updates.jsonl") or scan.file(folder + "/chat_history.jsonl")
                ):
                    source.context = summary.stamp, file_stamp(folder + "/prompt_context.json")
                    yield source

    def read(self, reading: Reading) -> None:
        facts, folder = reading.facts, os.path.dirname(reading.source.path)
        get = files.read_settings(folder + "/summary.json").get
        info = get("info") or {}
        facts.id = info.get("id") or os.path.basename(folder)
        is_subagent = str(get("session_kind")).startswith("subagent")
        if get("hidden") or (get("hidden") is None and is_subagent):
            facts.excluded = "subagent" if is_subagent else "hidden by Grok"
            return
        facts.title = get("generated_title") or get("session_summary") or ""
        facts.model, facts.parent = get("current_model_id") or "", get("parent_session_id") or ""
        facts.created, facts.updated = get("created_at"), get("last_active_at") or get("updated_at")
        facts.automated = files.read_settings(folder + "/prompt_context.json").get("is_non_interactive") is True
        reading.place(info.get("cwd") or _directory(os.path.dirname(folder)), get("head_branch"))
        reading.place(get("source_workspace_dir"))
        log = _Log(reading)
        if reading.source.path.endswith("/updates.jsonl"):
            reading.json_lines(log.handle, log.skip)
        else:
            reading.json_lines(log.handle_history)
        log.draft.publish()

    def files(self, source: Source, facts: Facts) -> list[str]:
        return [os.path.dirname(source.path)]

    def running(self, scan: Scan) -> Iterator[Running]:
        try:
            path = scan.path("active_sessions.json")
            entries, written = files.read_json(path), os.path.getmtime(path)
        except (OSError, ValueError, UserError):
            return
        for entry in entries if isinstance(entries, list) else ():
            match entry:
                case {"session_id": str(id), "pid": int(pid)}:
                    yield Running(id, pid, written)


def _directory(group: str) -> str:
    from urllib.parse import unquote

    if os.path.exists(group + "/.cwd"):  # the path was too long for a folder's name
        return files.read_text(group + "/.cwd").strip()
    path = unquote(os.path.basename(group))
    return path if os.path.isabs(path) else ""


def _typed(text: str) -> str:
    query = content.inside(text, "user_query")
    return content.without(text, "user_info", "system-reminder") if query is None else query


class _Log:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.draft = Draft(reading, _typed)  # its position is the number of turns so far
        self.user_run: object = None  # what the user chunks just before had in common
        self.has_indexes = False

    def skip(self, line: bytes) -> bool:
        if is_tool_output := line.find(b'"sessionUpdate":"tool_call_update"', 0, 300) >= 0:
            self.user_run = None
            self.draft.end_message()
        return is_tool_output

    def handle(self, record: dict[str, Any]) -> None:
        update, time = record.get("params", record)["update"], record.get("timestamp")
        kind, draft = update["sessionUpdate"], self.draft
        if kind == "user_message_chunk":
            self.user_chunk(update["content"], update.get("_meta") or {}, time)
            return
        self.user_run = None
        if kind in _CHUNK_ROLES:
            if update["content"]["type"] == "text":
                draft.say(_CHUNK_ROLES[kind], update["content"]["text"], time, kind)
            return
        draft.end_message()
        if kind == "tool_call":
            self.tool_call(update, time)
        elif kind == "turn_completed" and (usage := update.get("usage")):
            self.reading.usage_with_cached_input(*map(usage.get, ("inputTokens", "outputTokens", "cachedReadTokens")))
        elif kind == "rewind_marker" and 0 <= (kept := update["target_prompt_index"]) < draft.position:
            draft.withdraw(lambda turn: turn > kept)
            draft.position = kept

    def user_chunk(self, chunk: dict[str, Any], meta: dict[str, Any], time: Time) -> None:
        index, is_echo = meta.get("promptIndex"), bool(meta.get("hostTurn"))
        self.has_indexes = self.has_indexes or index is not None
        if self.user_run != (index, is_echo):
            self.user_run = index, is_echo
            self.draft.end_message()
            if not is_echo and (index is not None or not self.has_indexes):
                self.draft.position += 1
        own = chunk.get("_meta") or {}
        if chunk["type"] == "text" and not (is_echo or meta.get("hideFromScrollback") or own.get("bash_command")):
            self.draft.say(USER, own.get("displayText") or chunk["text"], time, self.user_run)

    def tool_call(self, call: dict[str, Any], time: Time) -> None:
        tool = (call.get("_meta") or {}).get("x.ai/tool") or {}
        name = "edit" if call.get("kind") == "edit" else tool.get("name") or call.get("title") or "tool"
        arguments = call.get("rawInput")
        if isinstance(arguments, dict) and "command" in arguments:
            self.draft.tool(name, arguments, time)
            return
        for subject in call.get("locations") or [arguments]:
            self.draft.tool(name, subject, time)

    def handle_history(self, line: dict[str, Any]) -> None:
        kind = line.get("type") or line["role"]
        if kind == USER and not line.get("synthetic_reason"):
            self.draft.say(USER, content.joined_text(line["content"]))
        elif kind == ASSISTANT:
            self.draft.say(ASSISTANT, content.joined_text(line.get("content")))
            for name, arguments in function_calls(line.get("tool_calls")):
                self.draft.tool(name, arguments)
        elif kind == "reasoning":
            self.draft.say(REASONING, "\n".join(part["text"] for part in line.get("summary") or ()))


READER = Grok()
