import shutil

from stores import iso, write_json


def folder(home, chat):
    return home / ".cline/data/sessions" / chat.id


def write_manifest(home, chat, **fields):
    manifest = {
        "session_id": chat.id,
        "source": "cli",
        "pid": 4242,
        "started_at": iso(chat.start),
        "status": "completed",
        "interactive": not chat.automated,
        "model": "claude-sonnet-5",
        "cwd": chat.cwd,
        "metadata": {"title": chat.title} if chat.title else {},
    }
    return write_json(folder(home, chat) / f"{chat.id}.json", manifest | fields)


def messages(chat):
    for role, text, time in chat.messages():
        wrapped = f'<user_input mode="act">{text}</user_input>' if role == "user" else text
        yield {"role": role, "content": [{"type": "text", "text": wrapped}], "ts": int(time * 1000)}


def write(home, chat, *more, **fields):
    write_manifest(home, chat)
    document = {"agent": "lead", "sessionId": chat.id, "messages": [*messages(chat), *more], **fields}
    return write_json(folder(home, chat) / f"{chat.id}.messages.json", document)


def delete(home, chat):
    shutil.rmtree(folder(home, chat))
