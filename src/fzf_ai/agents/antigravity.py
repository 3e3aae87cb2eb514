"""Antigravity CLI: a database of protobuf steps per conversation, a readable mirror, and a shared prompt history."""

from __future__ import annotations

import os

from fzf_ai.agents import content, files
from fzf_ai.agents.reader import Facts, Reader, Running, Source, stem
from fzf_ai.agents.reading import ASSISTANT, USER, Reading
from fzf_ai.agents.scan import Scan, database_stamp
from fzf_ai.agents.shared import protobuf
from fzf_ai.agents.shared.database import connect
from fzf_ai.agents.shared.side_files import each_line, lock_holders
from fzf_ai.agents.shared.uris import local_path
from fzf_ai.errors import describe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from sqlite3 import Row
    from typing import Any

    from fzf_ai.agents.reader import Time

_PROMPT, _REPLY, _CHECKPOINT = 14, 15, 23
_MODEL_CHANGE = r"`Model Selection` from .+? to (.+?)\.?(?:\.\s|\s*$)"


class Antigravity(Reader):
    program = "agy"
    resume_flag = "--conversation"
    prompt_flag = "-i"
    auto_approve_flags = ("--dangerously-skip-permissions",)
    works_elsewhere = True

    def discover(self, scan: Scan) -> Iterator[Source]:
        stored = set(scan.names(scan.path("conversations")))
        mirrors = {id: mirror for id in scan.names(scan.path("brain")) if (mirror := _mirror(scan, id))}
        history, summaries, latest = _side_indexes(scan)
        subagents = {child for mirror in mirrors.values() for child in _children(scan, mirror.path)}
        for id in {stem(name) for name in stored if name.endswith((".db", ".pb"))}.union(mirrors):
            title, workspace, parent = summaries.get(id, ("", "", ""))
            if not id.strip(".") or parent or id in subagents:
                continue
            path, mirror = scan.path("conversations", id), mirrors.get(id)
            source = scan.database_file(path + ".db") if id + ".db" in stored else mirror or scan.file(path + ".pb")
            if source:
                typed_in, prompts = history.get(id, ("", 0))
                source.context = {
                    "id": id,
                    "title": title,
                    "cwd": typed_in or workspace or latest.get(id, ""),
                    "mirror": mirror and (mirror.path, mirror.stamp),
                    "prompts": prompts,
                }
                yield source

    def read(self, reading: Reading) -> None:
        source, facts, conversation = reading.source, reading.facts, _Conversation(reading)
        facts.id = source.context["id"]
        if source.path.endswith(".db"):
            conversation.read_database()
        if not conversation.has_prompt and source.context["mirror"]:
            reading.json_lines(conversation.mirror_line, path=source.context["mirror"][0])
        if not conversation.has_prompt and source.context["prompts"]:
            history = os.path.join(reading.root, "history.jsonl")
            reading.json_lines(conversation.history_line, lambda line: facts.id.encode() not in line, history)
        reading.place(facts.cwd or source.context["cwd"])
        facts.title = source.context["title"] or facts.title

    def caveat(self, source: Source, facts: Facts) -> str:
        return "it is encrypted, so only its prompts can be shown" if source.path.endswith(".pb") else ""

    def files(self, source: Source, facts: Facts) -> list[str]:
        root = source.path.rpartition("/brain/" if source.path.endswith(".jsonl") else "/conversations/")[0]
        names = [f"conversations/{facts.id}{suffix}" for suffix in (".db", ".db-wal", ".db-shm", ".pb")]
        names += f"brain/{facts.id}", f"annotations/{facts.id}.pbtxt"
        return [path for name in names if os.path.exists(path := f"{root}/{name}")]

    def running(self, scan: Scan) -> Iterator[Running]:
        return lock_holders((stem(lock.path), lock.path) for lock in scan.files(scan.path("presence"), ".lock"))


def _mirror(scan: Scan, id: str) -> Source | None:
    logs = scan.path("brain", id, ".system_generated/logs")
    full = scan.file(logs + "/transcript_full.jsonl")
    return full if full and full.size else scan.file(logs + "/transcript.jsonl")


def _children(scan: Scan, mirror: str) -> list[str]:
    """The summaries name a subagent's parent too, but can lag far behind."""

    def find() -> list[str]:
        import re

        with files.open_binary(mirror, files.CHUNK) as file:
            lines = [line for line in file if b'"INVOKE_SUBAGENT"' in line[:200]]
        named = re.findall(r"\bconversationId\W+([\w-]+)", b"".join(lines).decode(errors="replace"))
        return [id for id in named if f"/{id}/" not in mirror]

    return scan.remember(mirror, find, [])


def _side_indexes(scan: Scan) -> tuple[dict[str, tuple[str, int]], dict[str, tuple[str, str, str]], dict[str, str]]:
    """Each by id, so that a change to one conversation's entry leaves the others alone."""
    history, summaries = scan.path("history.jsonl"), scan.path("conversation_summaries.db")
    latest = scan.path("cache/last_conversations.json")
    return (
        scan.remember(history, lambda: _history(history), {}),
        scan.remember(summaries, lambda: _summaries(summaries), {}, database_stamp(summaries)),
        scan.remember(latest, lambda: {str(id): cwd for cwd, id in files.read_settings(latest).items()}, {}),
    )


def _history(path: str) -> dict[str, tuple[str, int]]:
    """The first directory, and a checksum of the prompts."""
    from zlib import crc32

    found: dict[str, tuple[str, int]] = {}

    def add(row: dict[str, Any]) -> None:
        if id := row.get("conversationId"):
            cwd, checksum = found.get(id, ("", 0))
            found[id] = cwd or row.get("workspace") or "", crc32(ascii(row).encode(), checksum)

    each_line(path, add)
    return found


def _summaries(path: str) -> dict[str, tuple[str, str, str]]:
    with connect(path) as database:
        names = "conversation_id title workspace_uris parent_conversation_id"
        rows = database.select("conversation_summaries", names)
    return {id: (title or "", _first_directory(uris), parent or "") for id, title, uris, parent in rows}


def _first_directory(uris: str) -> str:
    try:
        return local_path(files.loads(uris)[0])
    except (ValueError, TypeError, LookupError, AttributeError):
        return ""


class _Conversation:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.facts = reading.facts
        self.has_prompt = False

    def read_database(self) -> None:
        import sqlite3

        queries = (
            ("trajectory_metadata_blob", "data", "WHERE id = 'main'", self.header),
            ("gen_metadata", "data", "ORDER BY idx DESC LIMIT 5", self.generation),
            ("steps", "step_type, step_payload", "WHERE step_type IN (14, 15, 23) ORDER BY idx", self.step),
        )
        try:
            with connect(self.reading.source.path) as database:
                for table, wanted, clause, handle in queries:
                    if database.columns(table):
                        self.reading.each(database.execute(f"SELECT {wanted} FROM {table} {clause}"), handle)
        except sqlite3.DatabaseError as error:
            # Damage is for good, so the mirror stands in; a busy database is worth another try.
            if isinstance(error, sqlite3.OperationalError) or not self.reading.source.context["mirror"]:
                raise
            self.reading.problem(describe(error))

    def header(self, row: Row) -> None:
        for path in (1, 1), (1, 2), (7,):
            for uri in protobuf.blobs(row["data"], *path):
                self.reading.place(local_path(uri.decode(errors="replace")))
        self.facts.created = protobuf.number(row["data"], 2, 1) or None

    def generation(self, row: Row) -> None:
        self.facts.model = self.facts.model or protobuf.text(row["data"], 1, 21) or protobuf.text(row["data"], 1, 19)

    def step(self, row: Row) -> None:
        kind, step = row
        time = protobuf.number(step, 5, 1, 1) or None
        if kind == _PROMPT:
            self.prompt(protobuf.text(step, 19, 2) or protobuf.text(step, 19, 3, 1) or protobuf.text(step, 19, 1), time)
        elif kind == _REPLY:
            self.reading.reasoning(protobuf.text(step, 20, 3))
            self.reading.message(ASSISTANT, protobuf.text(step, 20, 1) or protobuf.text(step, 20, 8), time)
            self.reading.usage(*(protobuf.number(step, 5, 9, field) for field in (2, 3, 5)))
            for call in protobuf.blobs(step, 20, 7):
                self.tool(protobuf.text(call, 2), files.loads(protobuf.text(call, 3) or "{}"), time)
        elif kind == _CHECKPOINT:
            self.facts.title = self.facts.title or protobuf.text(step, 30, 4)

    def mirror_line(self, line: dict[str, Any]) -> None:
        time = line.get("created_at")
        if line["type"] == "USER_INPUT":
            import re

            text = content.without(line["content"], "ADDITIONAL_METADATA", "USER_SETTINGS_CHANGE")
            request = content.inside(text, "USER_REQUEST")
            self.prompt(text if request is None else request, time)
            if change := re.search(_MODEL_CHANGE, content.inside(line["content"], "USER_SETTINGS_CHANGE") or ""):
                self.facts.model = change[1]
        elif line["type"] == "PLANNER_RESPONSE":
            self.reading.reasoning(line.get("thinking"))
            self.reading.message(ASSISTANT, line.get("content"), time)
            is_short = self.reading.source.context["mirror"][0].endswith("/transcript.jsonl")
            for call in line.get("tool_calls") or ():
                arguments = call.get("args") or {}
                self.tool(
                    call["name"], {k: _unquoted(v) for k, v in arguments.items()} if is_short else arguments, time
                )

    def history_line(self, row: dict[str, Any]) -> None:
        if row.get("conversationId") == self.facts.id and row.get("type") != "slash_command":
            self.prompt(row["display"], row.get("timestamp"))

    def prompt(self, text: str, time: Time) -> None:
        self.has_prompt = self.has_prompt or bool(text.strip())
        self.reading.message(USER, text, time)

    def tool(self, name: str, arguments: dict[str, Any], time: Time) -> None:
        self.reading.tool("edit" if "TargetFile" in arguments else name, arguments, time)


def _unquoted(argument: Any) -> Any:
    """The short mirror encodes each argument twice, and may then cut it."""
    if not (isinstance(argument, str) and argument.startswith('"')):
        return argument
    try:
        return files.loads(argument)
    except ValueError:
        return argument[1:]


READER = Antigravity()
