import re

from stores import iso, write_lines


def path(home, chat):
    return home / ".qwen/projects" / re.sub(r"[^A-Za-z0-9]", "-", chat.cwd) / f"chats/{chat.id}.jsonl"


def record(chat, kind, parts=None, time=None, **fields):
    line = {"uuid": f"{kind}-{time}", "parentUuid": None, "sessionId": chat.id, "timestamp": iso(time or chat.start)}
    line |= {"type": kind, "cwd": chat.cwd, "gitBranch": "main"}
    if parts:
        line["message"] = {"role": "model" if kind == "assistant" else "user", "parts": parts}
    return line | fields


def records(chat):
    if chat.title:
        yield record(chat, "system", subtype="custom_title", systemPayload={"customTitle": chat.title})
    parent = None
    for number, (role, text, time) in enumerate(chat.messages()):
        model = {"model": "qwen3-coder"} if role == "assistant" else {}
        yield record(chat, role, [{"text": text}], time, uuid=f"m{number}", parentUuid=parent, **model)
        parent = f"m{number}"


def write(home, chat, *more):
    return write_lines(path(home, chat), [*records(chat), *more])


def delete(home, chat):
    path(home, chat).unlink()
