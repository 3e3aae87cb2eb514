import shutil

import pytest
from stores import Chat, said, vibe, write_json, write_lines, write_text
from stores.observed import ask, by_id, events, version
from stores.vibe import message

from fzf_ai.agents import files
from fzf_ai.agents.scan import Scan
from fzf_ai.agents.vibe import READER

CHAT = Chat(1, [("first", "one")], title="Slow build")
OLD = Chat(2)
TURNS = [("user", "first"), ("assistant", "one")]


def read(home, *more, **options):
    vibe.write(home, CHAT, *more, **options)
    return by_id("vibe")[CHAT.id]


def delta(*changes):
    return {"payload": {"delta": changes}, "type": "projection_delta"}


def effect(name, arguments, **state):
    return {"id": name, "type": "effect", "detail": {"toolName": name, "input": arguments}, "state": state}


def write_legacy(home, messages, **meta):
    folder = home / f".vibe/logs/session/session_20260921_141320_{OLD.id[:8]}"
    write_json(folder / "meta.json", vibe.meta(OLD, **meta))
    write_lines(folder / "messages.jsonl", messages)
    return by_id("vibe")[OLD.id]


@pytest.mark.parametrize("chunked", [True, False])
def test_facts_and_commands(home, chunked):
    vibe.write(home, Chat(1, [("outdated", "outdated")]))
    found = read(home, chunked=chunked)
    assert (said(found), found.tokens) == (TURNS, [700, 40, 200])
    assert (found.facts.cwd, found.facts.title, found.facts.model) == ("/work/shop", "Slow build", "devstral")
    assert ask(found, "resume") == ask(found, "resume_in", "/elsewhere") == ["vibe", "--resume", CHAT.id]
    assert ask(found, "files") == [str(vibe.folder(home, CHAT))]
    assert READER.start("Go on") == ["vibe", "Go on"]


def test_entries_that_are_not_messages(home):
    found = read(
        home,
        {"id": "r", "type": "reasoning", "text": "Hm"},
        effect("file_system.bash", {"command": "ls"}, approvalSource="bypass"),
        effect("file_system.write_file", {"path": "a"}),
        effect("shell", {"command": "typed by hand"}),
        {"id": "c", "type": "checkpoint", "kind": "compaction"},
        message("o", "user", "Manual `!` command result from the user. noise"),
    )
    assert events(found)[2:] == [("reasoning", "Hm"), ("command", "ls"), ("tool", "a"), ("edit", "a")]
    assert found.facts.auto_approve


def test_the_journal_changes_alone(home):
    before = read(home)
    changes = delta(
        {"op": "append_entry", "entry": message("a", "user", "dropped")},
        {"op": "append_entry", "entry": message("b", "user", "second")},
        {"op": "replace_entry", "id": "m1", "entry": message("m1", "assistant", "better")},
        {"op": "remove_entry", "id": "a"},
        {"op": "set_envelope", "state": {"history": {"entries": []}, "session": {"tokenUsage": {"outputTokens": 9}}}},
    )
    write_lines(next(vibe.folder(home, CHAT).glob("journal/*")), [changes])
    found = by_id("vibe")[CHAT.id]
    assert version(found) != version(before)
    assert (said(found), found.tokens) == ([("user", "first"), ("assistant", "better"), ("user", "second")], [0, 9, 0])


def test_the_journal_replaces_the_history(home):
    entries = [message("a", "user", "only")]
    advanced = {"payload": {"snapshot": {"history": {"entries": entries}}}, "type": "projection_advanced"}
    for record in (advanced, delta({"op": "set_history_entries", "entries": entries})):
        assert said(read(home, journal=[record])) == [("user", "only")]


def test_a_generation_that_vanishes_while_it_is_read(home, monkeypatch):
    vibe.write(home, Chat(1, [("outdated", "outdated")]))
    (first,), read_json = vibe.folder(home, CHAT).glob("generations/*"), files.read_json

    def read_after_a_turn(path):
        if path == str(first / "projection-state.json"):
            vibe.write(home, CHAT)
            shutil.rmtree(first)
        return read_json(path)

    monkeypatch.setattr(files, "read_json", read_after_a_turn)
    assert said(by_id("vibe")[CHAT.id]) == TURNS


def test_subagents_are_not_listed(home):
    vibe.write(home, Chat(1, id="child-1")).with_name("meta.json").unlink()
    vibe.write(home, Chat(2), runtime={"identity": {"kind": "subagent"}})
    assert by_id("vibe") == {}


def test_the_legacy_layout(home):
    call = {"function": {"name": "search_replace", "arguments": '{"file_path": "a"}'}}
    messages = [
        {"role": "user", "content": "first"},
        {"role": "assistant", "reasoning_content": "Hm", "tool_calls": [call]},
        {"role": "tool", "content": "noise"},
        {"role": "user", "content": "noise", "injected": True},
    ]
    stats = {"session_prompt_tokens": 900, "session_completion_tokens": 40, "session_cost": 0.5}
    meta = {"git_branch": "fix", "agent_profile": {"name": "auto-approve"}, "archived_at": "2026-09-22"}
    found = write_legacy(home, messages, stats=stats, end_time="2026-09-21T15:00:00+00:00", **meta)
    facts = found.facts
    assert events(found) == [("user", "first"), ("reasoning", "Hm"), ("tool", "a"), ("edit", "a")]
    assert (facts.branch, facts.auto_approve, facts.archived, facts.cost) == ("fix", True, True, 0.5)
    assert (found.tokens, facts.updated) == ([900, 40, 0], "2026-09-21T15:00:00+00:00")


def test_a_legacy_summary_is_no_prompt_even_after_an_import(home):
    messages = [{"role": "user", "content": "digest"}, {"role": "user", "content": "next"}]
    old = write_legacy(home, messages, parent_session_id="compacted", title="digest")
    assert (said(old), old.facts.title, old.facts.parent) == ([("user", "next")], "", "compacted")
    provenance = {"import_provenance": {"source": {"backend": "legacy", "session_id": OLD.id}}}
    vibe.write(home, Chat(1, [("digest", ""), ("next", "")]), runtime=provenance)
    write_json(vibe.folder(home, CHAT) / "meta.json", vibe.meta(CHAT, title="Made later", title_source="auto"))
    new = by_id("vibe")[CHAT.id]
    assert (said(new), new.facts.parent, new.facts.title) == ([("user", "next")], OLD.id, "Made later")


def test_a_variable_and_a_setting_move_the_store(home, monkeypatch):
    monkeypatch.setenv("VIBE_HOME", str(home / "a/.vibe"))
    vibe.write(home / "a", CHAT)
    vibe.write(home / "b", OLD)
    write_text(home / "a/.vibe/config.toml", '[session_logging]\nsave_dir = "~/b/.vibe/logs/session"')
    write_json(home / "b/.vibe/logs/session/active/x.lock.json", {"session_id": OLD.id, "process_id": 7})
    assert list(by_id("vibe")) == [CHAT.id, OLD.id]
    assert [(running.id, running.pid) for running in READER.running(Scan(str(home / "a/.vibe")))] == [(OLD.id, 7)]
