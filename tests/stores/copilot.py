import shutil

import yaml

from stores import iso, write_lines, write_text


def folder(home, chat):
    return home / ".copilot/session-state" / chat.id


def event(kind, time=1_790_000_900, /, **data):
    return {"type": kind, "data": data, "timestamp": iso(time)}


def events(chat):
    start = {"sessionId": chat.id, "startTime": iso(chat.start), "context": {"cwd": chat.cwd, "branch": "main"}}
    if chat.automated:
        start["detachedFromSpawningParentSessionId"] = "spawner"
    yield event("session.start", chat.start, selectedModel="gpt-5", **start)
    yield from (event(f"{role}.message", time, content=text) for role, text, time in chat.messages())


def write(home, chat, *more):
    workspace = folder(home, chat) / "workspace.yaml"
    text = yaml.safe_dump({"id": chat.id, "cwd": chat.cwd} | ({"name": chat.title} if chat.title else {}))
    if not workspace.exists() or workspace.read_text() != text:
        write_text(workspace, text)
    return write_lines(folder(home, chat) / "events.jsonl", [*events(chat), *more])


def delete(home, chat):
    shutil.rmtree(folder(home, chat))
