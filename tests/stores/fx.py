import shutil

from stores import write_lines


def folder(home, chat):
    return home / ".fx/sessions/v2" / chat.id


def item(turn, kind, **data):
    return {"kind": "item", "turn": turn, "type": kind, "data": data}


def records(chat, **header):
    host = "ask" if chat.automated else "app"
    yield {"kind": "session_created", "id": chat.id, "workspace": chat.cwd, "role": "root", "host": host} | header
    if chat.title:
        yield {"kind": "set", "key": "title", "value": chat.title}
    for number, (role, text, time) in enumerate(chat.messages()):
        yield {"ts": time * 1000, **item(number // 2 + 1, role, text=text)}


def write(home, chat, *more, **header):
    lines = enumerate([*records(chat, **header), *more], 1)
    numbered = [{"v": 1, "seq": seq, "ts": chat.start * 1000, **line, "crc": "00000000"} for seq, line in lines]
    return write_lines(folder(home, chat) / "log.jsonl", numbered)


def delete(home, chat):
    shutil.rmtree(folder(home, chat))
