import fcntl
import json
import os

import pytest
from stores import Chat, iso, read_all, said, write_json, write_lines, write_text
from stores.antigravity import ROOT, path, step, summarise, write
from stores.observed import ask, by_id, events, version
from stores.protobuf import encode
from stores.sqlite import database, put

from fzf_ai.agents.antigravity import READER
from fzf_ai.agents.scan import Scan

CHAT = Chat(1, id="one", cwd="/work/my shop")
OPENING = [("user", "Why is the build slow?"), ("assistant", "The cache is cold.")]


def mirror(home, id, *lines, name="transcript.jsonl"):
    records = [{"source": "MODEL", "type": kind, "created_at": iso(CHAT.start), **rest} for kind, rest in lines]
    return write_lines(home / ROOT / "brain" / id / ".system_generated/logs" / name, records)


def request(text):
    return "USER_INPUT", {"content": f"<USER_REQUEST>\n{text}\n</USER_REQUEST>"}


def test_reads_the_database(home):
    calls = [
        {2: "run_command", 3: json.dumps({"CommandLine": "make"})},
        {2: "replace_file_content", 3: json.dumps({"TargetFile": "/a.py"})},
    ]
    write(
        home,
        CHAT,
        {1: 23, 30: {4: "Slow build"}},
        {1: 90, 19: {2: "A reminder"}},
        {1: 14, 19: {3: [{1: "Fix"}, {1: "it"}]}},
        {1: 15, 5: {9: {2: 10, 3: 5, 5: 100}}, 20: {3: "Hmm", 7: calls, 8: "On it"}},
        {1: 23, 30: {4: "A later checkpoint"}},
    )
    mirror(home, "one", request("Only a copy"))
    write_text(path(home, CHAT).with_suffix(".pb"), "encrypted")
    [found] = read_all("antigravity")
    assert events(found) == [
        *OPENING,
        *[("user", "Fix\nit"), ("reasoning", "Hmm"), ("assistant", "On it")],
        *[("command", "make"), ("tool", "/a.py"), ("edit", "/a.py")],
    ]
    facts = found.facts
    assert (facts.id, facts.cwd, facts.title, facts.model) == ("one", "/work/my shop", "Slow build", "Gemini 4")
    assert (found.tokens, found.events[1].time, found.problems) == ([10, 5, 100], CHAT.start + 30, {})
    assert ask(found, "resume") == ["agy", "--conversation", "one"]
    assert READER.start("Go") == ["agy", "-i", "Go"]
    own = {os.path.relpath(file, home / ROOT) for file in ask(found, "files") if not file.endswith(("-wal", "-shm"))}
    assert own == {"conversations/one.db", "conversations/one.pb", "brain/one"}


def test_sees_steps_that_are_only_in_the_write_ahead_log(home):
    write(home, CHAT)
    [before] = read_all("antigravity")
    with database(path(home, CHAT)) as connection:
        put(connection, "steps", idx=9, step_type=14, step_payload=encode(step("user", "More", CHAT.start)))
        connection.commit()
        [after] = read_all("antigravity")
    assert said(after) == [*OPENING, ("user", "More")]
    assert version(after) != version(before)


def test_reads_the_short_mirror(home):
    change = "`Model Selection` from None to Gemini 3.5 Flash (Low). No need to comment."
    prompt = f"<USER_SETTINGS_CHANGE>{change}</USER_SETTINGS_CHANGE>Hi<ADDITIONAL_METADATA>noon</ADDITIONAL_METADATA>"
    calls = [
        {"name": "write_to_file", "args": {"TargetFile": '"/a.py"'}},
        {"name": "x", "args": {"CommandLine": '"cu'}},
    ]
    mirror(
        home,
        "one",
        ("USER_INPUT", {"content": prompt}),
        ("PLANNER_RESPONSE", {"tool_calls": calls}),
        ("RUN_COMMAND", {"content": "Output"}),
        ("PLANNER_RESPONSE", {"content": "Done"}),
    )
    [found] = read_all("antigravity")
    assert events(found) == [
        ("user", "Hi"),
        ("tool", "/a.py"),
        ("edit", "/a.py"),
        ("command", "cu"),
        ("assistant", "Done"),
    ]
    assert (found.facts.id, found.facts.model) == ("one", "Gemini 3.5 Flash (Low)")
    assert ask(found, "files") == [str(home / ROOT / "brain/one")]


def test_the_full_mirror_stands_in_for_a_damaged_database(home):
    write_text(path(home, CHAT), "not a database" * 100)
    mirror(home, "one", request("Cut"))
    mirror(home, "one", request("Whole"), name="transcript_full.jsonl")
    [found] = read_all("antigravity")
    assert (said(found), found.problems) == ([("user", "Whole")], {"file is not a database": 1})


def test_an_encrypted_conversation_has_its_prompts_from_the_history(home):
    write_text(path(home, CHAT).with_suffix(".pb"), "encrypted")
    rows = [
        {"display": "Hi", "timestamp": CHAT.start * 1000, "workspace": "/work", "conversationId": "one"},
        {"display": "/model", "type": "slash_command", "conversationId": "one"},
        {"display": "Of no one"},
    ]
    history = write_lines(home / ROOT / "history.jsonl", rows)
    [found] = read_all("antigravity")
    assert (said(found), found.facts.cwd) == ([("user", "Hi")], "/work")
    assert "encrypted" in ask(found, "caveat")
    for id, is_same in ("two", True), ("one", False):
        write_lines(history, [*rows, {"display": "More", "conversationId": id}])
        assert (version(by_id("antigravity")["one"]) == version(found)) is is_same


def test_side_indexes_give_the_title_and_a_missing_directory(home):
    write(home, Chat(1, id="one", cwd=""), {1: 23, 30: {4: "Generated"}})
    write_json(home / ROOT / "cache/last_conversations.json", {"/latest": "one", "/other": "gone"})
    [before] = read_all("antigravity")
    summarise(home, CHAT, title="Named", workspace_uris=["file:///summarised"])
    [after] = read_all("antigravity")
    assert (before.facts.cwd, after.facts.cwd, after.facts.title) == ("/latest", "/summarised", "Named")
    assert version(after) != version(before)


def test_subagents_are_known_from_the_summaries_or_their_parent(home):
    for id in "one", "summarised", "invoked":
        write(home, Chat(1, id=id))
    summarise(home, Chat(1, id="summarised"), parent_conversation_id="one")
    mirror(home, "one", ("INVOKE_SUBAGENT", {"content": 'Created:\n{"conversationId": "invoked"}'}))
    assert list(by_id("antigravity")) == ["one"]


@pytest.mark.skipif(not os.path.exists("/proc/locks"), reason="only Linux names a lock's holder")
def test_only_a_held_lock_means_running(home):
    write_text(home / ROOT / "presence/closed.lock", "")
    with write_text(home / ROOT / "presence/one.lock", "").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert [(open.id, open.pid) for open in READER.running(Scan(str(home / ROOT)))] == [("one", os.getpid())]
