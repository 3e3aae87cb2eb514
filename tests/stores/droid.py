from stores import iso, write_json, write_lines


def path(home, chat):
    return home / ".factory/sessions" / chat.cwd.replace("/", "-")[:200] / f"{chat.id}.jsonl"


def message(role, content, time, **fields):
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    body = {"role": role, "content": blocks, **fields}
    return {"type": "message", "id": f"m{time}", "timestamp": iso(time), "message": body}


def write(home, chat, *more, settings=(), **fields):
    header = {"type": "session_start", "id": chat.id, "title": chat.title or "New Session", "cwd": chat.cwd} | fields
    tags = [{"name": "exec"}] if chat.automated else []
    write_json(path(home, chat).with_suffix(".settings.json"), {"tags": tags} | dict(settings))
    return write_lines(path(home, chat), [header, *(message(*said) for said in chat.messages()), *more])


def delete(home, chat):
    path(home, chat).unlink()
    path(home, chat).with_suffix(".settings.json").unlink()
