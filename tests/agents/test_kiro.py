import pytest
from stores import Chat, iso, read_all, said, write_json, write_lines, write_text
from stores.kiro import path, record, write
from stores.observed import ask, by_id, events, version
from stores.sqlite import database, put

from fzf_ai.agents.kiro import READER
from fzf_ai.agents.scan import Scan

CHAT = Chat(1, id="one")
OPENING = [("user", "Why is the build slow?"), ("assistant", "The cache is cold.")]
SCHEMA = """
CREATE TABLE conversations (key TEXT PRIMARY KEY, value TEXT);
CREATE TABLE conversations_v2 (key, conversation_id, value, created_at, updated_at, PRIMARY KEY (key, conversation_id));
"""


def use(name, **arguments):
    return {"kind": "toolUse", "data": {"name": name, "input": arguments}}


def v1(id, prompt):
    calls = [{"name": "fs_write", "args": {"command": "create", "path": "a.py"}}]
    history = [
        {
            "user": {"content": {"Prompt": {"prompt": prompt}}, "additional_context": "Rules"},
            "assistant": {"ToolUse": {"content": "Writing", "tool_uses": calls}},
        },
        {"user": {"content": {"ToolUseResults": {}}}, "assistant": {"Response": {"content": "Done"}}},
        {"user": {"content": {"CancelledToolUses": {"prompt": "Stop"}}}, "assistant": {"Response": {"content": ""}}},
    ]
    return {"conversation_id": id, "history": history, "model_info": {"model_id": "sonnet"}}


def test_reads_v2(home):
    tools = use("shell", command="make"), use("write", command="create", path="a.py"), use("todo", command="add")
    write(
        home,
        Chat(1, id="one", title="Speed"),
        record("AssistantMessage", {"kind": "thinking", "data": {"text": "Hmm"}}, "", *tools),
        record("ToolResults", "Output"),
        {"version": "v1", "kind": "Clear"},
        record("Compaction", "Summary"),
        record("AssistantMessage", "In pie", message_id="last"),
        record("AssistantMessage", "ces", message_id="last"),
    )
    [found] = read_all("kiro")
    assert events(found) == [
        *OPENING,
        *[("reasoning", "Hmm"), ("command", "make"), ("tool", "a.py"), ("edit", "a.py"), ("tool", "")],
        ("assistant", "In pieces"),
    ]
    facts = found.facts
    assert (facts.id, facts.cwd, facts.title, facts.model, facts.excluded) == ("one", "/work/shop", "Speed", "auto", "")
    assert (found.problems, found.unknown_types) == ({}, {})
    assert ask(found, "resume") == ask(found, "resume_in", "/other") == ["kiro-cli", "chat", "--resume-id", "one"]
    assert ask(found, "files") == [str(path(home, CHAT)), str(path(home, CHAT).with_suffix(".json"))]
    assert READER.start("Go") == ["kiro-cli", "chat", "Go"]


def test_v2_metadata_may_be_empty(home, monkeypatch):
    write(home / "other", CHAT)
    monkeypatch.setenv("KIRO_HOME", str(home / "other/.kiro"))
    [before] = read_all("kiro")
    path(home / "other", CHAT).with_suffix(".json").write_text("")
    [after] = read_all("kiro")
    assert said(after) == OPENING
    assert version(after) != version(before)


def test_a_child_is_a_subagent_unless_it_gives_another_reason(home):
    write(home, Chat(1, id="child"), parent_session_id="one")
    write(home, Chat(1, id="fork"), parent_session_id="one", session_created_reason="rewind")
    write_lines(home / ".kiro/sessions/_global/sess_child/messages.jsonl", [{"role": "user", "content": "Explore"}])
    write_json(home / ".kiro/sessions/_global/sess_child/session.json", {"parentSessionId": "sess_one"})
    assert {id: found.facts.parent for id, found in by_id("kiro").items()} == {"fork": "one"}


def test_reads_v3(home):
    own = home / ".kiro/sessions/0123456789abcdef/cli_one_x1"
    write_json(own / "session.json", {"title": "Speed", "workspacePaths": ["/a", "/b"], "modelId": "opus"})
    payloads = [
        {"type": "session_start", "content": "Rules"},
        {"type": "user", "content": "Hi"},
        {"type": "assistant", "content": "Hmm", "operationType": "Reasoning"},
        {"type": "assistant", "content": "So far", "operationType": "Summary"},
        {"type": "tool_call", "toolName": "execute_bash", "args": {"command": "ls"}},
        {"type": "assistant", "content": "Hello", "operationType": "Say"},
    ]
    lines = [{"timestamp": iso(CHAT.start), "payload": payload} for payload in payloads]
    write_lines(own / "messages.jsonl", [*lines, {"role": "user", "content": "Flat"}])
    [found] = read_all("kiro")
    assert events(found) == [
        ("user", "Hi"),
        ("reasoning", "Hmm"),
        ("command", "ls"),
        ("assistant", "Hello"),
        ("user", "Flat"),
    ]
    assert (found.facts.cwd, found.facts.title, found.facts.model, found.facts.parent) == ("/a", "Speed", "opus", "one")
    assert ask(found, "resume") == ["kiro-cli", "--v3", "--resume-id", "cli_one_x1"]
    assert (ask(found, "resume_in", "/other"), ask(found, "files")) == (None, [str(own)])


@pytest.mark.parametrize("root", [".local/share/kiro-cli", "Library/Application Support/kiro-cli"])
def test_reads_v1(home, root):
    file = home / root / "data.sqlite3"
    with database(file, SCHEMA) as connection:
        for cwd, time in ("/new", 2), ("/old", 1):
            put(connection, "conversations_v2", key=cwd, conversation_id="one", value=v1("one", cwd), updated_at=time)
        put(connection, "conversations", key="/oldest", value=v1("zero", "Aa"))
    found = by_id("kiro")
    assert events(found["one"]) == [
        *[("user", "/new"), ("assistant", "Writing"), ("tool", "a.py"), ("edit", "a.py")],
        *[("assistant", "Done"), ("user", "Stop")],
    ]
    assert (found["one"].facts.cwd, found["one"].facts.model, found["zero"].facts.cwd) == ("/new", "sonnet", "/oldest")
    assert (ask(found["one"], "resume"), ask(found["one"], "files")) == (["kiro-cli", "chat", "--resume-id", "one"], [])
    assert ask(found["zero"], "resume") == ["kiro-cli", "chat", "--resume"]
    assert ask(found["zero"], "resume_in", "/other") is None
    with database(file) as connection:
        put(connection, "conversations", key="/oldest", value=v1("zero", "Bb"))
    assert [id for id, again in by_id("kiro").items() if version(again) != version(found[id])] == ["zero"]


def test_running(home):
    write_json(path(home, CHAT).with_suffix(".lock"), {"pid": 42})
    write_text(path(home, Chat(2)).with_suffix(".lock"), "")
    assert [(open.id, open.pid) for open in READER.running(Scan(str(home / ".kiro")))] == [("one", 42)]
