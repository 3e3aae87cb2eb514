import fcntl
import json
import os
from base64 import b64encode

import pytest
from stores import Chat, read_all, said, write_json, write_lines, write_text
from stores.fx import folder, item, write
from stores.observed import ask, by_id, events, version

from fzf_ai.agents.fx import READER
from fzf_ai.agents.scan import Scan

CHAT = Chat(1, id="-one")
OPENING = [("user", "Why is the build slow?"), ("assistant", "The cache is cold.")]


def write_older(home, id, lines, **meta):
    write_json(home / ".fx/sessions" / id / "session.json", {"origin_workspace_root": "/origin", **meta})
    return write_lines(home / ".fx/sessions" / id / "events.jsonl", lines).parent


def turn(prompt, reply=None, **fields):
    return {"kind": "assistant", "user": {"text": prompt}, "assistant": reply, **fields}


def replacement(*turns):
    data = json.dumps({"history": turns}).encode()
    yield {"kind": "state_replacement_started"}
    for piece in data[:10], data[10:]:
        yield {"kind": "state_replacement_chunk", "payload": {"base64": b64encode(piece).decode()}}


def test_reads_a_conversation(home, monkeypatch):
    base = home / "other"
    monkeypatch.setenv("FX_HOME", str(base / ".fx"))
    write_json(folder(base, CHAT) / "blobs/ab12", {"text": "Long"})
    write(
        base,
        Chat(1, id="-one", title="Speed", automated=True),
        item(2, "user", text="A report", work_id="w1"),
        *(item(3, "user", text="Mail"), item(3, "author", by="child")),
        item(4, "steering", **{"$blob": "ab12"}),
        item(4, "tool_call", tool_name="edit_file", arguments_json='{"path": "a.py"}'),
        item(4, "tool_result", text="Output"),
        item(4, "interruption", partial_text="Half"),
        {"kind": "set", "key": "workspace", "value": "/moved"},
        {"kind": "set", "key": "prefs", "value": {"model": "opus"}},
        forked_from={"id": "zero"},
    )
    [found] = read_all("fx")
    assert events(found) == [*OPENING, ("user", "Long"), ("tool", "a.py"), ("edit", "a.py"), ("assistant", "Half")]
    facts = found.facts
    assert (facts.cwd, facts.title, facts.model, facts.parent, facts.automated) == (
        "/moved",
        "Speed",
        "opus",
        "zero",
        True,
    )
    assert (ask(found, "resume"), ask(found, "fork")) == (["fx", "resume", "--id", "-one"], None)
    assert ask(found, "files") == [str(folder(base, CHAT))]


def test_a_missing_or_misnamed_blob_costs_only_its_item(home):
    write_json(folder(home, CHAT) / "outside", {"text": "Not a blob"})
    (folder(home, CHAT) / "blobs").mkdir()
    write(home, CHAT, item(2, "user", **{"$blob": "../outside"}), item(2, "user", **{"$blob": "ab12"}))
    [found] = read_all("fx")
    assert (said(found), sum(found.problems.values())) == (OPENING, 2)


@pytest.mark.parametrize(("rewound", "kept"), [({"turn": 2, "through": 3}, "Aa"), ({"turn": 2, "from": 5}, "AaBCc")])
def test_rewinds(home, rewound, kept):
    write(home, Chat(1, [("A", "a"), ("B", "b"), ("C", "c")]), {"kind": "rewound", **rewound})
    [found] = read_all("fx")
    assert "".join(text for _, text in said(found)) == kept


def test_reads_events(home):
    spoken = {"user": {"text": "Hi"}}, {"context_checkpoint": {"text": "So far"}}, {"assistant": {"text": "Hello"}}
    own = write_older(home, "old", [{"timestamp_ms": CHAT.start * 1000, "event": event} for event in spoken])
    [before] = read_all("fx")
    write_json(own / "display.json", {"title": "Speed"})
    [found] = read_all("fx")
    assert said(found) == [("user", "Hi"), ("assistant", "Hello")]
    assert (found.facts.id, found.facts.cwd, found.facts.title) == ("old", "/origin", "Speed")
    assert found.events[0].time == CHAT.start
    assert version(found) != version(before)


def test_reads_whole_turns_and_committed_replacements(home):
    def committed(turn, total):
        payload = {"turn": turn, "total_input_tokens": total, "total_output_tokens": 5}
        return {"kind": "history_turn_committed", "payload": payload}

    steps = [{"assistant": "Looking", "tool_calls": [{"name": "terminal", "arguments_json": '{"command": "ls"}'}]}]
    invalid = {"encoding": "base64", "data": b64encode(b"Bad \xff").decode()}
    lines = [
        committed(turn("Replaced"), 10),
        *replacement({"kind": "compacted_summary", "summary": "So far"}, turn("Kept", "Yes")),
        {"kind": "state_replacement_committed"},
        committed(turn(invalid, "Done", execution={"tool_steps": steps}), 30),
        *replacement(turn("Never committed")),
    ]
    write_older(home, "old", lines, workspace_root="/work", preferences={"model": "opus"})
    [found] = read_all("fx")
    assert events(found) == [
        *[("user", "Kept"), ("assistant", "Yes"), ("user", "Bad \ufffd")],
        *[("assistant", "Looking"), ("command", "ls"), ("assistant", "Done")],
    ]
    assert (found.facts.cwd, found.facts.model, found.tokens) == ("/work", "opus", [30, 5, 0])


def test_subagents_dot_folders_and_converted_copies_are_left_out(home):
    write(home, CHAT)
    write(home, Chat(2), role="child", host="child")
    lines = [{"event": {"user": {"text": "Old"}}}]
    unconverted = write_older(home, CHAT.id, lines)
    write_older(home, "child", lines, subagent_child=True)
    write_older(home, ".trash", lines)
    [found] = by_id("fx").values()
    assert (said(found), ask(found, "files")) == (OPENING, [str(folder(home, CHAT)), str(unconverted)])


@pytest.mark.skipif(not os.path.exists("/proc/locks"), reason="only Linux names a lock's holder")
def test_only_a_held_lock_means_running(home):
    write_text(folder(home, Chat(2)) / "lock", "")
    with write_text(folder(home, CHAT) / "lock", "").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert [(open.id, open.pid) for open in READER.running(Scan(str(home / ".fx")))] == [("-one", os.getpid())]
