"""fx: a folder per conversation, whose log holds items (now), events (before) or whole turns (at first)."""

from __future__ import annotations

import os

from fzf_ai.agents import files
from fzf_ai.agents.reader import Facts, Reader, Running, Source
from fzf_ai.agents.reading import ASSISTANT, USER, Reading
from fzf_ai.agents.shared.draft import Draft
from fzf_ai.agents.shared.side_files import lock_holders
from fzf_ai.errors import UserError, describe
from fzf_ai.memo import file_stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from fzf_ai.agents.reader import Time
    from fzf_ai.agents.scan import Scan

_SPOKEN = ("user", "steering", "assistant", "interruption", "interrupted", "tool_call", "author")


class Fx(Reader):
    program = "fx"
    works_elsewhere = True

    def discover(self, scan: Scan) -> Iterator[Source]:
        converted = set()
        for id, folder in _folders(scan, "sessions/v2"):
            if source := scan.file(folder + "/log.jsonl"):
                converted.add(id)
                yield source
        for id, folder in _folders(scan, "sessions"):
            if id not in converted and (source := scan.file(folder + "/events.jsonl")):
                source.context = file_stamp(folder + "/session.json"), file_stamp(folder + "/display.json")
                yield source

    def read(self, reading: Reading) -> None:
        log = _Log(reading)
        reading.facts.id = os.path.basename(log.folder)
        if reading.source.path.endswith("/log.jsonl"):
            reading.json_lines(log.handle)
        else:
            log.read_metadata()
            if not reading.facts.excluded:
                reading.json_lines(log.handle_older)
        log.draft.publish()

    def resume(self, source: Source, facts: Facts) -> list[str]:
        return [self.program, "resume", "--id", facts.id]  # an id can start with a dash

    def files(self, source: Source, facts: Facts) -> list[str]:
        folder = os.path.dirname(source.path)
        if not source.path.endswith("/log.jsonl"):
            return [folder]
        unconverted = os.path.join(folder.rpartition("/v2/")[0], os.path.basename(folder))
        return [folder, unconverted] if os.path.exists(unconverted + "/events.jsonl") else [folder]

    def running(self, scan: Scan) -> Iterator[Running]:
        places = ("sessions/v2", "/lock"), ("sessions", "/session.lock")
        return lock_holders((id, folder + lock) for parent, lock in places for id, folder in _folders(scan, parent))


def _folders(scan: Scan, parent: str) -> Iterator[tuple[str, str]]:
    for folder in scan.folders(scan.path(parent)):
        if (id := os.path.basename(folder)) != "v2" and not id.startswith("."):
            yield id, folder


def _text(value: Any) -> Any:
    """What is not valid UTF-8 is stored in base64."""
    from binascii import a2b_base64

    return a2b_base64(value["data"]).decode(errors="replace") if isinstance(value, dict) else value


class _Log:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.facts = reading.facts
        self.folder = os.path.dirname(reading.source.path)
        self.draft = Draft(reading)  # its position is the turn and the line's number
        self.last_prompt: object = None
        self.replacement: list[bytes] = []

    def handle(self, line: dict[str, Any]) -> bool:
        kind = line["kind"]
        if kind == "item":
            if line["type"] in _SPOKEN:
                self.draft.position = line.get("turn") or 0, line["seq"]
                self.item(line["type"], self.inflated(line["data"]), line.get("ts"))
        elif kind == "set":
            self.setting(line["key"], line["value"])
        elif kind == "rewound":
            first, last, start = line["turn"], line.get("through") or line["turn"], line.get("from")
            self.draft.withdraw(lambda at: at[0] == first and at[1] >= start if start else first <= at[0] <= last)
        elif kind == "session_created":
            self.reading.place(line.get("workspace"))
            self.facts.created = line.get("ts")
            self.facts.automated = line.get("host") in ("ask", "sdk")
            self.facts.excluded = "subagent" if line.get("role") == "child" else ""
            self.facts.parent = (line.get("forked_from") or {}).get("id") or ""
        return bool(self.facts.excluded)

    def setting(self, key: str, value: Any) -> None:
        if key == "title":
            self.facts.title = str.strip(value or "")
        elif key == "workspace":
            self.facts.cwd = str.strip(value)
            self.reading.place(value)
        elif key == "prefs":
            self.facts.model = value.get("model") or self.facts.model

    def inflated(self, data: dict[str, Any]) -> Any:
        if "$blob" not in data:
            return data
        name = bytes.fromhex(data["$blob"]).hex()  # nothing else may become part of a path
        try:
            return files.read_json(f"{self.folder}/blobs/{name}")
        except (OSError, UserError) as error:
            self.reading.problem(describe(error))
            return {}

    def item(self, kind: str, data: dict[str, Any], time: Time) -> None:
        if kind in ("user", "steering"):
            self.last_prompt = self.draft.position
            if not data.get("work_id"):
                self.draft.say(USER, _text(data.get("text")), time)
        elif kind == "assistant":
            self.draft.say(ASSISTANT, _text(data.get("text")), time)
        elif kind in ("interruption", "interrupted"):
            self.draft.say(ASSISTANT, _text(data.get("partial_text")), time)
        elif kind == "tool_call":
            self.draft.tool(data.get("tool_name") or data.get("name") or "tool", data.get("arguments_json"), time)
        elif kind == "author" and data.get("by") in ("child", "parent"):
            self.draft.withdraw(lambda position: position == self.last_prompt)

    def read_metadata(self) -> None:
        facts, get = self.facts, files.read_settings(self.folder + "/session.json").get
        facts.title = get("title") or files.read_settings(self.folder + "/display.json").get("title") or ""
        facts.model = (get("preferences") or {}).get("model") or get("model") or ""
        facts.created, facts.updated = get("created_at_ms"), get("updated_at_ms")
        facts.excluded = "subagent" if get("subagent_child") else ""
        self.reading.place(get("workspace_root"))
        self.reading.place(get("origin_workspace_root"))

    def handle_older(self, line: dict[str, Any]) -> None:
        from binascii import a2b_base64

        kind, time = line.get("kind"), line.get("timestamp_ms")
        self.draft.position += 1
        if "event" in line:
            for kind, data in line["event"].items():
                self.item(kind, data, time)
        elif kind == "history_turn_committed":
            self.turn(line["payload"]["turn"], time)
            self.totals(line["payload"])
        elif kind == "state_replacement_started":
            self.replacement = []
        elif kind == "state_replacement_chunk":
            self.replacement.append(a2b_base64(line["payload"]["base64"]))
        elif kind == "state_replacement_committed":
            state = files.loads(b"".join(self.replacement))
            history = state["history"]
            self.draft.withdraw(lambda position: True)
            self.reading.each(history, self.turn)
            self.totals(state)

    def turn(self, turn: dict[str, Any], time: Time = None) -> None:
        if turn["kind"] == "compacted_summary":
            return
        self.item("user", turn["user"], time)
        for step in (turn.get("execution") or {}).get("tool_steps") or ():
            self.draft.say(ASSISTANT, _text(step.get("assistant")), time)
            for call in step.get("tool_calls") or ():
                self.item("tool_call", call, time)
        self.draft.say(ASSISTANT, _text(turn.get("assistant")), time)

    def totals(self, record: dict[str, Any]) -> None:
        if "total_input_tokens" in record:
            self.reading.tokens = [int(record["total_input_tokens"]), int(record["total_output_tokens"]), 0]


READER = Fx()
