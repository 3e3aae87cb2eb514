from stores import iso, json_line, write_lines


def path(home, chat, rollout=""):
    time = iso(chat.start)[:19]
    name = f"rollout-{time.replace(':', '-')}-{chat.id}{rollout and '_' + rollout}.jsonl"
    return home / ".codex/sessions" / time[:10].replace("-", "/") / name


def record(time, kind, /, **payload):
    return {"timestamp": iso(time), "type": kind, "payload": payload}


def records(chat, **header):
    source = "exec" if chat.automated else "cli"
    header = {"id": chat.id, "cwd": chat.cwd, "source": source, "git": {"branch": "main"}} | header
    yield record(chat.start, "session_meta", **header)
    yield record(chat.start, "turn_context", cwd=chat.cwd, approval_policy="on-request", model="gpt-6")
    for role, text, time in chat.messages():
        yield record(time, "response_item", type="message", role=role, content=[{"type": "input_text", "text": text}])
        yield record(time, "event_msg", type="user_message" if role == "user" else "agent_message", message=text)


def write(home, chat, *more, **header):
    written = write_lines(path(home, chat), [*records(chat, **header), *more])
    if chat.title:
        with (home / ".codex/session_index.jsonl").open("a") as index:
            index.write(json_line({"id": chat.id, "thread_name": chat.title}))
    return written


def delete(home, chat):
    path(home, chat).unlink()
