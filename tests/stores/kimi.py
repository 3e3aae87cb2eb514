import shutil
from hashlib import sha256

from stores import write_json, write_lines


def folder(home, chat):
    return home / ".kimi-code/sessions" / f"wd_work_{sha256(chat.cwd.encode()).hexdigest()[:12]}" / chat.id


def prompt(text, time=None, **origin):
    message = {"role": "user", "content": [{"type": "text", "text": text}], "origin": {"kind": "user", **origin}}
    return {"type": "context.append_message", "message": message, "time": time}


def loop_event(kind, time=None, **event):
    return {"type": "context.append_loop_event", "event": {"type": kind, **event}, "time": time}


def part(text, step, time=None, kind="text"):
    return loop_event("content.part", time, stepUuid=step, part={"type": kind, kind: text})


def records(chat):
    yield {"type": "metadata", "protocol_version": "1.4", "created_at": chat.start * 1000}
    for role, text, time in chat.messages():
        if role == "user":
            yield {"type": "turn.prompt", "input": [{"type": "text", "text": text}], "time": time * 1000}
            yield prompt(text, time * 1000)
        else:
            yield part(text, f"s{time}", time * 1000)


def write(home, chat, *more, **fields):
    state = {"id": chat.id, "version": 2, "cwd": chat.cwd, "title": chat.title, "createdAt": chat.start * 1000}
    write_json(folder(home, chat) / "state.json", state | fields)
    return write_lines(folder(home, chat) / "agents/main/wire.jsonl", [*records(chat), *more])


def delete(home, chat):
    shutil.rmtree(folder(home, chat))
