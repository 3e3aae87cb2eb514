"""Factory Droid: a JSON Lines file per conversation, whose first line is rewritten, and a settings file."""

from __future__ import annotations

import os

from fzf_ai.agents import content
from fzf_ai.agents.files import read_settings
from fzf_ai.agents.reader import Facts, Reader, Source, option
from fzf_ai.agents.reading import ASSISTANT, USER, Reading
from fzf_ai.memo import file_stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from fzf_ai.agents.scan import Scan

_BOOKKEEPING = ("agent_turn_outcome", "compaction_state", "todo_state")
_SKIPPED_LINES = (b'{"type":"message","id":"context-', *(b'{"type":"%s"' % name.encode() for name in _BOOKKEEPING))
_INJECTED_SPANS = ("system-reminder", "system-notification")


class Droid(Reader):
    program = "droid"
    prompt_flag = ""
    auto_approve_flags = ("--auto", "high")

    def discover(self, scan: Scan) -> Iterator[Source]:
        sessions = scan.path("sessions")
        for folder in (sessions, *scan.folders(sessions)):
            if folder != f"{sessions}/btw":  # side questions
                for source in scan.files(folder, ".jsonl"):
                    source.context = file_stamp(_settings_path(source))
                    yield source

    def read(self, reading: Reading) -> None:
        settings = read_settings(_settings_path(reading.source))
        reading.each([settings], lambda settings: _settings(reading, settings))
        reading.json_lines(lambda record: _record(reading, record), lambda line: line.startswith(_SKIPPED_LINES))

    def fork(self, source: Source, facts: Facts) -> list[str]:
        return ["droid", *option("--fork", facts.id)]

    def files(self, source: Source, facts: Facts) -> list[str]:
        settings = _settings_path(source)
        return [source.path, *filter(os.path.exists, [settings, f"{settings}.bak"])]


def _settings_path(source: Source) -> str:
    return source.path.removesuffix(".jsonl") + ".settings.json"


def _settings(reading: Reading, settings: dict[str, Any]) -> None:
    facts, tags = reading.facts, {tag["name"] for tag in settings.get("tags") or ()}
    if tags & {"subagent", "btw-fork"}:
        facts.excluded = "subagent"
    facts.automated = bool(tags & {"exec", "mission-worker", "automation"})
    facts.archived = bool(settings.get("archivedAt"))
    facts.auto_approve = settings.get("autonomyMode") == "auto-high"
    facts.model = settings.get("model") or ""
    get = (settings.get("tokenUsage") or {}).get
    reading.usage(get("inputTokens", 0) + get("cacheCreationTokens", 0), get("outputTokens"), get("cacheReadTokens"))


def _record(reading: Reading, record: dict[str, Any]) -> bool:
    if record["type"] == "message":
        _message(reading, record)
    elif record["type"] == "session_start":
        _header(reading, record)
    elif record["type"] not in _BOOKKEEPING:
        reading.unknown(record["type"])
    return bool(reading.facts.excluded)


def _header(reading: Reading, header: dict[str, Any]) -> None:
    facts, get = reading.facts, header.get
    facts.id = get("id") or facts.id
    facts.parent = get("parent") or ""
    reading.place(get("lastCwd"))
    reading.place(get("cwd"))
    if get("callingSessionId") or get("callingToolUseId"):
        facts.excluded = "subagent"
    title = get("sessionTitle") or get("title") or ""
    facts.title = "" if title == "New Session" or title.startswith("<system-") else title


def _message(reading: Reading, record: dict[str, Any]) -> None:
    message, time = record["message"], record.get("timestamp")
    if message.get("visibility") in ("llm_only", "user_only") or message.get("hiddenFromUserViews"):
        return
    if message["role"] == USER:
        typed = (content.without(text, *_INJECTED_SPANS).strip() for text in content.texts(message["content"]))
        reading.message(USER, "\n".join(filter(None, typed)), time)
    elif message["role"] == ASSISTANT:
        content.report_reply(reading, message["content"], time)
        reading.facts.model = message.get("modelId") or reading.facts.model


READER = Droid()
