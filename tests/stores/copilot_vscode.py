from hashlib import sha256
from pathlib import Path

from stores import write_json, write_lines


def workspace(home, chat):
    return home / ".config/Code/User/workspaceStorage" / sha256(chat.cwd.encode()).hexdigest()[:32]


def path(home, chat):
    return workspace(home, chat) / f"chatSessions/{chat.id}.jsonl"


def state(chat, **fields):
    title = {"customTitle": chat.title} if chat.title else {}
    return {"sessionId": chat.id, "creationDate": int(chat.start * 1000), "requests": [], **title, **fields}


def requests(chat):
    for turn, (prompt, reply) in enumerate(chat.turns):
        time = int(chat.start + 60 * turn) * 1000
        yield {
            "timestamp": time,
            "modelId": "copilot/gpt-5",
            "message": {"text": prompt},
            "response": [{"value": reply}],
        }


def write(home, chat, *more):
    window = workspace(home, chat) / "workspace.json"
    if not window.exists():
        write_json(window, {"folder": Path(chat.cwd).as_uri()})
    turns = [{"kind": 2, "k": ["requests"], "v": [request]} for request in requests(chat)]
    return write_lines(path(home, chat), [{"kind": 0, "v": state(chat)}, *turns, *more])


def delete(home, chat):
    path(home, chat).unlink()
