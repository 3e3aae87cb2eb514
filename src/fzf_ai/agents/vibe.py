"""Mistral Vibe: a folder per conversation, with a snapshot and a journal (3.x) or a list of messages (2.x)."""

from __future__ import annotations

import os

from fzf_ai.agents import content, files
from fzf_ai.agents.reader import Facts, Reader, Running, Source
from fzf_ai.agents.reading import ASSISTANT, USER, Reading
from fzf_ai.agents.scan import Scan
from fzf_ai.agents.shared.draft import REASONING, Draft
from fzf_ai.agents.shared.openai_shapes import report_message
from fzf_ai.agents.shared.side_files import each_line, json_locks, setting, with_configured
from fzf_ai.memo import file_stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_LEGACY = "/messages.jsonl"
_COMMAND_OUTPUT = "Manual `!` command result from the user"


class Vibe(Reader):
    program = "vibe"
    prompt_flag = ""
    auto_approve_flags = ("--agent", "auto-approve")  # the spelling that 2.x and 3.x share
    works_elsewhere = True

    def discover(self, scan: Scan) -> Iterator[Source]:
        for store in _stores(scan):
            mains = [folder + _LEGACY for folder in scan.folders(store)]
            mains += [f"{folder}/CURRENT" for folder in scan.folders(f"{store}/unified")]
            for source in filter(None, map(scan.file, mains)):
                folder = os.path.dirname(source.path)
                if meta := file_stamp(f"{folder}/meta.json"):  # subagents have none
                    journals = scan.files(f"{folder}/journal", ".jsonl")
                    source.context = [meta, *sorted(journal.stamp for journal in journals)]
                    yield source

    def read(self, reading: Reading) -> None:
        folder = os.path.dirname(reading.source.path)
        meta = files.read_json(f"{folder}/meta.json")
        reading.facts.id = str(meta["session_id"])
        reading.each([meta], lambda meta: _describe(reading, meta))
        if reading.source.path.endswith(_LEGACY):
            summary = _opening_summary(folder, meta)

            def handle(message: dict[str, Any]) -> None:
                if not message.get("injected"):
                    report_message(reading, message, lambda text: _typed(text, summary))

            reading.json_lines(handle)
        else:
            history = _current_history(reading, folder)
            history.report()
            summary = history.summary
        title = " ".join(reading.facts.title.rstrip("….").split())
        if summary and meta.get("title_source") != "manual" and " ".join(summary.split()).startswith(title):
            reading.facts.title = ""

    def files(self, source: Source, facts: Facts) -> list[str]:
        return [os.path.dirname(source.path)]

    def running(self, scan: Scan) -> Iterator[Running]:
        for store in _stores(scan):
            yield from json_locks(scan, f"{store}/active", "session_id", "process_id")


def _stores(scan: Scan) -> list[str]:
    configured = setting(scan, "config.toml", "session_logging", "save_dir", load=_read_toml)
    return with_configured(scan.path("logs", "session"), configured)


def _read_toml(path: str) -> dict[str, Any]:
    import tomllib

    return tomllib.loads(files.read_text(path))


def _describe(reading: Reading, meta: dict[str, Any]) -> None:
    facts, get = reading.facts, meta.get
    config, stats = get("config") or {}, get("stats") or {}
    reading.place((get("environment") or {}).get("working_directory"), get("git_branch"))
    facts.title = str(get("title") or "")
    facts.parent = get("parent_session_id") or ""
    facts.archived = bool(get("archived_at"))
    facts.created, facts.updated = get("start_time"), get("bumped_at") or get("end_time")
    facts.model = config.get("active_model") or ""
    profile = (get("agent_profile") or {}).get("name")
    facts.auto_approve = profile == "auto-approve" or bool(config.get("auto_approve"))
    facts.cost = stats.get("session_cost") or 0.0
    reading.usage(stats.get("session_prompt_tokens"), stats.get("session_completion_tokens"))


def _opening_summary(folder: str, meta: dict[str, Any]) -> str:
    """In 2.x, compaction starts a child conversation with the summary as an unmarked prompt."""
    opening: list[str] = []

    def take(message: dict[str, Any]) -> bool:
        if message["role"] == USER:
            opening.append(content.joined_text(message["content"]))
        return bool(opening)

    if meta.get("parent_session_id"):
        each_line(folder + _LEGACY, take)
    return "".join(opening).strip()


def _typed(text: str, summary: str) -> str:
    return "" if text.startswith(_COMMAND_OUTPUT) or text.strip() == summary else text


def _current_history(reading: Reading, folder: str) -> _History:
    """Each turn publishes a new generation and deletes an old one, perhaps the one being read."""
    while True:
        generation = files.read_json(reading.source.path)["generation"]
        try:
            return _History(reading, folder, f"{folder}/generations/{generation}")
        except FileNotFoundError:
            if files.read_json(reading.source.path)["generation"] == generation:
                raise


class _History:
    def __init__(self, reading: Reading, folder: str, generation: str) -> None:
        self.reading = reading
        self.entries: dict[str, Draft] = {}
        self.tokens: dict[str, int] = {}
        self.summary = ""
        manifest = files.read_json(f"{generation}/manifest.json")
        match files.read_settings(f"{generation}/runtime-state.json"):
            case {"identity": {"kind": "subagent"}}:
                reading.facts.excluded = "subagent"
            case {"import_provenance": {"source": {"session_id": str(original)}}}:
                self.imported_from(original, folder.rsplit("/", 2)[0])
        self.snapshot(files.read_json(f"{generation}/projection-state.json")["snapshot"])
        for chunk in manifest["projection_state"].get("chunks") or ():
            reading.each(files.read_json(f"{folder}/chunks/{chunk}.json"), self.add)
        segment = manifest.get("recovery_journal_segment")
        if segment and os.path.exists(journal := f"{folder}/{segment['path']}"):
            reading.json_lines(self.replay, path=journal)

    def imported_from(self, original: str, store: str) -> None:
        """3.x resumes a 2.x conversation by copying it under a new id."""
        self.reading.facts.parent = original
        for folder in Scan(store).folders(store):
            if folder.endswith(f"_{original[:8]}") and os.path.isfile(folder + _LEGACY):
                self.summary = _opening_summary(folder, files.read_settings(f"{folder}/meta.json"))
                if self.summary:
                    self.reading.facts.depends = (folder + _LEGACY,)

    def snapshot(self, snapshot: dict[str, Any]) -> None:
        self.envelope(snapshot)
        self.replace_all(snapshot["history"]["entries"])

    def envelope(self, state: dict[str, Any]) -> None:
        self.tokens = (state.get("session") or {}).get("tokenUsage") or self.tokens

    def replace_all(self, entries: list[dict[str, Any]]) -> None:
        self.entries = {}
        self.reading.each(entries, self.add)

    def replay(self, record: dict[str, Any]) -> None:
        if record["type"] == "projection_delta":
            self.reading.each(record["payload"]["delta"], self.apply)
        elif record["type"] == "projection_advanced":
            self.snapshot(record["payload"]["snapshot"])

    def apply(self, change: dict[str, Any]) -> None:
        operation = change["op"]
        if operation in ("append_entry", "replace_entry"):
            self.add(change["entry"], change.get("id"))
        elif operation == "remove_entry":
            self.entries.pop(change["id"], None)
        elif operation == "set_history_entries":
            self.replace_all(change["entries"])
        elif operation == "set_envelope":
            self.envelope(change["state"])
        else:
            self.reading.unknown(operation)

    def add(self, entry: dict[str, Any], replaced: str | None = None) -> None:
        draft = self.entries[replaced or entry.get("id") or f"#{len(self.entries)}"] = Draft(self.reading)
        kind, time = entry["type"], entry.get("createdAt")
        if kind == "message" and entry["role"] == USER:
            draft.say(USER, _typed(content.joined_text(entry["content"]), self.summary), time)
        elif kind == "message" and entry["role"] == ASSISTANT:
            draft.say(ASSISTANT, content.joined_text(entry["content"]), time)
        elif kind == "reasoning":
            draft.say(REASONING, entry.get("text"))
        elif kind == "effect":
            name = entry["detail"].get("toolName")
            if name and name != "shell":  # which is the person's own `!command`
                draft.tool(name.rpartition(".")[2], entry["detail"].get("input"), time)
            if (entry.get("state") or {}).get("approvalSource") == "bypass":
                self.reading.facts.auto_approve = True

    def report(self) -> None:
        for draft in self.entries.values():
            draft.publish()
        get = self.tokens.get
        self.reading.usage_with_cached_input(get("inputTokens"), get("outputTokens"), get("cachedInputTokens"))


READER = Vibe()
