"""OpenCode: one database for all projects and, before 1.2, a JSON file per session, message and part."""

from __future__ import annotations

import os

from fzf_ai import places
from fzf_ai.agents import files
from fzf_ai.agents.reader import Facts, Reader, Source, stem
from fzf_ai.agents.reading import ASSISTANT, USER, Reading
from fzf_ai.agents.shared.database import Database, connect
from fzf_ai.memo import file_stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from fzf_ai.agents.scan import Scan

_SESSION = "id time_updated time_created directory title permission revert time_archived"
# time_updated waits for the end of a turn, which an interrupted one never reaches.
_LAST_PARTS = "SELECT id, (SELECT max(rowid) FROM part WHERE session_id = session.id) FROM session"
# Malformed JSON would end the whole query, so it comes back as NULL.
_MESSAGES = """
    SELECT id, CASE WHEN json_valid(data) THEN json_remove(data, '$.summary.diffs', '$.system', '$.error') END
    FROM message WHERE session_id = ? ORDER BY time_created, id
"""
_PARTS = """
    SELECT message_id, CASE WHEN json_valid(data) THEN json_remove(
        data, '$.metadata', '$.state.output', '$.state.metadata', '$.state.attachments', '$.state.error',
        '$.state.input.content', '$.state.input.oldString', '$.state.input.newString', '$.state.input.patchText'
    ) END
    FROM part WHERE session_id = ?
    AND CASE WHEN json_valid(data) THEN json_extract(data, '$.type') IN ('text', 'tool', 'patch', ?) ELSE 1 END
    ORDER BY id
"""
_PLACEHOLDER_TITLES = ("New session - ", "Child session - ")
_DENIED_TO_HEADLESS_RUNS = {"question", "plan_enter", "plan_exit"}
_USER_SHELL_STUB = "The following tool was executed by the user"


class OpenCode(Reader):
    program = "opencode"
    resume_flag = "--session"
    fork_flags = ("--fork",)
    auto_approve_flags = ("--auto",)

    def discover(self, scan: Scan) -> list[Source]:
        sources = [source for path in _databases(scan) for source in scan.database(path, _list_sessions)]
        imported = {source.key for source in sources}
        for project in scan.folders(scan.path("storage", "session")):
            for source in scan.files(project, ".json"):
                if (id := stem(source.path)) not in imported:
                    source.context = file_stamp(scan.path("storage", "message", id))
                    sources.append(source)
        return sources

    def read(self, reading: Reading) -> None:
        (_read_database if reading.source.key else _read_files)(reading)

    def resume(self, source: Source, facts: Facts) -> list[str] | None:
        return super().resume(source, facts) if source.key else None

    def variables(self, source: Source, selecting: dict[str, str]) -> dict[str, str]:
        chosen = selecting.get("OPENCODE_DB") or os.environ.get("OPENCODE_DB") or "opencode.db"
        is_chosen = source.path == chosen or source.path.endswith(f"/{chosen}")
        return selecting if is_chosen else selecting | {"OPENCODE_DB": source.path}

    def start(self, prompt: str) -> list[str]:
        return ["opencode", f"--prompt={prompt}"]

    def caveat(self, source: Source, facts: Facts) -> str:
        if not source.key:
            return "it is only in the JSON store, which current OpenCode versions do not read"
        if not os.path.isdir(facts.cwd):
            return "OpenCode opens it, but cannot reply while its directory is missing"
        return ""

    def files(self, source: Source, facts: Facts) -> list[str]:
        if source.key:
            return []
        storage, id = _storage(source), stem(source.path)
        if not id.startswith("ses_"):
            return [source.path]
        messages = f"{storage}/message/{id}"
        parts = [f"{storage}/part/{stem(path)}" for path in _json_files(messages) if stem(path).startswith("msg_")]
        return [source.path, *filter(os.path.exists, [messages, *parts, f"{storage}/session_diff/{id}.json"])]


def _databases(scan: Scan) -> list[str]:
    if os.path.isfile(scan.root):
        return [scan.root]
    chosen = places.variable("OPENCODE_DB")
    paths = {source.path for source in scan.files(scan.root, ".db", "opencode")}
    if chosen and not os.path.isabs(chosen):
        paths.add(os.path.normpath(scan.path(chosen)))
    return sorted(paths - {chosen})  # an absolute one is a root of its own


def _list_sessions(database: Database) -> Iterator[tuple[str, Any, Any]]:
    last_parts = dict(database.execute(_LAST_PARTS).fetchall())
    for row in database.select("session", _SESSION, "WHERE parent_id IS NULL"):
        yield row["id"], (*row[1:], last_parts[row["id"]]), row["time_updated"]


def _read_database(reading: Reading) -> None:
    id, facts = reading.source.key, reading.facts
    parts: dict[str, list[str]] = {}
    with connect(reading.source.path) as database:
        if not (row := database.find("session", _SESSION, id)):
            return
        messages = database.execute(_MESSAGES, [id]).fetchall()
        for message, part in database.execute(_PARTS, [id, "reasoning" if reading.wants_reasoning else ""]):
            parts.setdefault(message, []).append(part)

    session = _Session(reading, row["directory"], row["title"], row["time_created"])
    facts.archived = bool(row["time_archived"])
    reading.each(filter(None, [row["permission"]]), lambda rules: session.permissions(files.loads(rules)))
    reading.each(filter(None, [row["revert"]]), lambda revert: session.revert(files.loads(revert)))
    reading.each(messages, lambda row: session.message(row[0], files.loads(row[1]), parts.get(row[0], [])))


def _read_files(reading: Reading) -> None:
    facts, storage = reading.facts, _storage(reading.source)
    header = files.read_json(reading.source.path)
    times = header.get("time") or {}
    facts.id, facts.priority = header["id"], -1
    if header.get("parentID"):
        facts.excluded = "subagent"
        return
    session = _Session(reading, header.get("directory"), header.get("title"), times.get("created"))
    facts.updated, facts.archived = times.get("updated"), bool(times.get("archived"))
    reading.each([header.get("permission") or []], session.permissions)
    reading.each([header.get("revert") or {}], session.revert)
    messages: list[tuple[float, str, Any]] = []

    def load(path: str) -> None:
        message = files.read_json(path)
        messages.append((float(message["time"]["created"]), str(message["id"]), message))

    reading.each(_json_files(f"{storage}/message/{facts.id}"), load)
    reading.each(
        sorted(messages, key=lambda entry: entry[:2]),
        lambda entry: session.message(*entry[1:], map(files.read_bytes, _json_files(f"{storage}/part/{entry[1]}"))),
    )


def _storage(source: Source) -> str:
    return source.path.rsplit("/", 3)[0]


def _json_files(folder: str) -> list[str]:
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return [f"{folder}/{name}" for name in sorted(names) if name.endswith(".json")]


class _Session:
    def __init__(self, reading: Reading, directory: str | None, title: str | None, created: int | None) -> None:
        self.reading = reading
        self.facts = reading.facts
        self.created = self.facts.created = created or 0
        self.first_undone = ""
        self.undone = False
        self.in_user_shell = False
        reading.place(directory)
        self.facts.title = title if title and not title.startswith(_PLACEHOLDER_TITLES) else ""

    def permissions(self, rules: list[dict[str, str]]) -> None:
        denied = {rule["permission"] for rule in rules if rule["action"] == "deny"}
        self.facts.automated = denied >= _DENIED_TO_HEADLESS_RUNS

    def revert(self, revert: dict[str, str]) -> None:
        """Undone messages stay in the store until the next prompt."""
        if not revert.get("partID"):
            self.first_undone = revert.get("messageID", "")

    def message(self, id: str, message: dict[str, Any], parts: Iterable[str | bytes]) -> None:
        role, time = message["role"], (message.get("time") or {}).get("created")
        self.undone = self.undone or id == self.first_undone
        if role == USER and not self.undone:
            typed: list[str] = []
            self.in_user_shell = False
            self.reading.each(parts, lambda part: self.prompt_part(files.loads(part), typed))
            self.reading.message(USER, "\n".join(typed), time)
        elif role == ASSISTANT:
            if not (self.undone or self.in_user_shell or message.get("summary") is True):
                written: set[str] = set()
                self.reading.each(parts, lambda part: self.reply_part(files.loads(part), time, written))
                self.facts.model = (message.get("model") or message).get("modelID") or self.facts.model
            if not time or time >= self.created:  # a fork's copies keep their old times
                self.count_tokens(message)

    def prompt_part(self, part: dict[str, Any], typed: list[str]) -> None:
        if part["type"] != "text":
            return
        if part.get("synthetic"):
            self.in_user_shell = part["text"] == _USER_SHELL_STUB
        elif not part.get("ignored"):
            typed.append(str.strip(part["text"]))

    def reply_part(self, part: dict[str, Any], time: int | None, written: set[str]) -> None:
        kind = part["type"]
        if kind == "text" and not (part.get("synthetic") or part.get("ignored")):
            self.reading.message(ASSISTANT, part["text"], time)
        elif kind == "reasoning":
            self.reading.reasoning(part["text"])
        elif kind == "tool":
            arguments = part["state"].get("input") or {}
            self.reading.tool(part["tool"], arguments, time)
            if part["tool"] in ("write", "edit"):
                written.add(arguments.get("filePath", ""))
        elif kind == "patch":
            for path in part["files"]:
                if path not in written:
                    self.reading.edited(path, time)

    def count_tokens(self, message: dict[str, Any]) -> None:
        tokens = message.get("tokens") or {}
        cache = tokens.get("cache") or {}
        fresh = tokens.get("input", 0) + cache.get("write", 0)
        self.reading.usage(fresh, tokens.get("output", 0) + tokens.get("reasoning", 0), cache.get("read"))
        self.facts.cost += message.get("cost") or 0


READER = OpenCode()
