"""Stores that the race's corpus lacks. Each writer puts one conversation into a home, or replaces it."""

from stores import Chat, claude, gemini, iso, opencode, write_json, write_lines

from bench.make_corpus import Writer

SUBAGENTS_EACH = 3


def invent(writer: Writer, number: int, cwd: str, turns: int = 0) -> Chat:
    topic = writer.rng.randrange(10**6)
    said = [(writer.prose(2, topic), writer.prose(7, topic)) for _ in range(turns or writer.size(4, 1.1, 400))]
    return Chat(number, said, cwd, start=1_750_000_000 + 3600 * number, id=writer.uuid())


def write_opencode(writer: Writer, home, chat: Chat) -> None:
    def tool_call(time):
        state = {"input": {"filePath": "src/app.py"}, "output": writer.output(writer.size(1200, 1.4, 400_000))}
        return opencode.message("assistant", time, {"type": "tool", "tool": "read", "state": state})

    opencode.write(home, chat, *(tool_call(time + 1) for _, _, time in chat.messages()))


def write_gemini(writer: Writer, home, chat: Chat) -> None:
    """The format that is one JSON document, written anew after every message."""
    messages = list(gemini.messages(chat))
    for reply in messages[1::2]:
        reply["toolCalls"] = [{"name": "read_file", "resultDisplay": writer.output(writer.size(2400, 1.4, 400_000))}]
    document = gemini.header(chat, lastUpdated=iso(chat.start + 60 * len(chat.turns)), messages=messages)
    write_json(gemini.path(home, chat).with_suffix(".json"), document)


def write_claude_with_subagents(writer: Writer, home, chat: Chat) -> None:
    folder = claude.write(home, chat).with_suffix("") / "subagents"
    for number in range(0 if folder.exists() else SUBAGENTS_EACH):
        records = claude.records(invent(writer, chat.number, chat.cwd))
        sidechain = {"isSidechain": True, "sessionId": chat.id}
        write_lines(folder / f"agent-{number}.jsonl", (record | sidechain for record in records))


WRITERS = {"opencode": write_opencode, "gemini": write_gemini, "claude, 3/4 subagents": write_claude_with_subagents}
