import json
from uuid import uuid4

import zstandard

from stores import pi
from stores.sqlite import database, put

SCHEMA = """
CREATE TABLE session_nodes (session_key TEXT PRIMARY KEY, current_session_id TEXT, label TEXT, display_name TEXT,
    created_via TEXT, spawned_by TEXT, fork_source_session_id TEXT, archived_at INTEGER);
CREATE TABLE session_windows (session_id TEXT PRIMARY KEY, session_key TEXT, updated_at INTEGER, model TEXT);
CREATE TABLE transcript_events (session_id TEXT, seq INTEGER, event_json TEXT, event_zstd BLOB,
    PRIMARY KEY (session_id, seq));
CREATE TABLE transcript_rewrite_watermarks (session_id TEXT PRIMARY KEY, generation TEXT);
"""


def path(home):
    return home / ".openclaw/agents/main/agent/openclaw-agent.sqlite"


def write(home, chat, *more, key="", file=None, **node):
    key = key or f"agent:main:{'cron' if chat.automated else 'chat'}:{chat.id}"
    entries = [entry for entry in pi.entries(chat) if entry["type"] != "session_info"]
    events = [_stored(json.dumps(entry)) for entry in (*entries, *more)]
    with database(file or path(home), SCHEMA) as db:
        query = "SELECT event_json, event_zstd FROM transcript_events WHERE session_id = ? ORDER BY seq"
        before = db.execute(query, [chat.id]).fetchall()
        if not before or before != events[: len(before)]:
            put(db, "transcript_rewrite_watermarks", session_id=chat.id, generation=uuid4().hex)
            db.execute("DELETE FROM transcript_events WHERE session_id = ?", [chat.id])
        for seq, (plain, packed) in enumerate(events):
            put(db, "transcript_events", session_id=chat.id, seq=seq, event_json=plain, event_zstd=packed)
        updated = int(chat.start + 60 * len(chat.turns)) * 1000
        put(db, "session_windows", session_id=chat.id, session_key=key, updated_at=updated)
        put(db, "session_nodes", session_key=key, current_session_id=chat.id, label=chat.title or None, **node)
    return file or path(home)


def delete(home, chat):
    with database(path(home)) as db:
        db.execute("DELETE FROM session_nodes WHERE current_session_id = ?", [chat.id])
        for table in "session_windows", "transcript_events", "transcript_rewrite_watermarks":
            db.execute(f"DELETE FROM {table} WHERE session_id = ?", [chat.id])


def _stored(event):
    return (event, None) if len(event) < 1024 else (None, zstandard.compress(event.encode()))
