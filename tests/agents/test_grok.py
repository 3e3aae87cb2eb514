import pytest
from stores import Chat, read_all, said, write_json, write_lines, write_text
from stores.grok import chunk, folder, update, write
from stores.observed import ask, by_id, events, version

from fzf_ai.agents.grok import READER
from fzf_ai.agents.scan import Scan

CHAT = Chat(1, id="one")
OPENING = [("user", "Why is the build slow?"), ("assistant", "The cache is cold.")]


def test_reads_a_conversation(home, monkeypatch):
    monkeypatch.setenv("GROK_HOME", str(home / "other/.grok"))
    write(
        home / "other",
        Chat(1, id="one", title="Speed", automated=True),
        chunk("agent_thought", "Hmm"),
        chunk("agent_message", "Before"),
        update("tool_call_update", content="Output"),
        chunk("agent_message", "After")["params"],
        update("tool_call", title="run_terminal_command", rawInput={"command": "make"}),
        update("tool_call", title="Edit a.py", kind="edit", locations=[{"path": "a.py"}]),
        update("tool_call", title="Change", rawInput={"file_path": "b.py"}, _meta={"x.ai/tool": {"name": "write"}}),
        update("turn_completed", usage={"inputTokens": 110, "outputTokens": 5, "cachedReadTokens": 100}),
        parent_session_id="zero",
        source_workspace_dir="/work/home",
    )
    [found] = read_all("grok")
    assert events(found) == [
        *OPENING,
        *[("reasoning", "Hmm"), ("assistant", "Before"), ("assistant", "After"), ("command", "make")],
        *[("tool", "a.py"), ("edit", "a.py"), ("tool", "b.py"), ("edit", "b.py")],
    ]
    facts = found.facts
    assert (facts.title, facts.model, facts.branch, facts.parent) == ("Speed", "grok-5", "main", "zero")
    assert (facts.directories, facts.automated, found.tokens) == (("/work/shop", "/work/home"), True, [10, 5, 100])
    assert ask(found, "fork") == ["grok", "--resume", "one", "--fork-session"]
    assert ask(found, "files") == [str(folder(home / "other", CHAT))]
    assert READER.start("Go") == ["grok", "Go"]


def test_only_what_the_user_typed_is_a_prompt(home):
    write(
        home,
        CHAT,
        *(chunk("user_message", text, promptIndex=1) for text in ("<user_query>In pie", "ces</user_query> Rules")),
        chunk("user_message", "The whole skill", own={"displayText": "/review"}, promptIndex=2),
        chunk("user_message", "Wake up", hideFromScrollback=True, promptIndex=3),
        chunk("user_message", "/model", hostTurn=True),
        chunk("user_message", "ls", own={"bash_command": "ls"}),
    )
    assert said(by_id("grok")["one"]) == [*OPENING, ("user", "In pieces"), ("user", "/review")]


@pytest.mark.parametrize(("target", "kept"), [(0, ""), (1, "Aa+"), (2, "Aa+Cc"), (3, "Aa+Cc"), (-1, "Aa+Cc")])
def test_rewinds_count_surviving_turns(home, target, kept):
    write(
        home,
        Chat(1, [("A", "a")], id="one"),
        chunk("user_message", "Echo", hostTurn=True),
        chunk("user_message", "+"),
        chunk("user_message", "B", promptIndex=1),
        update("rewind_marker", target_prompt_index=1),
        *(chunk("user_message", "C", promptIndex=1), chunk("agent_message", "c")),
        update("rewind_marker", target_prompt_index=target),
    )
    assert "".join(text for _, text in said(by_id("grok")["one"])) == kept


def test_the_chat_history_stands_in_for_a_missing_log(home):
    write(home, CHAT).unlink()
    lines = [
        {"type": "system", "content": "Rules"},
        {"type": "user", "content": "Linux", "synthetic_reason": "environment_context"},
        {"type": "user", "content": [{"type": "text", "text": "<user_query>Hi</user_query>"}]},
        {"role": "assistant", "content": "Hello", "tool_calls": [{"name": "run", "arguments": '{"command": "ls"}'}]},
    ]
    write_lines(folder(home, CHAT) / "chat_history.jsonl", lines)
    assert events(by_id("grok")["one"]) == [("user", "Hi"), ("assistant", "Hello"), ("command", "ls")]


def test_hides_what_grok_hides(home):
    write(home, Chat(1, id="child"), session_kind="subagent_fork")
    write(home, Chat(1, id="hidden"), hidden=True)
    write(home, Chat(1, id="shown"), session_kind="subagent", hidden=False)
    write(home, Chat(1, id="fork"), session_kind="fork")
    write(home, Chat(1, id="foreign")).with_name("summary.json").unlink()
    assert set(by_id("grok")) == {"shown", "fork"}


def test_the_folder_names_the_directory_if_the_summary_is_broken(home):
    write(home, CHAT)
    [before] = read_all("grok")
    write_text(folder(home, CHAT) / "summary.json", "{")
    [after] = read_all("grok")
    assert (after.facts.id, after.facts.cwd) == ("one", "/work/shop")
    assert version(after) != version(before)
    write_text(folder(home, CHAT).with_name(".cwd"), "/very/long\n")
    assert by_id("grok")["one"].facts.cwd == "/very/long"


def test_running(home):
    scan = Scan(str(home / ".grok"))
    assert list(READER.running(scan)) == []
    write_json(home / ".grok/active_sessions.json", [{"session_id": "one", "pid": 42}, {"pid": None}])
    assert [(open.id, open.pid) for open in READER.running(scan)] == [("one", 42)]
