import json
import shutil

from stores import iso, write_json, write_lines


def folder(home, chat):
    return home / ".vibe/logs/session/unified" / chat.id


def meta(chat, **fields):
    return {
        "session_id": chat.id,
        "start_time": iso(chat.start),
        "environment": {"working_directory": chat.cwd},
        "title": chat.title or None,
        "title_source": "manual" if chat.title else "auto",
        "config": {"active_model": "devstral"},
        **fields,
    }


def message(id, role, text, time=1_790_000_900):
    content = [{"type": "text", "text": text}]
    return {"id": id, "type": "message", "role": role, "content": content, "createdAt": int(time * 1000)}


def write(home, chat, *more, journal=(), runtime=None, chunked=True):
    """Publishes the next generation."""
    session = folder(home, chat)
    number = int(json.loads((session / "CURRENT").read_text())["generation"]) + 1 if session.exists() else 1
    name = f"{number:016}"
    entries = [*(message(f"m{index}", *said) for index, said in enumerate(chat.messages())), *more]
    chunks = {f"{name}a": entries[:1], f"{name}b": entries[1:]} if chunked else {}
    for chunk, part in chunks.items():
        write_json(session / f"chunks/{chunk}.json", part)
    manifest = {
        "projection_state": {"chunks": list(chunks) or None},
        "recovery_journal_segment": {"path": f"journal/{name}.jsonl"},
    }
    usage = {"inputTokens": 900, "outputTokens": 40, "cachedInputTokens": 200}
    snapshot = {"history": {"entries": [] if chunked else entries}, "session": {"tokenUsage": usage}}
    generation = session / "generations" / name
    write_json(generation / "manifest.json", manifest)
    write_json(generation / "projection-state.json", {"snapshot": snapshot})
    write_json(generation / "runtime-state.json", runtime or {"identity": {"kind": "root"}})
    write_lines(session / f"journal/{name}.jsonl", journal)
    write_json(session / "meta.json", meta(chat))
    return write_json(session / "CURRENT", {"generation": name})


def delete(home, chat):
    shutil.rmtree(folder(home, chat))
