from hashlib import md5

import pytest
from stores import Chat, read_all, said, write_json, write_lines
from stores.kimi import folder, loop_event, part, prompt, write
from stores.observed import ask, by_id, events, version

CHAT = Chat(1, id="session_one")
OPENING = [("user", "Why is the build slow?"), ("assistant", "The cache is cold.")]
DIGEST = md5(b"/work/old").hexdigest()


def write_older(home, *messages, bucket=DIGEST):
    lines = [{"timestamp": CHAT.start, "message": {"type": kind, "payload": payload}} for kind, payload in messages]
    return write_lines(home / ".kimi/sessions" / bucket / "old/wire.jsonl", [{"type": "metadata"}, *lines]).parent


def test_reads_a_conversation(home):
    usage = {"inputOther": 9, "output": 5, "inputCacheRead": 100, "inputCacheCreation": 1}
    write(
        home,
        Chat(1, id="session_one", title="Speed"),
        prompt("A reminder", kind="injection"),
        prompt("The whole skill", kind="skill_activation", trigger="user-slash", skillArgs="the parser"),
        prompt("The whole skill", kind="skill_activation", trigger="model-tool", skillArgs="its own"),
        part("Hmm", "a", kind="think"),
        *(part("In pie", "a"), part("ces", "a"), part("Next step", "b")),
        loop_event("tool.call", name="Edit", args={"path": "a.py"}),
        loop_event("tool.result", result={"output": "Output"}),
        loop_event("step.end", usage=usage),
        {"type": "usage.record", "model": "k3", "usage": usage},
        {"type": "permission.set_mode", "mode": "yolo"},
        {
            "type": "context.append_message",
            "message": {"role": "assistant", "content": [{"type": "text", "text": "Old"}]},
        },
        forkedFrom="session_zero",
        archived=True,
    )
    write_lines(folder(home, CHAT) / "agents/agent-0/wire.jsonl", [prompt("Explore")])
    [found] = read_all("kimi")
    assert events(found) == [
        *OPENING,
        *[("user", "the parser"), ("reasoning", "Hmm"), ("assistant", "In pieces"), ("assistant", "Next step")],
        *[("tool", "a.py"), ("edit", "a.py"), ("assistant", "Old")],
    ]
    facts = found.facts
    assert (facts.cwd, facts.title, facts.model, facts.parent) == ("/work/shop", "Speed", "k3", "session_zero")
    assert (facts.archived, facts.auto_approve, found.tokens) == (True, True, [10, 5, 100])
    assert ask(found, "resume") == ["kimi", "--session", "session_one"]
    assert ask(found, "fork") is None  # `kimi fork` makes a copy but does not open it
    assert (ask(found, "resume_in", "/other"), ask(found, "files")) == (None, [str(folder(home, CHAT))])


def test_undo_withdraws_the_last_turns(home):
    undone = prompt("Two"), part("Reply", "a"), prompt("A reminder", kind="injection"), prompt("Three")
    write(home, CHAT, *undone, {"type": "context.undo", "count": 2}, {"type": "context.undone"}, prompt("Instead"))
    assert said(by_id("kimi")[CHAT.id]) == [*OPENING, ("user", "Instead")]


@pytest.mark.parametrize(
    ("state", "indexed", "cwd"),
    [({"workDir": "/state"}, CHAT.id, "/state"), ({}, CHAT.id, "/index"), ({}, "x", "/log")],
)
def test_directory_fallbacks(home, state, indexed, cwd):
    write(home, CHAT, {"type": "config.update", "cwd": "/log"}, cwd=None, **state)
    write_lines(home / ".kimi-code/session_index.jsonl", [{"sessionId": indexed, "workDir": "/index"}])
    assert by_id("kimi")[CHAT.id].facts.cwd == cwd


def test_a_rename_changes_only_the_state_file(home):
    write(home, CHAT)
    [before] = read_all("kimi")
    write_json(folder(home, CHAT) / "state.json", {"title": "Renamed"})
    [after] = read_all("kimi")
    assert after.facts.title == "Renamed"
    assert version(after) != version(before)


def test_conversations_on_other_machines_cannot_be_resumed(home):
    write(home, CHAT, environmentId="cloud")
    write_older(home, ("TurnBegin", {"user_input": "Hi"}), bucket=f"server_{DIGEST}")
    answers = [(ask(found, "resume"), ask(found, "fork"), ask(found, "caveat")) for found in read_all("kimi")]
    assert answers == [(None, None, "it ran on another machine")] * 2


def test_reads_the_older_cli(home):
    own = write_older(
        home,
        ("TurnBegin", {"user_input": [{"type": "text", "text": "Hi"}, {"type": "image_url"}]}),
        *[("ContentPart", {"type": "text", "text": text}) for text in ("Hel", "lo")],
        ("ToolCall", {"function": {"name": "WriteFile", "arguments": '{"path": "a'}}),
        ("SubagentEvent", {"event": {"type": "TurnBegin", "payload": {"user_input": "Explore"}}}),
        ("ToolCallPart", {"arguments_part": '.py"}'}),
        ("StatusUpdate", {"token_usage": {"input_other": 10, "output": 5, "input_cache_read": 100}}),
        ("SteerInput", {"user_input": "Stop"}),
    )
    write_json(own / "state.json", {"custom_title": "Speed", "approval": {"yolo": True}})
    assert by_id("kimi")["old"].facts.cwd_digest == f"md5:{DIGEST}"
    write_json(home / ".kimi/kimi.json", {"work_dirs": [{"path": "/work/old"}]})
    [found] = read_all("kimi")
    assert events(found) == [
        ("user", "Hi"),
        ("assistant", "Hello"),
        ("tool", "a.py"),
        ("edit", "a.py"),
        ("user", "Stop"),
    ]
    assert (found.facts.cwd, found.facts.title, found.facts.auto_approve) == ("/work/old", "Speed", True)
    assert (found.tokens, ask(found, "resume"), ask(found, "fork")) == (
        [10, 5, 100],
        ["kimi", "--session", "old"],
        None,
    )


def test_the_older_context_stands_in_for_an_empty_log(home):
    summary = [{"type": "text", "text": text} for text in ("<system>Context has been compacted.</system>", "So far")]
    lines = [("_system_prompt", "Rules"), ("user", summary), ("user", "Hi"), ("user", "<system-reminder>Hush")]
    lines += ("assistant", "Hello"), ("tool", "Output"), ("assistant", "Done")
    write_lines(write_older(home) / "context.jsonl", [{"role": role, "content": text} for role, text in lines])
    assert said(by_id("kimi")["old"]) == [("user", "Hi"), ("assistant", "Hello"), ("assistant", "Done")]


def test_an_import_hides_the_older_copy_wherever_the_stores_are(home, monkeypatch):
    monkeypatch.setenv("KIMI_CODE_HOME", str(home / "a/.kimi-code"))
    monkeypatch.setenv("KIMI_SHARE_DIR", str(home / "b/.kimi"))
    write_older(home / "b", ("TurnBegin", {"user_input": "Hi"}))
    assert list(by_id("kimi")) == ["old"]
    write(home / "a", Chat(1, id="ses_old"))
    assert list(by_id("kimi")) == ["ses_old"]
