import pytest
from stores import Chat, read_all, said, write_json
from stores.crush import listing, message, part, write
from stores.observed import ask, by_id, events, version
from stores.sqlite import database, put

from fzf_ai.agents.crush import READER

CHAT = Chat(1, id="one")
OPENING = [("user", "Why is the build slow?"), ("assistant", "The cache is cold.")]
LATER = CHAT.start + 100


def test_reads_a_conversation(home):
    reply = [
        part("reasoning", thinking="Hmm"),
        part("tool_call", name="bash", input='{"command": "make"}'),
        part("tool_call", name="edit", input='{"file_path": "/a.py"}'),
        part("tool_call", name="bash", input='{"comm', finished=False),
    ]
    file = write(
        home,
        Chat(1, id="one", title="Speed"),
        message("assistant", LATER, *reply, model="opus", id="z"),
        message("tool", LATER, part("tool_result", content="noise")),
        message("assistant", LATER, part("text", text="Recap"), is_summary_message=1),
        message("user", LATER, part("text", text="Same second"), part("shell_command", command="ls"), id="a"),
        cost=0.5,
    )
    with database(file) as db:
        for edited in "/a.py", "/b.py", "/b.py":
            put(db, "files", session_id="one", path=edited)
    [found] = read_all("crush")
    assert events(found) == [
        *OPENING,
        *[("reasoning", "Hmm"), ("command", "make"), ("tool", "/a.py"), ("edit", "/a.py")],
        *[("user", "Same second"), ("edit", "/b.py")],
    ]
    facts = found.facts
    assert (facts.cwd, facts.title, facts.model, facts.cost, found.problems) == ("/work/shop", "Speed", "opus", 0.5, {})


def test_an_old_schema_names_its_summary_in_the_session(home):
    summary = message("assistant", LATER, part("text", text="Recap"), id="summary")
    with database(write(home, CHAT, summary, summary_message_id="summary")) as db:
        db.execute("ALTER TABLE messages DROP COLUMN is_summary_message")
    assert [said(found) for found in read_all("crush")] == [OPENING]


def test_placeholders_headless_runs_and_subagents(home):
    write(home, CHAT)
    write(home, Chat(2, id="run", title="Lint", automated=True))
    write(home, Chat(3), parent_session_id="one")
    found = {id: (one.facts.title, one.facts.automated) for id, one in by_id("crush").items()}
    assert found == {"one": ("", False), "run": ("Lint", True)}


def test_a_reply_that_grows_within_a_second_is_noticed(home):
    file = write(home, CHAT)
    [before] = read_all("crush")
    with database(file) as db:
        db.execute("UPDATE messages SET parts = replace(parts, 'cold', 'very cold')")
    assert version(by_id("crush")["one"]) != version(before)


def test_a_shared_database_is_read_once_and_a_missing_one_is_not_created(home):
    project = home / "shop"
    data = str(write(home, Chat(1, id="one", cwd=str(project))).parent)
    projects = [
        {"path": f"{project}/deep", "data_dir": data, "last_accessed": "2027"},
        {"path": str(project), "data_dir": data, "last_accessed": "2026"},
        {"path": str(home), "data_dir": str(home)},
        {"path": None},
    ]
    write_json(listing(home), {"projects": projects})
    [found] = read_all("crush")
    assert (found.facts.cwd, ask(found, "resume")) == (str(project), ["crush", "--session", "one"])
    assert not (home / "crush.db").exists()


@pytest.mark.parametrize(("variable", "folder"), [("CRUSH_GLOBAL_DATA", "other"), ("XDG_DATA_HOME", "other/crush")])
def test_a_data_folder_elsewhere_belongs_to_its_latest_project(home, monkeypatch, variable, folder):
    monkeypatch.setenv(variable, str(home / "other"))
    data = str(write(home, CHAT).parent)
    projects = [{"path": f"/{year}", "data_dir": data, "last_accessed": year} for year in ("2025", "2027", "2026")]
    write_json(home / folder / "projects.json", {"projects": projects})
    [found] = read_all("crush")
    assert (found.facts.cwd, ask(found, "resume")) == ("/2027", ["crush", "--session", "one", "--data-dir", data])
    assert (ask(found, "fork"), ask(found, "resume_in", "/new"), ask(found, "files")) == (None, None, [])
    assert (READER.start("Go on"), READER.auto_approve_flags) == (None, ("--yolo",))


def test_the_prompt_that_crush_sends_after_a_summary_is_not_the_users(home):
    write(
        home,
        CHAT,
        message("user", LATER, part("text", text="The previous session was interrupted because it got too long")),
    )
    assert [said(found) for found in read_all("crush")] == [OPENING]
