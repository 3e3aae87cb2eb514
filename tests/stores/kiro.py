from stores import iso, write_json, write_lines


def path(home, chat):
    return home / ".kiro/sessions/cli" / f"{chat.id}.jsonl"


def record(kind, *blocks, **data):
    content = [{"kind": "text", "data": block} if isinstance(block, str) else block for block in blocks]
    return {"version": "v1", "kind": kind, "data": {"content": content, **data}}


def records(chat):
    for role, text, time in chat.messages():
        if role == "user":
            yield record("Prompt", text, message_id=f"m{time}", meta={"timestamp": time})
        else:
            yield record("AssistantMessage", text, message_id=f"m{time}")


def write(home, chat, *more, **fields):
    meta = {
        "session_id": chat.id,
        "cwd": chat.cwd,
        "created_at": iso(chat.start),
        "updated_at": iso(chat.start + 60 * len(chat.turns)),
        "title": chat.title or None,
        "session_created_reason": "subagent",
        "session_state": {"rts_model_state": {"model_info": {"model_id": "auto"}}},
    }
    write_json(path(home, chat).with_suffix(".json"), meta | fields)
    return write_lines(path(home, chat), [*records(chat), *more])


def delete(home, chat):
    path(home, chat).unlink()
    path(home, chat).with_suffix(".json").unlink()
