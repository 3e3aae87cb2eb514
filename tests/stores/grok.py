import shutil
from urllib.parse import quote

from stores import iso, write_json, write_lines


def folder(home, chat):
    return home / ".grok/sessions" / quote(chat.cwd, safe="")[:255] / chat.id


def update(kind, time=None, /, **fields):
    return {"timestamp": time, "method": "session/update", "params": {"update": {"sessionUpdate": kind, **fields}}}


def chunk(speaker, text, time=None, own=None, **meta):
    return update(f"{speaker}_chunk", time, content={"type": "text", "text": text, "_meta": own}, _meta=meta)


def records(chat):
    for number, (role, text, time) in enumerate(chat.messages()):
        if role == "user":
            yield chunk("user_message", text, time, promptIndex=number // 2)
        else:
            yield chunk("agent_message", text[:3], time)
            yield chunk("agent_message", text[3:], time)
            yield update("turn_completed", time)


def write(home, chat, *more, **fields):
    summary = {
        "info": {"id": chat.id, "cwd": chat.cwd},
        "created_at": iso(chat.start),
        "current_model_id": "grok-5",
        "head_branch": "main",
        "generated_title": chat.title,
    }
    write_json(folder(home, chat) / "summary.json", summary | fields)
    write_json(folder(home, chat) / "prompt_context.json", {"is_non_interactive": chat.automated})
    return write_lines(folder(home, chat) / "updates.jsonl", [*records(chat), *more])


def delete(home, chat):
    shutil.rmtree(folder(home, chat))
