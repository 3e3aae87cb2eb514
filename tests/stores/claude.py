import re

from stores import iso, write_lines


def path(home, chat):
    return home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", chat.cwd)[:200] / f"{chat.id}.jsonl"


def record(chat, role, content, time=None, **fields):
    message = {"role": role, "content": content}
    if role == "assistant":
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        message = {"id": f"msg_{time}", "model": "claude-opus-5", "role": role, "content": blocks}
    return {
        "parentUuid": None,
        "isSidechain": False,
        "type": role,
        "message": message,
        "timestamp": iso(time or chat.start),
        "entrypoint": "sdk-cli" if chat.automated else "cli",
        "cwd": chat.cwd,
        "sessionId": chat.id,
        "gitBranch": "main",
        **fields,
    }


def records(chat):
    if chat.title:
        yield {"type": "custom-title", "customTitle": chat.title, "sessionId": chat.id}
    yield from (record(chat, *message) for message in chat.messages())


def write(home, chat, *more):
    return write_lines(path(home, chat), [*records(chat), *more])


def delete(home, chat):
    path(home, chat).unlink()
