import re

from stores import iso, write_lines


def path(home, chat):
    folder = "--" + re.sub(r"[/\\:]", "-", chat.cwd[1:])[:200] + "--"
    return home / ".pi/agent/sessions" / folder / f"{re.sub('[:.]', '-', iso(chat.start))}_{chat.id}.jsonl"


def message(role, content, time, **fields):
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    return {"type": "message", "timestamp": iso(time), "message": {"role": role, "content": blocks, **fields}}


def entries(chat, **header):
    yield {"type": "session", "version": 3, "id": chat.id, "timestamp": iso(chat.start), "cwd": chat.cwd} | header
    if chat.title:
        yield {"type": "session_info", "name": chat.title}
    yield from (message(*said) for said in chat.messages())


def write(home, chat, *more, file=None, **header):
    return write_lines(file or path(home, chat), [*entries(chat, **header), *more])


def delete(home, chat):
    path(home, chat).unlink()
