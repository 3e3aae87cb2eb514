import json
from pathlib import Path

from stores import iso, write_json
from stores.sqlite import database, later, put

SCHEMA = """
CREATE TABLE sessions (id TEXT PRIMARY KEY, parent_session_id TEXT, title TEXT, message_count INTEGER, cost REAL,
    updated_at INTEGER, created_at INTEGER, summary_message_id TEXT);
CREATE TABLE messages (id TEXT PRIMARY KEY, session_id TEXT, role TEXT, parts TEXT, model TEXT, created_at INTEGER,
    updated_at INTEGER, is_summary_message INTEGER DEFAULT 0);
CREATE TABLE files (session_id TEXT, path TEXT, content TEXT, created_at INTEGER);
CREATE INDEX idx_messages_session_id ON messages (session_id);
"""


def path(home, chat):
    """A project outside `home` gets a data folder inside it, as with --data-dir."""
    project = Path(chat.cwd)
    folder = project if project.is_relative_to(home) else home / "crush-data" / chat.cwd.replace("/", "-")[:200]
    return folder / ".crush/crush.db"


def listing(home):
    return home / ".local/share/crush/projects.json"


def part(kind, **data):
    return {"type": kind, "data": data}


def message(role, time, *parts, **columns):
    return {"role": role, "parts": list(parts), "created_at": int(time), "updated_at": int(time), **columns}


def write(home, chat, *more, **columns):
    projects = json.loads(listing(home).read_bytes())["projects"] if listing(home).exists() else []
    entry = {"path": chat.cwd, "data_dir": str(path(home, chat).parent), "last_accessed": iso(chat.start)}
    write_json(listing(home), {"projects": [entry, *(other for other in projects if other["path"] != chat.cwd)]})
    rows = [*(message(role, time, part("text", text=text)) for role, text, time in chat.messages()), *more]
    title = chat.title or "Untitled Session"
    if chat.automated:
        title = f"Non-interactive: {chat.title or chat.turns[0][0]}"
    with database(path(home, chat), SCHEMA) as db:
        updated = later(db, "sessions", "updated_at", chat.id, chat.start + 60 * len(chat.turns))
        session = {"title": title, "message_count": len(rows), "created_at": int(chat.start), "updated_at": updated}
        put(db, "sessions", id=chat.id, **session | columns)
        db.execute("DELETE FROM messages WHERE session_id = ?", [chat.id])
        for number, row in enumerate(rows):
            put(db, "messages", **{"id": f"{chat.id}-{number}", "session_id": chat.id} | row)
    return path(home, chat)


def delete(home, chat):
    with database(path(home, chat)) as db:
        db.execute("DELETE FROM messages WHERE session_id = ?", [chat.id])
        db.execute("DELETE FROM sessions WHERE id = ?", [chat.id])
