import json

import pytest
from stores import Chat, read_all, said, write_json, write_text
from stores.hermes import message, path, write
from stores.observed import ask, by_id, events, version
from stores.sqlite import database

from fzf_ai.agents.hermes import READER

CHAT = Chat(1, id="one")
OPENING = [("user", "Why is the build slow?"), ("assistant", "The cache is cold.")]
SUMMARY = "[PRIOR CONTEXT] x\n[CONTEXT COMPACTION] Recap"


def call(name, **arguments):
    return {"function": {"name": name, "arguments": json.dumps(arguments)}}


def turn(word):
    return [("user", f"{word}?"), ("assistant", f"{word}.")]


def test_reads_a_conversation(home):
    write(
        home,
        Chat(1, title="Speed"),
        message("assistant", "", reasoning="Hmm", tool_calls=[call("terminal", command="ls"), call("patch", path="a")]),
        message("tool", "noise"),
        *(message("user", f"{start} noise") for start in ("[ASYNC DELEGATION", "[IMPORTANT:", "[System:")),
        message("user", "Undone", active=0),
        message("user", "See this\n\n--- Context Warnings ---\nnoise\n--- Attached Context ---\nnoise"),
        message("user", '\0json:[{"type": "image_url"}, {"type": "text", "text": "And this"}]'),
        message("assistant", "", codex_message_items=[{"content": [{"type": "output_text", "text": "Seen"}]}]),
        model="opus",
        git_branch="dev",
        archived=1,
        estimated_cost_usd=0.5,
        input_tokens=10,
        output_tokens=5,
        cache_read_tokens=40,
        cache_write_tokens=3,
    )
    [found] = read_all("hermes")
    assert events(found) == [
        *OPENING,
        *[("reasoning", "Hmm"), ("command", "ls"), ("tool", "a"), ("edit", "a")],
        *[("user", "See this"), ("user", "And this"), ("assistant", "Seen")],
    ]
    facts = found.facts
    assert (facts.cwd, facts.title, facts.model, facts.branch) == ("/work/shop", "Speed", "opus", "dev")
    assert (found.tokens, facts.cost, facts.archived) == ([13, 5, 40], 0.5, True)


@pytest.mark.parametrize("head", [[], turn("a")])
def test_each_turn_is_said_once_through_two_compactions(home, head):
    first = [*turn("a"), *turn("b"), *turn("c")]
    second = [*head, ("assistant", SUMMARY), *turn("c"), *turn("d")]
    third = [*head, ("user", "[CONTEXT SUMMARY]: Recap"), *turn("d"), *turn("d")]
    compacted = [message(*row, active=0, compacted=1) for row in first + second]
    write(home, Chat(1, []), *compacted, *(message(*row) for row in third))
    assert [said(found) for found in read_all("hermes")] == [[*first, *turn("d"), *turn("d")]]


def test_the_three_kinds_of_child(home):
    write(home, Chat(1, id="one", title="Speed"), end_reason="compression", input_tokens=1)
    [before] = read_all("hermes")
    child = {"parent_session_id": "one", "cwd": None}
    write(home, Chat(2, id="helper"), source="subagent", **child)
    write(home, Chat(3, id="branch"), model_config={"_branched_from": "one"}, **child)
    assert set(by_id("hermes")) == {"one", "branch"}
    rows = [message(*row) for row in (("user", SUMMARY), OPENING[1], *turn("a"))]
    write(home, Chat(4, [], id="next"), *rows, input_tokens=2, **child)
    found = by_id("hermes")
    assert {id: (one.facts.cwd, one.facts.parent, one.facts.title, said(one)) for id, one in found.items()} == {
        "branch": ("/work/shop", "one", "", OPENING),
        "next": ("/work/shop", "", "Speed", [*OPENING, *turn("a")]),
    }
    assert found["next"].tokens == [3, 0, 0]
    assert version(before) not in map(version, read_all("hermes"))


def test_automated_sources(home):
    for source in "cli", "telegram", "tool", "cron", "kanban":
        write(home, Chat(1, id=source), source=source)
    assert {id for id, found in by_id("hermes").items() if found.facts.automated} == {"tool", "cron", "kanban"}


@pytest.mark.parametrize("change", ["UPDATE messages SET active = 0", "UPDATE sessions SET title = 'New'"])
def test_changes_in_place_are_noticed(home, change):
    write(home, CHAT)
    [before] = read_all("hermes")
    with database(path(home)) as db:
        db.execute(change)
    assert version(by_id("hermes")["one"]) != version(before)


def test_an_old_schema(home):
    with database(write(home, CHAT)) as db:
        for table, column in ("messages", "active"), ("messages", "compacted"), ("sessions", "cwd"):
            db.execute(f"ALTER TABLE {table} DROP COLUMN {column}")
    assert [(found.facts.cwd, said(found)) for found in read_all("hermes")] == [("", OPENING)]


def test_a_snapshot_is_read_only_and_yields_to_the_database(home):
    write(home, CHAT)
    for id in "one", "old":
        snapshot = {"session_id": id, "cwd": "/old", "messages": [message("user", "Hi"), message("tool", "noise")]}
        write_json(home / f".hermes/sessions/session_{id}.json", snapshot)
    stored, old = by_id("hermes").values()
    assert (said(stored), said(old), old.facts.cwd, ask(old, "resume")) == (OPENING, [("user", "Hi")], "/old", None)
    assert "snapshot" in ask(old, "caveat")


def test_commands_name_the_profile(home, monkeypatch):
    monkeypatch.setenv("HERMES_HOME", str(home / "other"))
    write(home, CHAT, file=home / "other/state.db")
    write(home, Chat(2, id="two"), file=home / "other/profiles/work/state.db")
    one, two = read_all("hermes")
    assert ask(one, "resume") == ask(one, "resume_in", "/new") == ["hermes", "--resume", "one"]
    assert ask(two, "resume") == ["hermes", "-p", "work", "--resume", "two"]
    write_text(home / "other/active_profile", "work\n")
    assert ask(one, "resume") == ["hermes", "-p", "default", "--resume", "one"]
    assert (ask(one, "fork"), READER.start("Go on"), READER.auto_approve_flags) == (None, None, ("--yolo",))


SKILL = '[IMPORTANT: The user has invoked the "review" skill.]\n\nnoise\n\n'
WORDS = "An instruction alongside the skill invocation: "
CRON = '[IMPORTANT: You are running as a scheduled cron job. Say "[SILENT]" or noise.]\n\n'


@pytest.mark.parametrize(
    ("stored", "typed"),
    [
        (f"{SKILL}{WORDS}the parser\n\n[Runtime note: noise]", "/review the parser"),
        (SKILL, "/review"),
        (f"{CRON}Check the backups", "Check the backups"),
        (f"{SKILL}{WORDS}{CRON}the backups", "/review the backups"),
    ],
)
def test_the_words_inside_a_skill_call_or_a_scheduled_job(home, stored, typed):
    write(home, Chat(1, [(stored, "Done")]))
    assert [said(found) for found in read_all("hermes")] == [[("user", typed), ("assistant", "Done")]]
