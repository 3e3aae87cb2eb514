import json
import shutil
from hashlib import md5, sha256
from urllib.parse import quote

from stores import write_json
from stores.protobuf import encode
from stores.sqlite import database, put

SCHEMA = "CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT); CREATE TABLE blobs (id TEXT PRIMARY KEY, data BLOB)"


def folder(home, chat, root=".cursor"):
    return home / root / "chats" / md5(chat.cwd.encode()).hexdigest() / chat.id


def message(role, text):
    text = f"<user_query>\n{text}\n</user_query>" if role == "user" else text
    return {"role": role, "content": [{"type": "text", "text": text}]}


def write_database(chat_folder, make_root, **meta):
    """`make_root` gets a function that stores a message or protobuf fields and gives the reference."""
    with database(chat_folder / "store.db", SCHEMA) as connection:

        def blob(value):
            data = json.dumps(value).encode() if "role" in value else encode(value)
            put(connection, "blobs", id=sha256(data).hexdigest(), data=data)
            return sha256(data).digest()

        meta = {"name": "New Agent", "latestRootBlobId": blob(make_root(blob)).hex(), **meta}
        put(connection, "meta", key="0", value=json.dumps(meta).encode().hex())


def write(home, chat, root=".cursor"):
    def make_root(blob):
        return {1: [blob(message(role, text)) for role, text, _ in chat.messages()], 9: "file://" + quote(chat.cwd)}

    own = folder(home, chat, root)
    write_database(own, make_root, agentId=chat.id, lastUsedModel="gpt-6")
    updated = max((time for *_, time in chat.messages()), default=chat.start)
    meta = {"createdAtMs": chat.start * 1000, "updatedAtMs": updated * 1000, "hasConversation": bool(chat.turns)}
    write_json(own / "meta.json", {**meta, "title": chat.title, "cwd": chat.cwd})
    return own / "store.db"


def delete(home, chat):
    shutil.rmtree(folder(home, chat))
