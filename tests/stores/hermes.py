from stores.sqlite import database, put

SCHEMA = """
CREATE TABLE sessions (id TEXT PRIMARY KEY, source TEXT, model TEXT, model_config TEXT, parent_session_id TEXT,
    started_at REAL, end_reason TEXT, input_tokens INTEGER, output_tokens INTEGER, cache_read_tokens INTEGER,
    cache_write_tokens INTEGER, estimated_cost_usd REAL, cwd TEXT, git_branch TEXT, title TEXT, archived INTEGER);
CREATE TABLE messages (id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT, role TEXT, content TEXT, tool_calls TEXT,
    timestamp REAL, reasoning TEXT, codex_message_items TEXT, active INTEGER DEFAULT 1, compacted INTEGER DEFAULT 0);
CREATE INDEX idx_messages_session ON messages (session_id, timestamp);
"""


def path(home):
    return home / ".hermes/state.db"


def message(role, content, time=0, **columns):
    return {"role": role, "content": content, "timestamp": time, **columns}


def write(home, chat, *more, file=None, **columns):
    session = {"source": "tool" if chat.automated else "cli", "cwd": chat.cwd, "title": chat.title or None}
    with database(file or path(home), SCHEMA) as db:
        put(db, "sessions", id=chat.id, started_at=chat.start, **session | columns)
        db.execute("DELETE FROM messages WHERE session_id = ?", [chat.id])
        for row in (*(message(*said) for said in chat.messages()), *more):
            put(db, "messages", session_id=chat.id, **row)
    return file or path(home)


def delete(home, chat):
    with database(path(home)) as db:
        db.execute("DELETE FROM messages WHERE session_id = ?", [chat.id])
        db.execute("DELETE FROM sessions WHERE id = ?", [chat.id])
