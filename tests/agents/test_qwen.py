import pytest
from stores import Chat, qwen, said, write_json, write_lines
from stores.observed import ask, by_id, events

from fzf_ai.agents.qwen import READER
from fzf_ai.agents.scan import Scan

CHAT = Chat(1, [("first", "one"), ("second", "two")], title="Old name")
TURNS = [("user", "first"), ("assistant", "one"), ("user", "second"), ("assistant", "two")]
USAGE = {"promptTokenCount": 900, "candidatesTokenCount": 40, "cachedContentTokenCount": 200, "totalTokenCount": 945}


def record(*arguments, **fields):
    return qwen.record(CHAT, *arguments, **fields)


def read(home, *more):
    qwen.write(home, CHAT, *more)
    return by_id("qwen")[CHAT.id]


def test_facts_and_commands(home):
    found = read(home, record("system", subtype="custom_title", systemPayload={"customTitle": "New name"}))
    facts = found.facts
    assert said(found) == TURNS
    assert (facts.cwd, facts.branch, facts.title, facts.model) == ("/work/shop", "main", "New name", "qwen3-coder")
    assert ask(found, "resume") == ["qwen", "--resume", CHAT.id]
    assert ask(found, "fork") == ["qwen", "--resume", CHAT.id, "--fork-session"]
    assert READER.start("Go on") == ["qwen", "-i", "Go on"]


def test_a_reply_with_tools(home):
    call = {"functionCall": {"name": "edit", "args": {"file_path": "a"}}}
    found = read(
        home, record("assistant", [{"text": "Hm", "thought": True}, {"text": "Ok"}, call], usageMetadata=USAGE)
    )
    assert events(found)[4:] == [("reasoning", "Hm"), ("assistant", "Ok"), ("tool", "a"), ("edit", "a")]
    assert found.tokens == [700, 45, 200]


def test_only_what_was_typed_is_a_prompt(home):
    noise = [{"text": "noise"}]
    hook = {"text": "<qwen:user-prompt-submit-context>noise</qwen:user-prompt-submit-context>"}
    found = read(
        home,
        record("tool_result", noise),
        record("user", noise, provenance="system"),
        record("user", noise, subtype="cron"),
        record("user", noise, isSidechain=True),
        record("system", subtype="chat_compression", systemPayload={"compressedHistory": noise}),
        record("user", [{"text": "see @a"}, {"text": "--- Content from referenced files ---"}, *noise]),
        record("user", [{"text": "wait"}, hook], subtype="mid_turn_user_message"),
    )
    assert said(found)[4:] == [("user", "see @a"), ("user", "wait")]


@pytest.mark.parametrize(("parent", "kept"), [("m1", 2), (None, 0), ("lost", 4)])
def test_rewind_keeps_the_title(home, parent, kept):
    found = read(home, record("system", subtype="rewind", parentUuid=parent), record("user", [{"text": "anew"}]))
    assert (said(found), found.facts.title) == ([*TURNS[:kept], ("user", "anew")], "Old name")


def test_a_fork_does_not_count_its_parents_tokens(home):
    found = read(home, record("assistant", [{"text": "Ok"}], usageMetadata=USAGE, forkedFrom={"sessionId": "parent"}))
    assert (found.facts.parent, found.tokens) == ("parent", [0, 0, 0])


def test_it_resumes_where_it_is_filed(home):
    write_lines(qwen.path(home, CHAT), [record("user", [{"text": "hi"}], cwd="/before"), *qwen.records(CHAT)])
    facts = by_id("qwen")[CHAT.id].facts
    assert (facts.cwd, facts.directories) == ("/work/shop", ("/before", "/work/shop"))


def test_an_archived_conversation_and_its_files(home):
    chats = qwen.path(home, CHAT).parent
    main = write_lines(chats / f"archive/{CHAT.id}.jsonl", qwen.records(CHAT))
    runtime = write_json(chats / f"{CHAT.id}.runtime.json", {"pid": 7})
    subagent = write_lines(chats.parent / f"subagents/{CHAT.id}/agent-1.jsonl", qwen.records(Chat(2)))
    (found,) = by_id("qwen").values()
    assert found.facts.archived
    assert ask(found, "files") == [str(main), str(runtime), str(subagent.parent)]


@pytest.mark.parametrize("variable", ["QWEN_HOME", "QWEN_RUNTIME_DIR"])
def test_variables_move_the_store(home, monkeypatch, variable):
    qwen.write(home / "other", CHAT)
    monkeypatch.setenv(variable, str(home / "other/.qwen"))
    assert list(by_id("qwen")) == [CHAT.id]


def test_a_setting_moves_the_store(home):
    qwen.write(home / "other", CHAT)
    write_json(home / ".qwen/settings.json", {"advanced": {"runtimeOutputDir": "~/other/.qwen"}})
    assert list(by_id("qwen")) == [CHAT.id]


def test_running(home):
    write_json(home / "sessions/7.json", {"pid": 7, "sessionId": "open"})
    write_json(home / "sessions/8.json", {"pid": 8})
    assert [(running.id, running.pid) for running in READER.running(Scan(str(home)))] == [("open", 7)]
