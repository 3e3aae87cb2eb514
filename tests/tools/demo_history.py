"""Writes the conversations of demo_history.toml into a home, each in its agent's own format."""

import json
import os
import time
import tomllib
from pathlib import Path
from random import Random
from uuid import UUID

from stores import Chat, claude, codex, copilot, droid, gemini, iso, opencode, pi, write_json, write_text

SECONDS = {"m": 60, "h": 3600, "d": 86_400}
STEP_SECONDS = 40


class Step:
    def __init__(self, kind, text, time):
        self.kind, self.text, self.time = kind, text, time
        self.role = "user" if kind == "user" else "assistant"
        self.is_tool = kind in ("run", "read", "edit")
        self.tool = {"run": "bash"}.get(kind, kind)
        self.arguments = {"command" if kind == "run" else "file_path": text}

    def blocks(self, tool_type="tool_use", arguments_key="input"):
        if self.is_tool:
            return [{"type": tool_type, "name": self.tool.title(), arguments_key: self.arguments}]
        kind = "thinking" if self.kind == "think" else "text"
        return [{"type": kind, kind: self.text}]


def write_claude(home, chat, steps, branch, parent):
    records = [claude.record(chat, step.role, step.blocks(), step.time, gitBranch=branch) for step in steps]
    for record in records:
        if record["type"] == "assistant":
            record["message"]["usage"] = {"input_tokens": 900, "output_tokens": 350, "cache_read_input_tokens": 21_000}
    if parent:
        records[0]["forkedFrom"] = {"sessionId": parent.id}
    return claude.write(home, chat, *records)


def write_codex(home, chat, steps, branch, _):
    def record(step):
        if step.is_tool:
            call = {"type": "function_call", "name": step.tool, "arguments": json.dumps(step.arguments)}
            return codex.record(step.time, "response_item", **call)
        kind = "user_message" if step.kind == "user" else "agent_message"
        return codex.record(step.time, "event_msg", type=kind, message=step.text)

    return codex.write(home, chat, *map(record, steps), git={"branch": branch})


def write_copilot(home, chat, steps, *_):
    def event(step):
        if step.is_tool:
            request = {"name": step.tool, "arguments": step.arguments}
            return copilot.event("assistant.message", step.time, content="", toolRequests=[request])
        return copilot.event(f"{step.role}.message", step.time, content=step.text)

    return copilot.write(home, chat, *map(event, steps))


def write_droid(home, chat, steps, *_):
    messages = [droid.message(step.role, step.blocks(), step.time) for step in steps]
    return droid.write(home, chat, *messages, settings={"model": "claude-opus-5"})


def write_gemini(home, chat, steps, *_):
    def message(step):
        fields = {"timestamp": iso(step.time)} | ({} if step.kind == "user" else {"model": "gemini-3-pro"})
        if step.is_tool:
            fields["toolCalls"] = [{"name": step.tool, "args": step.arguments}]
        kind = "user" if step.kind == "user" else "gemini"
        return gemini.message(f"m{step.time}", kind, "" if step.is_tool else step.text, **fields)

    return gemini.write(home, chat, *map(message, steps))


def write_opencode(home, chat, steps, *_):
    def message(step):
        call = {"type": "tool", "tool": step.tool, "state": {"status": "completed", "input": step.arguments}}
        return opencode.message(
            step.role, step.time, call if step.is_tool else opencode.text(step.text), modelID="gpt-6"
        )

    return opencode.write(home, chat, *map(message, steps))


def write_pi(home, chat, steps, *_):
    messages = [pi.message(step.role, step.blocks("toolCall", "arguments"), step.time, model="gpt-6") for step in steps]
    return pi.write(home, chat, *messages)


WRITERS = {
    "claude": write_claude,
    "codex": write_codex,
    "copilot": write_copilot,
    "droid": write_droid,
    "gemini": write_gemini,
    "opencode": write_opencode,
    "pi": write_pi,
}


def make_project(folder):
    """An empty repository, made without git."""
    for name in "objects", "refs":
        (folder / ".git" / name).mkdir(parents=True, exist_ok=True)
    write_text(folder / ".git/HEAD", "ref: refs/heads/main\n")
    return str(folder)


def write(home):
    entries = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))["conversation"]
    write_json(home / ".claude/settings.json", {"cleanupPeriodDays": 3650})
    write_json(home / ".gemini/settings.json", {"general": {"sessionRetention": {"enabled": False}}})
    random, previous, script = Random(1), None, []
    for number, entry in enumerate(entries):
        parent = previous if "shared" in entry else None
        script = script[: entry.get("shared", 0)] + entry["steps"]
        end = time.time() - int(entry["age"][:-1]) * SECONDS[entry["age"][-1]]
        start = end - STEP_SECONDS * len(script)
        previous = chat = Chat(
            number,
            turns=[],
            cwd=make_project(home / "code" / entry["project"]),
            title=parent.title if parent else entry.get("title", ""),
            start=start,
            automated=entry.get("automated", False),
            id=str(UUID(int=random.getrandbits(128), version=4)),
        )
        steps = [Step(kind, text, start + STEP_SECONDS * at) for at, (kind, text) in enumerate(script)]
        path = WRITERS[entry["agent"]](home, chat, steps, entry.get("branch", "main"), parent)
        os.utime(path, (end, end))
