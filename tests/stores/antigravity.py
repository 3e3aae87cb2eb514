from urllib.parse import quote

from stores.protobuf import encode
from stores.sqlite import database, put

ROOT = ".gemini/antigravity-cli"
SCHEMA = """
CREATE TABLE steps (idx INTEGER PRIMARY KEY, step_type INTEGER, status INTEGER, step_payload BLOB);
CREATE TABLE trajectory_metadata_blob (id TEXT PRIMARY KEY, data BLOB);
CREATE TABLE gen_metadata (idx INTEGER PRIMARY KEY, data BLOB);
"""
SUMMARIES = """
CREATE TABLE conversation_summaries (conversation_id TEXT PRIMARY KEY, title, workspace_uris, parent_conversation_id)
"""


def path(home, chat):
    return home / ROOT / "conversations" / f"{chat.id}.db"


def step(role, text, time):
    body = {1: 14, 19: {2: text}} if role == "user" else {1: 15, 20: {1: text}}
    return {4: 3, 5: {1: {1: int(time)}}, **body}


def summarise(home, chat, **columns):
    with database(home / ROOT / "conversation_summaries.db", SUMMARIES) as connection:
        put(connection, "conversation_summaries", conversation_id=chat.id, **columns)


def write(home, chat, *more):
    with database(path(home, chat), SCHEMA) as connection:
        connection.execute("DELETE FROM steps")
        for index, fields in enumerate([*(step(*message) for message in chat.messages()), *more]):
            put(connection, "steps", idx=index, step_type=fields[1], status=3, step_payload=encode(fields))
        workspace = {1: {1: "file://" + quote(chat.cwd)}} if chat.cwd else {}
        put(connection, "trajectory_metadata_blob", id="main", data=encode({**workspace, 2: {1: int(chat.start)}}))
        put(connection, "gen_metadata", idx=0, data=encode({1: {19: "gemini-4", 21: "Gemini 4"}}))
    if chat.title:
        summarise(home, chat, title=chat.title)
    return path(home, chat)


def delete(home, chat):
    for file in path(home, chat).parent.glob(f"{chat.id}.db*"):
        file.unlink()
