import sqlite3
from contextlib import closing

import pytest
from stores import Chat, read_all, said, write_json, write_text
from stores.observed import ask, by_id, events, version
from stores.opencode import message, path, text, write
from stores.sqlite import database, put

from fzf_ai.agents.opencode import READER

CHAT = Chat(1, id="ses_A")
OPENING = [("user", "Why is the build slow?"), ("assistant", "The cache is cold.")]
LATER = CHAT.start + 100
USAGE = {"cost": 0.5, "tokens": {"input": 10, "output": 5, "reasoning": 2, "cache": {"write": 3, "read": 40}}}


def tool(name, **arguments):
    return {"type": "tool", "tool": name, "state": {"input": arguments, "output": "noise"}}


def write_legacy(home, id, **fields):
    storage = path(home).parent / "storage"
    header = {"id": id, "directory": "/old", "title": "Locks", "time": {"created": 1}} | fields
    session = write_json(storage / f"session/project/{id}.json", header)
    for name, role, time in (f"msg_2{id}", "user", 2), (f"msg_1{id}", "assistant", 3):
        write_json(storage / f"message/{id}/{name}.json", {"id": name, "role": role, "time": {"created": time}})
        write_json(storage / f"part/{name}/prt_1.json", text(f"old {role}"))
    return session


def test_reads_a_conversation(home):
    reply = [{"type": "step-start"}, {"type": "reasoning", "text": "Hmm"}, tool("bash", command="make")]
    reply += [tool("write", filePath="/a.py", content="x"), {"type": "patch", "files": ["/a.py", "/b.py"]}]
    write(home, CHAT, message("assistant", LATER, *reply, modelID="opus", **USAGE), title="Speed", time_archived=5)
    [found] = read_all("opencode")
    assert events(found) == [
        *OPENING,
        *[("reasoning", "Hmm"), ("command", "make"), ("tool", "/a.py"), ("edit", "/a.py"), ("edit", "/b.py")],
    ]
    facts = found.facts
    assert (facts.id, facts.cwd, facts.title, facts.model) == ("ses_A", "/work/shop", "Speed", "opus")
    assert (found.tokens, facts.cost, facts.archived, facts.automated) == ([13, 7, 40], 0.5, True, False)
    assert found.events[0].time == CHAT.start


def test_leaves_out_what_nobody_said(home):
    write(
        home,
        CHAT,
        message("user", LATER, text("See @a"), text("file", synthetic=True), text("x", ignored=True), summary={}),
        message("assistant", LATER + 1, text("Recap"), summary=True),
        message("user", LATER + 2, text("The following tool was executed by the user", synthetic=True)),
        message("assistant", LATER + 3, tool("bash", command="ls")),
        message("user", LATER + 4, text("Undone")),
        message("assistant", LATER + 5, text("Undone too")),
        revert={"messageID": "msg_ses_A_00006"},
    )
    [found] = read_all("opencode")
    assert (events(found), found.facts.title) == ([*OPENING, ("user", "See @a")], "")


def test_headless_runs_are_marked_and_subagents_left_out(home):
    write(home, Chat(1, id="run", automated=True))
    write(home, Chat(2, id="strict"), permission=[{"permission": "question", "action": "deny"}])
    write(home, Chat(3, id="child"), parent_id="run")
    assert {id: found.facts.automated for id, found in by_id("opencode").items()} == {"run": True, "strict": False}


def test_a_fork_is_not_charged_for_its_copies(home):
    write(home, CHAT, message("assistant", CHAT.start - 9, **USAGE), message("assistant", LATER, **USAGE))
    assert [(found.tokens, found.facts.cost) for found in read_all("opencode")] == [([13, 7, 40], 0.5)]


def test_a_broken_part_costs_only_itself_in_an_old_schema(home):
    with database(write(home, CHAT, message("assistant", LATER, "{torn", text("Kept")))) as db:
        db.execute("ALTER TABLE session DROP COLUMN permission")
    [found] = read_all("opencode")
    assert (said(found), sum(found.problems.values())) == ([*OPENING, ("assistant", "Kept")], 1)


def test_an_unfinished_turn_in_the_log_changes_only_its_session(home):
    write(home, CHAT)
    write(home, Chat(2, id="ses_B"))
    before = by_id("opencode")
    with closing(sqlite3.connect(path(home), isolation_level=None)) as db:
        put(db, "part", id="prt_z", message_id="msg_ses_A_00001", session_id="ses_A", data=text("More"))
        after = by_id("opencode")
    assert [id for id in before if version(before[id]) != version(after[id])] == ["ses_A"]
    assert said(after["ses_A"])[-1] == ("assistant", "More")


@pytest.mark.parametrize(
    ("variable", "value", "file"),
    [
        ("XDG_DATA_HOME", "{home}/data", "data/opencode/opencode.db"),
        ("OPENCODE_DB", "{home}/mine.db", "mine.db"),
        ("OPENCODE_DB", "{home}/.local/share/opencode/opencode.db", ".local/share/opencode/opencode.db"),
        ("OPENCODE_DB", "decoy.db", ".local/share/opencode/decoy.db"),
    ],
)
def test_overrides(home, monkeypatch, variable, value, file):
    monkeypatch.setenv(variable, value.format(home=home))
    write(home, Chat(1, cwd=str(home)), file=home / file)
    write(home, Chat(2), file=home / "decoy.db")
    [found] = read_all("opencode")
    assert (found.source.path, READER.variables(found.source, {})) == (str(home / file), {})


def test_another_channel_resumes_with_its_database_chosen(home):
    file = write(home, Chat(1, cwd=str(home)), file=path(home).with_name("opencode-dev.db"))
    [found] = read_all("opencode")
    assert READER.variables(found.source, {}) == {"OPENCODE_DB": str(file)}


def test_json_store_is_read_where_the_database_lacks_the_session(home):
    write(home, CHAT)
    write_legacy(home, "ses_A")
    write_legacy(home, "ses_child", parentID="ses_A")
    session = write_legacy(home, "ses_old")
    storage = session.parents[2]
    write_text(storage / "message/ses_old/msg_3.json", "{torn")
    found = by_id("opencode")
    assert {id: said(one) for id, one in found.items()} == {
        "ses_A": OPENING,
        "ses_old": [("user", "old user"), ("assistant", "old assistant")],
    }
    old = found["ses_old"]
    assert (old.facts.cwd, old.facts.title, ask(old, "resume"), ask(old, "fork")) == ("/old", "Locks", None, None)
    assert "JSON store" in ask(old, "caveat")
    folders = ["message/ses_old", "part/msg_1ses_old", "part/msg_2ses_old"]
    assert ask(old, "files") == [str(session), *(str(storage / folder) for folder in folders)]


def test_commands(home):
    write(home, CHAT)
    [found] = read_all("opencode")
    assert ask(found, "resume") == ["opencode", "--session", "ses_A"]
    assert ask(found, "fork") == ["opencode", "--session", "ses_A", "--fork"]
    assert (ask(found, "resume_in", "/new"), ask(found, "files")) == (None, [])
    assert "directory is missing" in ask(found, "caveat")
    assert (READER.start("Go on"), READER.auto_approve_flags) == (["opencode", "--prompt=Go on"], ("--auto",))
