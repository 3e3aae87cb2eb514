import pytest
from stores import Chat, read_all, said, write_lines
from stores.goose import message, path, write
from stores.observed import ask, by_id, events, version
from stores.sqlite import database

from fzf_ai.agents.goose import READER

CHAT = Chat(1, id="one")
OPENING = [("user", "Why is the build slow?"), ("assistant", "The cache is cold.")]
LATER = CHAT.start + 100


def request(name, **arguments):
    return {"type": "toolRequest", "toolCall": {"status": "success", "value": {"name": name, "arguments": arguments}}}


def test_reads_a_conversation(home):
    reply = [
        {"type": "thinking", "thinking": "Hmm"},
        {"type": "toolRequest", "toolCall": {"status": "error"}},
        request("developer__shell", command="make"),
        request("developer__text_editor", command="view", path="/a.py"),
        request("developer__text_editor", command="str_replace", path="/b.py"),
    ]
    write(
        home,
        Chat(1, title="Speed"),
        message("assistant", reply, LATER),
        message("user", [{"type": "toolResponse"}], LATER),
        message("user", "Recap", LATER, userVisible=False),
        message("user", "Context", LATER, turnContext=True),
        message("user", "Compacted away", CHAT.start - 1, agentVisible=False),
        model_config_json={"model_name": "gpt"},
        goose_mode="auto",
        parent_session_id="zero",
        accumulated_input_tokens=10,
        accumulated_output_tokens=5,
        archived_at="2026-10-01 00:00:00",
    )
    [found] = read_all("goose")
    assert events(found) == [
        ("user", "Compacted away"),
        *OPENING,
        *[("reasoning", "Hmm"), ("command", "make"), ("tool", "/a.py"), ("tool", "/b.py"), ("edit", "/b.py")],
    ]
    facts = found.facts
    assert (facts.cwd, facts.title, facts.model, facts.parent) == ("/work/shop", "Speed", "gpt", "zero")
    assert (facts.auto_approve, facts.archived, found.tokens, found.problems) == (True, True, [10, 5, 0], {})


@pytest.mark.parametrize(("stored", "suffix"), [("2026-09-21 14:13:20", "Z"), ("2026-09-21T09:13:20-05:00", "")])
def test_times_without_a_zone_are_utc(home, stored, suffix):
    write(home, CHAT, created_at=stored, updated_at=stored)
    [found] = read_all("goose")
    assert (found.facts.created, found.source.modified) == (stored + suffix, CHAT.start)


def test_session_types(home):
    for kind in "user", "scheduled", "sub_agent", "hidden", "future":
        write(home, Chat(1, id=kind), session_type=kind)
    write(home, Chat(2, id="job"), schedule_id="daily")
    automated = {id: found.facts.automated for id, found in by_id("goose").items()}
    assert automated == {"user": False, "scheduled": True, "future": False, "job": True}


def test_replaced_messages_are_noticed(home):
    write(home, CHAT)
    [before] = read_all("goose")
    write(home, Chat(1, [("Other", "Words")], id="one"))
    assert version(by_id("goose")["one"]) != version(before)


def test_an_early_schema(home):
    with database(write(home, CHAT, description="Speed")) as db:
        for table, column in ("sessions", "name"), ("sessions", "session_type"), ("messages", "metadata_json"):
            db.execute(f"ALTER TABLE {table} DROP COLUMN {column}")
    assert [(found.facts.title, said(found)) for found in read_all("goose")] == [("Speed", OPENING)]


def test_a_file_is_read_unless_it_was_imported(home):
    write(home, CHAT)
    lines = [{"working_dir": "/old", "description": "Locks"}, {"role": "user", "created": 1, "content": "Hi"}]
    _, file = (write_lines(path(home).with_name(f"{id}.jsonl"), lines) for id in ("one", "old"))
    stored, old = by_id("goose").values()
    assert (said(stored), said(old), old.facts.cwd, old.facts.title) == (OPENING, [("user", "Hi")], "/old", "Locks")
    assert ask(old, "resume") == ["goose", "session", "--resume", "--path", str(file)]


@pytest.mark.parametrize(
    ("variable", "folder"),
    [
        ("GOOSE_PATH_ROOT", "other/data"),
        ("XDG_DATA_HOME", "other/goose"),
        ("UNRELATED", "Library/Application Support/Block/goose"),
    ],
)
def test_locations_and_commands(home, monkeypatch, variable, folder):
    monkeypatch.setenv(variable, str(home / "other"))
    write(home, CHAT, file=home / folder / "sessions/sessions.db")
    [found] = read_all("goose")
    resume = ["goose", "session", "--resume", "--session-id", "one"]
    assert (ask(found, "resume"), ask(found, "fork"), ask(found, "files")) == (resume, [*resume, "--fork"], [])
    assert READER.start("Go on") == ["goose", "run", "--text", "Go on", "--interactive"]
