"""Gemini CLI: a log of changes to a list of messages, or in old versions the list itself."""

from __future__ import annotations

import os

from fzf_ai.agents import files
from fzf_ai.agents.reader import Facts, Reader, Source
from fzf_ai.agents.reading import ASSISTANT, USER, Reading
from fzf_ai.agents.scan import Scan
from fzf_ai.agents.shared import gemini_parts as parts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from fzf_ai.agents.reader import Time

_HASH_LENGTH = 64
_ROLES = {"user": USER, "gemini": ASSISTANT, "model": ASSISTANT}
_SUMMARY_START = "<state_snapshot>"
_SUMMARY_REPLY = "Got it. Thanks for the additional context!"
_INJECTED_STARTS = ("<session_context>", "<hook_context>", "I ran the following shell command:", _SUMMARY_START)
_DAYS = {"h": 1 / 24, "d": 1, "w": 7, "m": 30}


class Gemini(Reader):
    program = "gemini"
    prompt_flag = "-i"
    auto_approve_flags = ("--yolo",)

    def discover(self, scan: Scan) -> Iterator[Source]:
        for project, directory in _directories(scan).items():
            for source in _sessions(scan, project):
                source.context = directory
                yield source

    def read(self, reading: Reading) -> None:
        source, log = reading.source, _Log(reading)
        reading.place(source.context)
        if source.path.endswith(".jsonl"):
            reading.json_lines(log.handle)
            reading.facts.priority = 1
        else:
            log.header(files.read_json(source.path))
        reading.each(log.messages.values(), log.report)
        reading.each(log.tokens.values(), log.count)

    def fork(self, source: Source, facts: Facts) -> list[str] | None:
        return ["gemini", "--session-file", source.path] if source.path.endswith(".jsonl") else None

    def files(self, source: Source, facts: Facts) -> list[str]:
        """Upgrading and resuming leave copies, in this project's folder and in its older one."""
        scan, found = Scan(source.path.rsplit("/", 4)[0]), [source.path]
        for project in sorted(scan.folders(scan.path("tmp"))):
            for copy in _sessions(scan, project, f"-{facts.id[:8]}"):
                if copy.path != source.path and _stored_id(copy) == facts.id:
                    found.append(copy.path)
            found += [folder for folder in scan.folders(f"{project}/chats") if os.path.basename(folder) == facts.id]
        return found

    def retention_days(self, scan: Scan) -> tuple[float, str] | None:
        days = 30.0
        match files.read_settings(scan.path("settings.json")):
            case {"general": {"sessionRetention": {"enabled": False}}}:
                return None
            case {"general": {"sessionRetention": {"maxAge": str(age)}}} if age[:-1].isdecimal() and age[-1] in _DAYS:
                days = int(age[:-1]) * _DAYS[age[-1]]
        return days, "general.sessionRetention"


def _sessions(scan: Scan, project: str, ending: str = "") -> list[Source]:
    return scan.files(f"{project}/chats", (f"{ending}.jsonl", f"{ending}.json"), "session-")


def _stored_id(source: Source) -> str:
    reading = Reading("gemini", "", source)
    try:
        READER.read(reading)
    except Exception:  # then it is not known to be a copy
        return ""
    return reading.facts.id


def _directories(scan: Scan) -> dict[str, str]:
    """The working directory of each project folder, where the store tells it."""
    registry = scan.path("projects.json")
    by_name: dict[str, str] = scan.remember(registry, lambda: _registered(registry), {})
    marked = {project: _marked(scan, f"{project}/.project_root") for project in scan.folders(scan.path("tmp"))}
    if any(len(os.path.basename(project)) == _HASH_LENGTH for project in marked):
        known = sorted({*by_name.values(), *marked.values()})
        by_hash: dict[str, str] = scan.remember(scan.path("tmp"), lambda: _by_hash(known), {}, known)
        by_name = by_name | by_hash
    return {project: marked[project] or by_name.get(os.path.basename(project), "") for project in marked}


def _registered(path: str) -> dict[str, str]:
    return {str(name): directory for directory, name in files.read_settings(path).get("projects", {}).items()}


def _marked(scan: Scan, path: str) -> str:
    return scan.remember(path, lambda: files.read_text(path).rstrip("\r\n"), "")


def _by_hash(directories: list[str]) -> dict[str, str]:
    from hashlib import sha256

    return {sha256(directory.encode(errors="replace")).hexdigest(): directory for directory in directories}


class _Message:
    role = ""
    time: Time = None
    text = ""  # as sent to the model
    typed = ""  # where that differs
    thoughts = ""
    tools: Sequence[tuple[str, Any]] = ()  # names and arguments
    hidden = False


class _Log:
    """Every message ever written and not rewound: compression removes turns that are still worth finding."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.facts = reading.facts
        self.messages: dict[str, _Message] = {}
        self.tokens: dict[str, dict[str, int]] = {}
        self.summarised: set[tuple[str, str]] = set()  # while compression repeats the latest turns under new ids

    def handle(self, record: dict[str, Any]) -> bool:
        if "id" in record:
            self.message(record)
        elif "$set" in record:
            self.header(record["$set"])
        elif "$patch" in record:
            self.patch(record["$patch"])
        elif "$rewindTo" in record:
            while self.messages and self.messages.popitem()[0] != record["$rewindTo"]:
                pass
        elif "sessionId" in record:
            self.header(record)
        else:
            self.reading.unknown(next(iter(record)))
        return bool(self.facts.excluded)

    def header(self, header: dict[str, Any]) -> None:
        facts, get = self.facts, header.get
        facts.id = str(get("sessionId") or facts.id)
        facts.title = str(get("summary") or facts.title)
        facts.created = facts.created or get("startTime")
        facts.updated = get("lastUpdated") or facts.updated
        if get("kind") == "subagent":
            facts.excluded = "subagent"
        if not facts.cwd and get("projectHash"):
            facts.cwd_digest = f"sha256:{header['projectHash']}"
        if "messages" in header:
            self.reading.each(header["messages"], self.message)
            self.summarised = set()

    def patch(self, patch: dict[str, Any]) -> None:
        self.summarised = set()
        self.reading.each(patch.get("updates", ()), self.update)
        if order := {id: None for id in patch.get("orderIds", ()) if id in self.messages}:
            moved = iter(order)
            ids = [next(moved) if id in order else id for id in self.messages]
            self.messages = {id: self.messages[id] for id in ids}

    def message(self, record: dict[str, Any]) -> None:
        if record["id"] in self.messages:
            self.update(record)
            return
        previous = next(reversed(self.messages.values()), _Message())
        message = self.messages[record["id"]] = _Message()
        message.role, message.time = _ROLES.get(record["type"], ""), record.get("timestamp")
        self.update(record)
        if not message.role or "model" in record:
            self.summarised = set()
        elif message.role == ASSISTANT and message.text == _SUMMARY_REPLY:
            previous.hidden = message.hidden = True
            self.summarised = {(earlier.role, earlier.text) for earlier in self.messages.values()}
        else:
            message.hidden = (message.role, message.text) in self.summarised

    def update(self, record: dict[str, Any]) -> None:
        """A later version may lack the model, the tokens and the tool calls."""
        if not (message := self.messages.get(record["id"])) or not message.role:
            return
        if content := record.get("content") or record.get("parts"):
            message.text = parts.typed(content) if message.role == USER else parts.reply(content)
        if message.role == USER:
            message.typed = parts.typed(record.get("displayContent")) or message.typed
            return
        self.facts.model = record.get("model") or self.facts.model
        if record.get("tokens"):
            self.tokens[record["id"]] = record["tokens"]
        if self.reading.wants_reasoning:
            lines = (thought.get(key) for thought in record.get("thoughts") or () for key in ("subject", "description"))
            message.thoughts = "\n".join(filter(None, lines)) or message.thoughts or parts.thoughts(content)
        calls = [(call["name"], call.get("args")) for call in record.get("toolCalls") or () if "name" in call]
        message.tools = calls or message.tools

    def report(self, message: _Message) -> None:
        if message.hidden:
            return
        if message.role == ASSISTANT:
            self.reading.reasoning(message.thoughts)
            self.reading.message(ASSISTANT, message.text, message.time)
            for name, arguments in message.tools:
                self.reading.tool(name, arguments, message.time)
        elif (text := message.typed or message.text) and not _is_injected(message.text):
            self.reading.message(USER, text, message.time)
            self.facts.priority |= 2  # above the empty file that resuming can leave

    def count(self, tokens: dict[str, int]) -> None:
        output = tokens["output"] + (tokens.get("thoughts") or 0)
        self.reading.usage_with_cached_input(tokens["input"], output, tokens.get("cached"))


def _is_injected(text: str) -> bool:
    if text.startswith(("/", "?")):  # a command, unless it is a path
        return "/" not in text.split(maxsplit=1)[0][1:]
    return text.startswith(_INJECTED_STARTS)


READER = Gemini()
