import re
from hashlib import md5

import pytest
from stores import Chat, read_all, said, write_json, write_lines, write_text
from stores.cursor import folder, message, write, write_database
from stores.observed import ask, by_id, events, version

from fzf_ai.agents.cursor import READER

CHAT = Chat(1, id="one")
OPENING = [("user", "Why is the build slow?"), ("assistant", "The cache is cold.")]


def transcripts(home, cwd=CHAT.cwd):
    return home / ".cursor/projects" / re.sub(r"[\W_]", "-", cwd[1:]) / "agent-transcripts"


def write_transcript(path, *messages):
    return write_lines(path, [{"role": one["role"], "message": {"content": one["content"]}} for one in messages])


def test_reads_a_chat(home):
    write(home, Chat(1, id="one", title="Speed"))
    [found] = read_all("cursor")
    facts = found.facts
    assert said(found) == OPENING
    assert (facts.id, facts.cwd, facts.title, facts.model) == ("one", "/work/shop", "Speed", "gpt-6")
    assert facts.updated == (CHAT.start + 30) * 1000
    assert (ask(found, "resume"), ask(found, "caveat")) == (["cursor-agent", "--resume", "one"], "")
    assert (ask(found, "fork"), ask(found, "resume_in", "/other")) == (None, None)
    assert ask(found, "files") == [str(folder(home, CHAT))]
    assert READER.start("Go") == ["cursor-agent", "Go"]


def test_blobs_are_read_from_the_root_with_compacted_ones_first(home):
    def make_root(blob):
        blob(message("user", "A stale version"))
        first, yes = blob(message("user", "First")), blob(message("user", "Yes"))
        reply = [
            {"type": "reasoning", "text": "Hmm"},
            {"type": "text", "text": "[REDACTED]"},
            {"type": "tool-call", "toolName": "Shell", "args": {"command": "ls"}},
        ]
        injected = [("system", "Rules"), ("user", "<user_info>Linux</user_info>"), ("tool", "Output")]
        injected.append(("user", "[Previous conversation summary]: so far"))
        noise = [blob({"role": role, "content": text}) for role, text in injected]
        nested = blob({1: blob({"role": "assistant", "content": reply})})
        return {1: [*noise, first, yes, nested, yes, bytes(32)], 9: "file:///a%20b", 13: blob({1: first})}

    write_database(folder(home, CHAT), make_root, blobEncryptionKey="secret")
    [found] = read_all("cursor")
    assert events(found) == [
        ("user", "First"),
        ("user", "Yes"),
        ("reasoning", "Hmm"),
        ("command", "ls"),
        ("user", "Yes"),
    ]
    assert (found.facts.cwd, found.facts.title, found.problems) == ("/a b", "", {})
    assert "secret" not in repr([vars(found.facts), found.state, found.source.context])


def test_turns_stand_in_for_missing_messages(home):
    write_database(folder(home, CHAT), lambda blob: {8: blob({1: {1: blob({1: "Hi"}), 2: blob({1: {1: "Hello"}})}})})
    [found] = read_all("cursor")
    assert said(found) == [("user", "Hi"), ("assistant", "Hello")]
    assert (found.facts.cwd, found.facts.cwd_digest) == ("", "md5:" + md5(b"/work/shop").hexdigest())


@pytest.mark.parametrize(
    ("variable", "root"),
    [("", ".cursor"), ("", ".config/cursor"), ("CURSOR_CONFIG_DIR", "x"), ("XDG_CONFIG_HOME", "x/cursor")],
)
def test_a_transcript_gives_the_text_of_a_chat_under_any_root(home, monkeypatch, variable, root):
    if variable:
        monkeypatch.setenv(variable, str(home / "x"))
    write(home, CHAT, root)
    transcript = write_transcript(transcripts(home) / "one/one.jsonl", message("user", "Transcribed"))
    found, *_ = listed = read_all("cursor")
    assert {one.source.path.lower() for one in listed} == {str(folder(home, CHAT, root) / "store.db").lower()}
    assert (said(found), found.facts.model) == ([("user", "Transcribed")], "gpt-6")
    assert ask(found, "files") == [str(folder(home, CHAT, root)), str(transcript.parent)]
    transcript.write_text("")
    emptied = read_all("cursor")[0]
    assert said(emptied) == OPENING
    assert version(emptied) != version(found)


def test_older_transcripts_without_a_chat(home):
    write_transcript(transcripts(home) / "flat.jsonl", message("user", "Flat"))
    plain = "user:\n<user_query>\nHi\n</user_query>\n\nassistant:\n[Thinking] hm\n[Tool call] ls\n  path: .\nHello\n"
    write_text(transcripts(home) / "plain.txt", plain)
    found = by_id("cursor")
    assert said(found["flat"]) == [("user", "Flat")]
    assert said(found["plain"]) == [("user", "Hi"), ("assistant", "Hello")]
    assert ask(found["flat"], "files") == [str(transcripts(home) / "flat.jsonl")]
    assert "editor" in ask(found["flat"], "caveat")


@pytest.mark.parametrize("name", ["my-app/v1.2", "my/app_v1/2"])
def test_the_hash_decides_between_directories_with_one_slug(home, name):
    for candidate in "my-app/v1.2", "my/app_v1/2":
        (home / candidate).mkdir(parents=True)
    chat = Chat(1, id="one", cwd=str(home / name))
    folder(home, chat).mkdir(parents=True)
    write_transcript(transcripts(home, chat.cwd) / "one/one.jsonl", message("user", "Hi"))
    assert by_id("cursor")["one"].facts.cwd == chat.cwd


def test_subagents_and_unused_chats_are_left_out(home):
    for id in "one", "child", "unused":
        write(home, Chat(1, id=id))
    write_json(folder(home, Chat(1, id="unused")) / "meta.json", {"hasConversation": False})
    write_transcript(transcripts(home) / "one/subagents/child.jsonl", message("user", "Explore"))
    assert list(by_id("cursor")) == ["one"]


def test_a_new_database_is_no_fault(home):
    write_text(folder(home, CHAT) / "store.db", "")
    [found] = read_all("cursor")
    assert (found.events, found.problems) == ([], {})
