from hashlib import sha256

from stores import iso, write_lines, write_text


def digest(cwd):
    return sha256(cwd.encode()).hexdigest()


def project(home, chat):
    return home / ".gemini/tmp" / f"project-{digest(chat.cwd)[:6]}"


def path(home, chat):
    return project(home, chat) / f"chats/session-2026-09-21T14-{chat.number:02}-{chat.id[:8]}.jsonl"


def header(chat, **fields):
    return {"sessionId": chat.id, "projectHash": digest(chat.cwd), "startTime": iso(chat.start), **fields}


def message(id, kind, content, **fields):
    return {"id": id, "type": kind, "content": content, **fields}


def messages(chat):
    for number, (role, text, time) in enumerate(chat.messages()):
        if role == "user":
            yield message(f"m{number}", "user", [{"text": text}], timestamp=iso(time))
        else:
            yield message(f"m{number}", "gemini", text, timestamp=iso(time), model="gemini-3-pro")


def write(home, chat, *more):
    marker = project(home, chat) / ".project_root"
    if not marker.exists():
        write_text(marker, chat.cwd)
    title = [{"$set": {"summary": chat.title}}] if chat.title else []
    return write_lines(path(home, chat), [header(chat, kind="main"), *title, *messages(chat), *more])


def delete(home, chat):
    path(home, chat).unlink()
