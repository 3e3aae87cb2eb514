from stores import iso
from stores.sqlite import database, put

SCHEMA = """
CREATE TABLE sessions (id TEXT PRIMARY KEY, name TEXT, description TEXT, session_type TEXT, working_dir TEXT,
    created_at TIMESTAMP, updated_at TIMESTAMP, accumulated_input_tokens INTEGER, accumulated_output_tokens INTEGER,
    schedule_id TEXT, model_config_json TEXT, goose_mode TEXT, archived_at TIMESTAMP, parent_session_id TEXT);
CREATE TABLE messages (id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT, role TEXT, content_json TEXT,
    created_timestamp INTEGER, metadata_json TEXT);
CREATE INDEX idx_messages_session ON messages (session_id);
"""


def path(home):
    return home / ".local/share/goose/sessions/sessions.db"


def message(role, content, time, **metadata):
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    return {"role": role, "content_json": blocks, "created_timestamp": int(time), "metadata_json": metadata or None}


def write(home, chat, *more, file=None, **columns):
    created, updated = (iso(time)[:19].replace("T", " ") for time in (chat.start, chat.start + 60 * len(chat.turns)))
    session = {"name": chat.title, "session_type": "scheduled" if chat.automated else "user", "working_dir": chat.cwd}
    with database(file or path(home), SCHEMA) as db:
        put(db, "sessions", id=chat.id, **session | {"created_at": created, "updated_at": updated} | columns)
        db.execute("DELETE FROM messages WHERE session_id = ?", [chat.id])
        for row in (*(message(*said) for said in chat.messages()), *more):
            put(db, "messages", session_id=chat.id, **row)
    return file or path(home)


def delete(home, chat):
    with database(path(home)) as db:
        db.execute("DELETE FROM messages WHERE session_id = ?", [chat.id])
        db.execute("DELETE FROM sessions WHERE id = ?", [chat.id])
