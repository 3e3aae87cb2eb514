import pytest
from stores import Chat, cline, iso, said, write_json
from stores.observed import ask, by_id, events, version

from fzf_ai.agents.cline import READER
from fzf_ai.agents.scan import Scan

CHAT = Chat(1, [("first", "one")], title="Slow build", id="1790000000000_k3x9a")
TURNS = [("user", "first"), ("assistant", "one")]
METRICS = {"inputTokens": 900, "outputTokens": 40, "cacheReadTokens": 200, "cost": 0.5}


def read(home, *more, **fields):
    cline.write(home, CHAT, *more, **fields)
    return by_id("cline")[CHAT.id]


def test_facts_and_commands(home):
    found = read(home)
    facts = found.facts
    assert said(found) == TURNS
    assert (facts.cwd, facts.title, facts.model, facts.automated) == (CHAT.cwd, CHAT.title, "claude-sonnet-5", False)
    assert ask(found, "resume") == ["cline", "--id", CHAT.id]
    assert ask(found, "files") == [str(cline.folder(home, CHAT))]
    assert READER.start("Go on") == ["cline", "-i", "Go on"]


def test_only_what_was_typed_is_a_prompt(home):
    wrapped = '<user_command slash="fix">this</user_command><file_content path="a">noise</file_content>'
    found = read(
        home,
        {"role": "user", "content": f"<mode_notice>noise</mode_notice>{wrapped}"},
        {"role": "user", "content": [{"type": "tool_result", "content": "noise"}, {"type": "file", "content": "x"}]},
        {"role": "user", "content": '<user_input mode="act">[TASK RESUMPTION] noise</user_input>'},
        {"role": "user", "content": "digest", "metadata": {"kind": "auto_compaction"}},
        {"role": "assistant", "content": "noise", "metadata": {"displayRole": "error"}},
    )
    assert events(found) == [*TURNS, ("user", "this")]


def test_a_reply_with_tools(home):
    blocks = [
        {"type": "thinking", "thinking": "Hm"},
        {
            "type": "tool_use",
            "name": "run_commands",
            "input": {"commands": ["ls", {"command": "git", "args": ["log"]}]},
        },
        {"type": "tool_use", "name": "editor", "input": {"path": "a"}},
        {"type": "tool_use", "name": "apply_patch", "input": {"input": "*** Begin Patch\n*** Update File: b\n+x"}},
    ]
    found = read(home, {"role": "assistant", "content": blocks, "metrics": METRICS, "modelInfo": {"id": "opus"}})
    assert events(found)[2:] == [
        *[("reasoning", "Hm"), ("command", "ls"), ("command", "git log")],
        *[("tool", "a"), ("edit", "a"), ("tool", "b"), ("edit", "b")],
    ]
    assert (found.tokens, found.facts.cost, found.facts.model) == ([700, 40, 200], 0.5, "opus")


def test_the_manifest_changes_alone(home):
    before = read(home)
    cline.write_manifest(home, CHAT, prompt='<user_input mode="act">Asked</user_input>', metadata={"usage": METRICS})
    found = by_id("cline")[CHAT.id]
    assert version(found) != version(before)
    assert (found.facts.title, found.tokens) == ("Asked", [700, 40, 200])


def test_a_fork_is_no_older_than_its_start(home):
    read(home, {"role": "assistant", "content": "two", "ts": (CHAT.start + 40) * 1000, "metrics": METRICS})
    later = CHAT.start + 3600
    cline.write_manifest(home, CHAT, started_at=iso(later), metadata={"fork": {"forkedFromSessionId": "parent"}})
    found = by_id("cline")[CHAT.id]
    assert (found.facts.parent, found.tokens, found.events[-1].time) == ("parent", [0, 0, 0], later)


def test_automated_runs_and_what_is_never_listed(home):
    cline.write(home, Chat(1, automated=True))
    cline.write(home, Chat(2), origin={"trigger": "schedule"})
    cline.write(home, Chat(3), agent="teammate")
    cline.write(home, Chat(4, id="parent__child"))
    cline.write(home, Chat(5)).with_name(f"{Chat(5).id}.json").unlink()
    write_json(cline.folder(home, Chat(1)) / "helper.messages.json", {"messages": list(cline.messages(CHAT))})
    assert {id: found.facts.automated for id, found in by_id("cline").items()} == {Chat(1).id: True, Chat(2).id: True}


def test_half_a_document_is_an_error_and_not_an_empty_conversation(home):
    cline.write(home, CHAT).write_text('{"messages": [')
    with pytest.raises(ValueError, match="Expecting"):
        by_id("cline")


@pytest.mark.parametrize(
    ("variable", "path"),
    [("CLINE_DIR", ".cline"), ("CLINE_DATA_DIR", ".cline/data"), ("CLINE_SESSION_DATA_DIR", ".cline/data/sessions")],
)
def test_variables_move_the_store(home, monkeypatch, variable, path):
    cline.write(home / "other", CHAT)
    monkeypatch.setenv(variable, str(home / "other" / path))
    assert list(by_id("cline")) == [CHAT.id]


def test_running(home):
    cline.write(home, Chat(2))
    root = cline.write(home, CHAT).parents[1]
    cline.write_manifest(home, CHAT, status="idle")
    assert [(running.id, running.pid) for running in READER.running(Scan(str(root)))] == [(CHAT.id, 4242)]
