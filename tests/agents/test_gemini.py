import pytest
from stores import Chat, gemini, read_all, said, write_json, write_lines, write_text
from stores.gemini import message
from stores.observed import ask, by_id, events, version

from fzf_ai.agents.gemini import READER
from fzf_ai.agents.scan import Scan

CHAT = Chat(1, [("first", "one"), ("second", "two")])
TURNS = [("user", "first"), ("assistant", "one"), ("user", "second"), ("assistant", "two")]
COMPRESSED = [
    message("s", "user", [{"text": "<state_snapshot>digest</state_snapshot>"}]),
    message("a", "gemini", [{"text": "Got it. Thanks for the additional context!"}]),
    message("r2", "user", [{"text": "second"}]),
    message("r3", "gemini", [{"text": "two"}]),
]


def read(home, *more):
    gemini.write(home, CHAT, *more)
    return by_id("gemini")[CHAT.id]


def write_legacy(home, folder):
    document = gemini.header(CHAT, messages=list(gemini.messages(CHAT)))
    return write_json(home / f".gemini/tmp/{folder}/chats/session-2026-01-01T00-00-{CHAT.id[:8]}.json", document)


def test_facts_and_commands(home):
    found = read(home, {"$set": {"summary": "Old"}}, {"$set": {"summary": "Slow build"}})
    assert said(found) == TURNS
    assert (found.facts.cwd, found.facts.title, found.facts.model) == ("/work/shop", "Slow build", "gemini-3-pro")
    assert ask(found, "resume") == ["gemini", "--resume", CHAT.id]
    assert ask(found, "fork") == ["gemini", "--session-file", str(gemini.path(home, CHAT))]
    assert ask(found, "resume_in", "/elsewhere") is None
    assert READER.start("Go on") == ["gemini", "-i", "Go on"]


def test_a_reply_written_again_counts_once(home):
    tokens = {"input": 900, "output": 40, "cached": 200, "thoughts": 5}
    reply = message("x", "gemini", "Looking.", tokens=tokens, thoughts=[{"subject": "Plan", "description": "Look"}])
    calls = [{"name": "run_shell_command", "args": {"command": "ls"}}, {"name": "replace", "args": {"file_path": "a"}}]
    parts = [{"text": "Plan", "thought": True}, {"text": "Looked."}]
    found = read(home, reply, reply | {"toolCalls": calls}, {"$patch": {"updates": [{"id": "x", "content": parts}]}})
    assert events(found)[4:] == [
        *[("reasoning", "Plan\nLook"), ("assistant", "Looked.")],
        *[("command", "ls"), ("tool", "a"), ("edit", "a")],
    ]
    assert found.tokens == [700, 45, 200]


def test_only_what_was_typed_is_a_prompt(home):
    found = read(
        home,
        message("1", "user", "<session_context>tree</session_context>"),
        message("2", "user", [{"functionResponse": {"response": {"output": "noise"}}}]),
        message("3", "user", "I ran the following shell command:\nls"),
        message("4", "user", "/model pro"),
        message("5", "info", "Request cancelled."),
        message("6", "user", [{"text": "see @a"}, {"text": "\n--- Content from referenced files ---"}, {"text": "x"}]),
        message("7", "user", "A long template", displayContent=[{"text": "/review auth"}]),
        message("8", "user", [{"text": "/usr/bin/cc fails"}, {"text": "<hook_context>x</hook_context>"}]),
    )
    assert said(found)[4:] == [("user", "see @a"), ("user", "/review auth"), ("user", "/usr/bin/cc fails")]


@pytest.mark.parametrize(
    "compression",
    [[*COMPRESSED, {"$patch": {"removeIds": ["m0", "m1", "m2", "m3"]}}], [{"$set": {"messages": COMPRESSED}}]],
)
def test_compression_neither_loses_nor_repeats_turns(home, compression):
    assert said(read(home, *compression, message("n", "user", "first"))) == [*TURNS, ("user", "first")]


@pytest.mark.parametrize(("target", "kept"), [("m2", 2), ("unknown", 0)])
def test_rewind(home, target, kept):
    assert said(read(home, {"$rewindTo": target}, message("n", "user", "anew"))) == [*TURNS[:kept], ("user", "anew")]


def test_reordering_and_a_bad_record(home):
    found = read(home, message("bad", "user", 7), {"$patch": {"orderIds": ["m2", "m3", "gone", "m0", "m1"]}})
    assert said(found) == TURNS[2:] + TURNS[:2]
    assert sum(found.problems.values()) == 1


def test_the_directory_of_a_hashed_folder(home):
    write_legacy(home, gemini.digest(CHAT.cwd))
    unresolved = by_id("gemini")[CHAT.id]
    assert said(unresolved) == TURNS
    assert (unresolved.facts.cwd, unresolved.facts.cwd_digest) == ("", f"sha256:{gemini.digest(CHAT.cwd)}")
    write_json(home / ".gemini/projects.json", {"projects": {CHAT.cwd: "shop"}})
    resolved = by_id("gemini")[CHAT.id]
    assert (resolved.facts.cwd, resolved.facts.cwd_digest) == (CHAT.cwd, "")
    assert version(resolved) != version(unresolved)


def test_the_directory_of_a_registered_folder(home):
    write_legacy(home, "shop")
    write_json(home / ".gemini/projects.json", {"projects": {"/work/moved": "shop"}})
    assert by_id("gemini")[CHAT.id].facts.cwd == "/work/moved"


def test_copies_are_ranked_and_all_belong_to_the_conversation(home):
    main = gemini.write(home, CHAT)
    legacy = write_legacy(home, gemini.digest(CHAT.cwd))
    stub = write_lines(main.with_name(f"session-later-{CHAT.id[:8]}.jsonl"), [gemini.header(CHAT)])
    subagent = write_lines(main.parent / CHAT.id / "session-child.jsonl", [gemini.header(Chat(2), kind="subagent")])
    ranked = sorted(read_all("gemini"), key=lambda found: -found.facts.priority)
    assert [found.source.path for found in ranked] == [str(main), str(legacy), str(stub)]
    write_lines(main.with_name(f"session-other-{CHAT.id[:8]}.jsonl"), [{"sessionId": CHAT.id[:8] + "-other"}])
    assert sorted(ask(ranked[0], "files")) == sorted(map(str, [main, legacy, stub, subagent.parent]))


def test_a_subagent_is_excluded(home):
    write_lines(gemini.path(home, CHAT), [gemini.header(CHAT, kind="subagent"), *gemini.messages(CHAT)])
    assert [found.facts.excluded for found in read_all("gemini")] == ["subagent"]


def test_other_locations(home, monkeypatch):
    monkeypatch.setenv("GEMINI_CLI_HOME", str(home / "other"))
    gemini.write(home / "other", Chat(1))
    gemini.write(home / ".cache", Chat(2))
    gemini.write(home, Chat(3))
    assert set(by_id("gemini")) == {Chat(1).id, Chat(2).id}


@pytest.mark.parametrize(
    ("setting", "days"), [("{}", 30), ('{"maxAge": "2w"}', 14), ('{"maxAge": ""}', 30), ('{"enabled": false}', None)]
)
def test_retention(home, setting, days):
    write_text(home / "settings.json", f'{{"general": {{"sessionRetention": {setting}}}}}')
    assert READER.retention_days(Scan(str(home))) == (days and (days, "general.sessionRetention"))
