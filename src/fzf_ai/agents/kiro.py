"""Kiro CLI: three engines, each with its own store. V1 has a database; V2 and V3 have a log and a metadata file."""

from __future__ import annotations

import os

from fzf_ai.agents import content, files
from fzf_ai.agents.reader import Facts, Reader, Running, Source, option, stem
from fzf_ai.agents.reading import ASSISTANT, USER, Reading
from fzf_ai.agents.shared.database import Database, connect
from fzf_ai.agents.shared.draft import REASONING, Draft
from fzf_ai.memo import file_stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from fzf_ai.agents.scan import Scan

_BY_DIRECTORY = "directory:"  # starts the key of a row of the oldest table, which has no id column
_EDITING_TOOLS = ("fs_write", "fsWrite", "fs_append", "fsAppend", "str_replace", "strReplace")


class Kiro(Reader):
    program = "kiro-cli"
    prompt_flag = "chat"
    auto_approve_flags = ("--trust-all-tools",)

    def discover(self, scan: Scan) -> Iterator[Source]:
        yield from scan.database(scan.path("data.sqlite3"), _list_rows)
        for bucket in scan.folders(scan.path("sessions")):
            if bucket.endswith("/cli"):
                logs = scan.files(bucket, ".jsonl")
            else:
                logs = [log for folder in scan.folders(bucket) if (log := scan.file(folder + "/messages.jsonl"))]
            for log in logs:
                log.context = file_stamp(_metadata_path(log))
                yield log

    def read(self, reading: Reading) -> None:
        source, draft = reading.source, Draft(reading)
        if source.key:
            _read_v1(draft)
        elif _is_v3(source):
            _read_v3(draft, files.read_settings(_metadata_path(source)))
        else:
            _read_v2(draft, files.read_settings(_metadata_path(source)))
        draft.publish()

    def resume(self, source: Source, facts: Facts) -> list[str]:
        if source.key.startswith(_BY_DIRECTORY):
            return [self.program, "chat", "--resume"]
        return [self.program, "--v3" if _is_v3(source) else "chat", *option("--resume-id", facts.id)]

    def resume_in(self, source: Source, facts: Facts, directory: str) -> list[str] | None:
        return None if _is_v3(source) or source.key.startswith(_BY_DIRECTORY) else self.resume(source, facts)

    def caveat(self, source: Source, facts: Facts) -> str:
        if source.key.startswith(_BY_DIRECTORY):
            return "it cannot be chosen by id, so Kiro opens this directory's latest conversation"
        if _is_v3(source) and not facts.cwd:
            return "it names no directory, and Kiro starts a new conversation if it cannot find this one"
        return ""

    def files(self, source: Source, facts: Facts) -> list[str]:
        if source.key:
            return []
        if _is_v3(source):
            return [os.path.dirname(source.path)]
        base = source.path.removesuffix(".jsonl")
        return [source.path, *filter(os.path.exists, (base + ".json", base + ".history"))]

    def running(self, scan: Scan) -> Iterator[Running]:
        for lock in scan.files(scan.path("sessions/cli"), ".lock"):
            if isinstance(pid := files.read_settings(lock.path).get("pid"), int):
                yield Running(stem(lock.path), pid, lock.modified)


def _is_v3(source: Source) -> bool:
    return source.path.endswith("/messages.jsonl")


def _metadata_path(log: Source) -> str:
    return os.path.dirname(log.path) + "/session.json" if _is_v3(log) else log.path.removesuffix("l")


def _tool(draft: Draft, name: str, arguments: Any, time: Any = None) -> None:
    is_shell = name in ("shell", "run_command") or name.startswith("execute")
    if isinstance(arguments, dict) and not is_shell:
        arguments.pop("command", None)  # other tools name their operation so
    draft.tool("edit" if name in _EDITING_TOOLS else name, arguments, time)


def _list_rows(database: Database) -> Iterator[tuple[str, Any, Any]]:
    from zlib import crc32

    if database.columns("conversations_v2"):
        query = "SELECT conversation_id, key, max(updated_at) FROM conversations_v2 GROUP BY conversation_id"
        yield from ((id, (cwd, time), time) for id, cwd, time in database.execute(query))
    if database.columns("conversations"):
        for cwd, value in database.execute("SELECT key, CAST(value AS BLOB) FROM conversations"):
            yield f"{_BY_DIRECTORY}{cwd}", crc32(value or b""), 0


def _read_v1(draft: Draft) -> None:
    reading, facts, key = draft.reading, draft.reading.facts, draft.reading.source.key
    if key.startswith(_BY_DIRECTORY):
        query = "SELECT key, value, NULL FROM conversations WHERE key = ?"
    else:
        query = "SELECT key, value, created_at FROM conversations_v2 WHERE conversation_id = ? ORDER BY updated_at DESC"
        facts.priority = 1
    with connect(reading.source.path) as database:
        row = database.execute(query, (key.removeprefix(_BY_DIRECTORY),)).fetchone()
    if not row:
        return
    cwd, value, facts.created = row
    conversation = files.loads(value)
    reading.place(cwd)
    if key.startswith(_BY_DIRECTORY):
        facts.id = conversation["conversation_id"]

    def turn(entry: dict[str, Any]) -> None:
        user, request = entry["user"], entry.get("request_metadata") or {}
        said = user["content"].get("Prompt") or user["content"].get("CancelledToolUses") or {}
        draft.say(USER, said.get("prompt"), user.get("timestamp"))
        reply = entry["assistant"].get("Response") or entry["assistant"]["ToolUse"]
        time = request.get("stream_end_timestamp_ms")
        draft.say(ASSISTANT, reply.get("content"), time)
        for call in reply.get("tool_uses") or ():
            _tool(draft, call["name"], call.get("args"), time)
        facts.model = request.get("model_id") or facts.model

    reading.each(conversation["history"], turn)
    facts.model = (conversation.get("model_info") or {}).get("model_id") or facts.model


def _read_v2(draft: Draft, meta: dict[str, Any]) -> None:
    reading, facts = draft.reading, draft.reading.facts
    facts.priority = 2
    facts.title, facts.parent = meta.get("title") or "", meta.get("parent_session_id") or ""
    facts.created, facts.updated = meta.get("created_at"), meta.get("updated_at")
    reading.place(meta.get("cwd"))
    match meta:
        case {"session_state": {"rts_model_state": {"model_info": {"model_id": str(model)}}}}:
            facts.model = model
    # Ordinary conversations give "subagent" as their reason too, so that alone proves nothing.
    if facts.parent and meta.get("session_created_reason") in ("subagent", None):
        facts.excluded = "subagent"
        return

    def handle(record: dict[str, Any]) -> None:
        kind, data = record["kind"], record.get("data", {})
        if kind == "Prompt":
            text = "\n".join(block["data"] for block in data["content"] if block["kind"] == "text")
            draft.say(USER, text, (data.get("meta") or {}).get("timestamp"))
        elif kind == "AssistantMessage":
            for block in data["content"]:
                match block:
                    case {"kind": "text", "data": text}:
                        draft.say(ASSISTANT, text, part_of=data.get("message_id"))
                    case {"kind": "thinking", "data": {"text": str(text)} | str(text)}:
                        draft.say(REASONING, text)
                    case {"kind": "toolUse", "data": call}:
                        _tool(draft, call["name"], call.get("input"))
        elif kind not in ("ToolResults", "Clear", "Compaction", "ResetTo"):
            reading.unknown(kind)

    skipped = (b'{"version":"v1","kind":"ToolResults"', b'{"version":"v1","kind":"Compaction"')
    reading.json_lines(handle, lambda line: line.startswith(skipped))


def _read_v3(draft: Draft, meta: dict[str, Any]) -> None:
    reading, facts = draft.reading, draft.reading.facts
    facts.id = os.path.basename(os.path.dirname(reading.source.path))
    facts.title, facts.model = meta.get("title") or "", meta.get("modelId") or ""
    facts.created, facts.updated = meta.get("createdAt"), meta.get("lastModifiedAt")
    reading.each(meta.get("workspacePaths") or (), reading.place)
    if facts.id.startswith("cli_"):  # converted from V2
        facts.parent = facts.id.split("_")[1]
    if meta.get("parentSessionId"):
        facts.excluded = "subagent"
        return

    def handle(record: dict[str, Any]) -> None:
        payload, time = record.get("payload", record), record.get("timestamp")
        kind, operation = payload.get("type") or payload["role"], payload.get("operationType") or "Say"
        if kind == USER or (kind == ASSISTANT and operation == "Say"):
            draft.say(kind, content.joined_text(payload["content"]), time)
        elif kind == ASSISTANT and operation == "Reasoning":
            draft.say(REASONING, payload["content"])
        elif kind == "tool_call":
            _tool(draft, payload["toolName"], payload.get("args"), time)

    reading.json_lines(handle)


READER = Kiro()
