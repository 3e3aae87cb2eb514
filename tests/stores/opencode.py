from stores.sqlite import database, later, put

SCHEMA = """
CREATE TABLE session (id TEXT PRIMARY KEY, parent_id TEXT, directory TEXT, title TEXT, revert TEXT, permission TEXT,
    time_created INTEGER, time_updated INTEGER, time_archived INTEGER);
CREATE TABLE message (id TEXT PRIMARY KEY, session_id TEXT, time_created INTEGER, data TEXT);
CREATE TABLE part (id TEXT PRIMARY KEY, message_id TEXT, session_id TEXT, time_created INTEGER, data TEXT);
CREATE INDEX message_session_time_created_id_idx ON message (session_id, time_created, id);
CREATE INDEX part_session_idx ON part (session_id);
"""
HEADLESS = [{"permission": name, "pattern": "*", "action": "deny"} for name in ("question", "plan_enter", "plan_exit")]


def path(home):
    return home / ".local/share/opencode/opencode.db"


def text(text, **fields):
    return {"type": "text", "text": text, **fields}


def message(role, time, *parts, **fields):
    return {"role": role, "time": {"created": int(time * 1000)}, **fields}, parts


def write(home, chat, *more, file=None, **columns):
    messages = [*(message(role, time, text(words)) for role, words, time in chat.messages()), *more]
    with database(file or path(home), SCHEMA) as db:
        updated = later(db, "session", "time_updated", chat.id, (chat.start + 60 * len(chat.turns)) * 1000)
        _remove(db, chat)
        session = {
            "directory": chat.cwd,
            "title": chat.title or "New session - 2026-09-21T14:13:20.000Z",
            "permission": HEADLESS if chat.automated else None,
            "time_created": int(chat.start * 1000),
        }
        put(db, "session", id=chat.id, time_updated=updated, **session | columns)
        for number, (data, parts) in enumerate(messages):
            id = f"msg_{chat.id}_{number:05}"
            put(db, "message", id=id, session_id=chat.id, time_created=data["time"]["created"], data=data)
            for index, part in enumerate(parts):
                put(db, "part", id=f"prt_{id}_{index:03}", message_id=id, session_id=chat.id, data=part)
    return file or path(home)


def delete(home, chat):
    with database(path(home)) as db:
        _remove(db, chat)


def _remove(db, chat):
    for table, column in ("part", "session_id"), ("message", "session_id"), ("session", "id"):
        db.execute(f"DELETE FROM {table} WHERE {column} = ?", [chat.id])
