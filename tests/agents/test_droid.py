import pytest
from stores import Chat, read_all, write_json
from stores.droid import message, write
from stores.observed import ask, by_id, events, version

from fzf_ai.agents.droid import READER

CHAT = Chat(1, id="one")
LATER = CHAT.start + 100


def test_reads_a_conversation(home):
    blocks = [
        {"type": "thinking", "thinking": "Hmm"},
        {"type": "tool_use", "name": "Execute", "input": {"command": "make"}},
        {"type": "tool_use", "name": "Create", "input": {"file_path": "/a.py"}},
    ]
    usage = {"inputTokens": 10, "outputTokens": 5, "cacheCreationTokens": 3, "cacheReadTokens": 40}
    write(
        home,
        CHAT,
        message("assistant", blocks, LATER, modelId="opus"),
        message("user", [{"type": "tool_result", "content": "noise"}], LATER),
        *(message("user", "noise", LATER, visibility=only) for only in ("llm_only", "user_only")),
        message("user", "noise", LATER, hiddenFromUserViews=True),
        message("user", "<system-reminder>a</system-reminder>Go<system-notification>b</system-notification>", LATER),
        {"type": "compaction_state", "summaryText": "Recap"},
        settings={"model": "other", "autonomyMode": "auto-high", "archivedAt": "2026-01-01", "tokenUsage": usage},
        lastCwd="/moved",
        parent="zero",
    )
    [found] = read_all("droid")
    assert events(found) == [
        *[("user", "Why is the build slow?"), ("assistant", "The cache is cold.")],
        *[("reasoning", "Hmm"), ("command", "make"), ("tool", "/a.py"), ("edit", "/a.py"), ("user", "Go")],
    ]
    facts = found.facts
    assert (facts.cwd, facts.directories, facts.parent) == ("/moved", ("/moved", "/work/shop"), "zero")
    assert (facts.model, facts.auto_approve, facts.archived, found.tokens) == ("opus", True, True, [13, 5, 40])


@pytest.mark.parametrize(
    ("header", "title"), [({}, ""), ({"title": "Speed"}, "Speed"), ({"title": "Why", "sessionTitle": "Old"}, "Old")]
)
def test_titles(home, header, title):
    write(home, CHAT, **header)
    assert by_id("droid")["one"].facts.title == title


def test_tags_tell_people_from_automation_and_subagents(home):
    for tag in "exec", "automation", "mission-worker", "subagent", "btw-fork", "other":
        write(home, Chat(1, id=tag), settings={"tags": [{"name": tag}]})
    write(home, Chat(2), callingSessionId="other")
    automated = {id: found.facts.automated for id, found in by_id("droid").items()}
    assert automated == {"exec": True, "automation": True, "mission-worker": True, "other": False}


def test_flat_files_are_listed_and_side_questions_are_not(home, monkeypatch):
    monkeypatch.setenv("FACTORY_HOME_OVERRIDE", str(home / "other"))
    file = write(home / "other", CHAT)
    file.rename(file.parents[1] / file.name)
    write(home / "other", Chat(2, cwd="btw"))
    assert {id: found.facts.automated for id, found in by_id("droid").items()} == {"one": False}


def test_a_change_of_settings_alone_is_noticed(home):
    file = write(home, CHAT)
    [before] = read_all("droid")
    write_json(file.with_suffix(".settings.json"), {"archivedAt": "2026-01-01"})
    assert version(by_id("droid")["one"]) != version(before)


def test_commands(home):
    file = write(home, CHAT)
    [found] = read_all("droid")
    assert (ask(found, "resume"), ask(found, "fork")) == (["droid", "--resume", "one"], ["droid", "--fork", "one"])
    assert ask(found, "files") == [str(file), str(file.with_suffix(".settings.json"))]
    assert (READER.start("Go on"), READER.auto_approve_flags) == (["droid", "Go on"], ("--auto", "high"))
    assert not READER.appends  # a new title moves every offset
