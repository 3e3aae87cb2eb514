import pytest
from stores import Chat, copilot, read_all, said, write_json, write_lines, write_text
from stores.copilot import event
from stores.observed import ask, by_id, events, version

from fzf_ai.agents.copilot import READER
from fzf_ai.agents.scan import Scan

CHAT = Chat(1, [("first", "one")], title='Fix: "it" isn\'t done')
TURNS = [("user", "first"), ("assistant", "one")]
USAGE = {"inputTokens": 900, "outputTokens": 40, "cacheReadTokens": 200}
RECORD = event("session.usage_record", usage=USAGE)
SHUTDOWN = event("session.shutdown", modelMetrics={"a": {"usage": USAGE}, "b": {"usage": USAGE}})


def read(home, *more):
    copilot.write(home, CHAT, *more)
    return by_id("copilot")[CHAT.id]


def test_facts_and_commands(home):
    moved = event("session.context_changed", cwd="/work/api", branch="fix")
    found = read(home, moved, event("session.permissions_changed", allowAllPermissions=True))
    facts = found.facts
    assert said(found) == TURNS
    assert (facts.title, facts.model, facts.branch, facts.auto_approve) == (CHAT.title, "gpt-5", "fix", True)
    assert (facts.cwd, facts.directories, facts.automated) == ("/work/shop", ("/work/shop", "/work/api"), False)
    assert ask(found, "resume") == ["copilot", "--resume", CHAT.id]
    assert ask(found, "fork") is None
    assert READER.start("Go on") == ["copilot", "-i", "Go on"]


def test_it_resumes_elsewhere_only_when_its_directory_is_gone(home):
    here, gone = Chat(1, cwd=str(home)), Chat(2, cwd=str(home / "gone"))
    copilot.write(home, here)
    copilot.write(home, gone)
    commands = {id: ask(found, "resume_in", "/elsewhere") for id, found in by_id("copilot").items()}
    assert commands == {here.id: None, gone.id: ["copilot", "--resume", gone.id]}


@pytest.mark.parametrize(("text", "title", "problems"), [("name: no", "no", 0), ("name: 'open", "", 1), ("", "", 1)])
def test_the_workspace_file_changes_alone(home, text, title, problems):
    before = read(home)
    write_text(copilot.folder(home, CHAT) / "workspace.yaml", text)
    found = by_id("copilot")[CHAT.id]
    assert version(found) != version(before)
    assert (found.facts.title, found.facts.cwd, len(found.problems)) == (title, CHAT.cwd, problems)


def test_subagents_and_injected_prompts_are_left_out(home):
    found = read(
        home,
        event("user.message", content="task") | {"agentId": "child"},
        event("assistant.message", content="result", parentToolCallId="call"),
        event("user.message", content="body", source="skill-review"),
        event("user.message", content="go on", isAutopilotContinuation=True),
        event("system.message", content="rules"),
        event("session.compaction_complete", summaryContent="digest"),
    )
    assert (events(found), found.unknown_types) == (TURNS, {})


def test_tools_and_edits(home):
    calls = [{"name": "bash", "arguments": '{"command": "ls"}'}, {"name": "create", "arguments": {"path": "/a"}}]
    found = read(
        home,
        event("assistant.message", content="", reasoningText="Hm", toolRequests=calls),
        event("tool.execution_complete", fileEdits=[{"path": "/a"}, {"path": "/b"}]),
        event("session.shutdown", codeChanges={"filesModified": ["/a", "/b", "/c"]}),
        event("assistant.message", toolRequests=[{"name": "apply_patch", "arguments": "*** Add File: d\n+text"}]),
    )
    assert events(found)[2:5] == [("reasoning", "Hm"), ("command", "ls"), ("tool", "/a")]
    assert [text for kind, text in events(found) if kind == "edit"] == ["/a", "/b", "/c", "d"]


@pytest.mark.parametrize(
    ("log", "calls"), [([RECORD], 1), ([SHUTDOWN, SHUTDOWN], 2), ([RECORD, RECORD, SHUTDOWN, RECORD], 3)]
)
def test_tokens_are_counted_once(home, log, calls):
    assert read(home, *log).tokens == [700 * calls, 40 * calls, 200 * calls]


def test_a_fork(home):
    found = read(
        home,
        RECORD,
        event("session.info", infoType="fork", message=f'Forked from "A (b)" ({Chat(2).id}) as "A (fork)".'),
        RECORD,
        event("session.info", infoType="fork", message=f'Forked this session into "C" ({Chat(3).id}).'),
    )
    assert (found.facts.parent, found.tokens) == (Chat(2).id, [700, 40, 200])


def test_older_layouts_rank_below_the_current_one(home):
    main = copilot.write(home, CHAT)
    trust = event("session.info", infoType="folder_trust", message="Folder /a b has been added to trusted folders.")
    flat = write_lines(home / f".copilot/session-state/{CHAT.id}.jsonl", [trust, *list(copilot.events(CHAT))[1:]])
    messages = [
        {"role": "user", "content": "<current_datetime>now</current_datetime>first"},
        {"role": "tool", "content": "noise"},
        {"role": "assistant", "content": "one"},
    ]
    history = home / f".copilot/history-session-state/session_{CHAT.id}_1.json"
    write_json(history, {"sessionId": CHAT.id, "chatMessages": messages})
    ranked = sorted(read_all("copilot"), key=lambda found: -found.facts.priority)
    assert [(found.facts.id, said(found)) for found in ranked] == [(CHAT.id, TURNS)] * 3
    assert [found.facts.cwd for found in ranked] == [CHAT.cwd, "/a b", ""]
    assert [sorted(ask(found, "files")) for found in ranked] == [sorted(map(str, [main.parent, flat, history]))] * 3


def test_another_home_with_a_background_run_that_is_open(home, monkeypatch):
    main = copilot.write(home / "other", Chat(1, automated=True))
    write_text(main.with_name("inuse.7.lock"), "7")
    write_text(main.with_name("inuse.7.hold"), "")
    write_text(copilot.folder(home / "other", Chat(2)) / "workspace.yaml", "name: nothing said")
    root = str(home / "other/.copilot")
    monkeypatch.setenv("COPILOT_HOME", root)
    assert [(found.facts.id, found.facts.automated) for found in read_all("copilot")] == [(CHAT.id, True)]
    assert [(running.id, running.pid) for running in READER.running(Scan(root))] == [(CHAT.id, 7)]
