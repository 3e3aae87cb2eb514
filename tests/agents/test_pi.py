import pytest
from stores import Chat, iso, read_all, said, write_json
from stores.observed import ask, by_id, events
from stores.pi import message, write

from fzf_ai.agents.pi import READER

CHAT = Chat(1, id="my_id")
OPENING = [("user", "Why is the build slow?"), ("assistant", "The cache is cold.")]
LATER = CHAT.start + 100
USAGE = {"input": 10, "output": 5, "cacheRead": 40, "cacheWrite": 3, "cost": {"total": 0.25}}


def test_reads_a_conversation(home):
    blocks = [
        {"type": "thinking", "thinking": "Hmm"},
        {"type": "toolCall", "name": "bash", "arguments": {"command": "make"}},
        {"type": "toolCall", "name": "write", "arguments": {"path": "a.py"}},
    ]
    write(
        home,
        CHAT,
        {"type": "session_info", "name": "Old name"},
        message("assistant", blocks, LATER, model="opus", usage=USAGE),
        *(message(role, "noise", LATER) for role in ("system", "toolResult", "bashExecution", "custom")),
        {"type": "compaction", "summary": "Recap", "usage": USAGE},
        {"type": "custom_message", "content": "noise"},
        {"type": "message", "message": {"role": "user", "content": "A plain string"}},
        message("user", '<skill name="review" location="/s">\nRules\n</skill>\n\nthe parser', LATER),
        {"type": "session_info", "name": "Speed"},
    )
    [found] = read_all("pi")
    assert events(found) == [
        *OPENING,
        *[("reasoning", "Hmm"), ("command", "make"), ("tool", "a.py"), ("edit", "a.py")],
        *[("user", "A plain string"), ("user", "/skill:review the parser")],
    ]
    facts = found.facts
    assert (facts.id, facts.cwd, facts.title, facts.model) == ("my_id", "/work/shop", "Speed", "opus")
    assert (found.tokens, facts.cost, found.problems, found.unknown_types) == ([26, 10, 80], 0.5, {}, {})


def test_a_fork_names_its_parent_and_is_not_charged_for_its_copies(home):
    parent = write(home, CHAT)
    copied, own = (message("assistant", "Done", time, usage=USAGE) for time in (LATER, LATER + 20))
    write(home, Chat(2, id="fork"), copied, own, parentSession=str(parent), timestamp=iso(LATER + 10))
    fork = by_id("pi")["fork"]
    assert (fork.facts.parent, fork.facts.automated, fork.tokens) == ("my_id", False, [13, 5, 40])


@pytest.mark.parametrize(("version", "continues"), [(1, False), (2, False), (3, True)])
def test_only_the_current_version_is_continued(home, version, continues):
    file = write(home, CHAT, version=version)
    [found] = read_all("pi")
    assert (said(found), found.offset) == (OPENING, file.stat().st_size if continues else 0)


def test_commands(home):
    file = str(write(home, CHAT))
    [found] = read_all("pi")
    assert ask(found, "resume") == ["pi", "--session", "my_id"]
    assert ask(found, "resume_in", "/new") == ["pi", "--session", file]
    assert (ask(found, "fork"), ask(found, "files")) == (["pi", "--fork", file], [file])
    assert READER.start("Go on") == ["pi", "Go on"]


def test_agent_folder_override(home, monkeypatch):
    monkeypatch.setenv("PI_CODING_AGENT_DIR", "~/other")
    write(home, CHAT, file=home / "other/sessions/--work-shop--/a.jsonl")
    write(home, Chat(2))
    assert [ask(found, "resume") for found in read_all("pi")] == [["pi", "--session", "my_id"]]


@pytest.mark.parametrize("ways", [["variable"], ["setting"], ["variable", "setting"]])
def test_with_a_custom_folder_everything_resumes_by_path(home, monkeypatch, ways):
    if "variable" in ways:
        monkeypatch.setenv("PI_CODING_AGENT_SESSION_DIR", str(home / "chats"))
    if "setting" in ways:
        write_json(home / ".pi/agent/settings.json", {"sessionDir": "~/chats"})
    written = [
        write(home, Chat(1)),
        write(home, Chat(2), file=home / "chats/flat.jsonl"),
        write(home, Chat(3), file=home / "chats/--work-shop--/nested.jsonl"),
    ]
    commands = sorted(ask(found, "resume") for found in read_all("pi"))
    assert commands == sorted(["pi", "--session", str(file)] for file in written)


def test_a_file_given_on_the_command_line_is_not_typed(home):
    write(home, CHAT, message("user", '<file name="/a.txt">\nnoise\n</file>\nExplain this', LATER))
    assert [said(found) for found in read_all("pi")] == [[*OPENING, ("user", "Explain this")]]
