import pytest
from stores import Chat, pi, read_all, said, write_json
from stores.observed import ask, by_id, events, version
from stores.openclaw import path, write
from stores.pi import message
from stores.sqlite import database, put

from fzf_ai.agents.openclaw import READER

CHAT = Chat(1, id="one")
OPENING = [("user", "Why is the build slow?"), ("assistant", "The cache is cold.")]
LATER = CHAT.start + 100
MAIN = "agent:main:main"


def write_file(home, chat, name=""):
    return pi.write(home, chat, file=home / ".openclaw/agents/main/sessions" / (name or f"{chat.id}.jsonl"))


def test_reads_plain_and_compressed_events_past_a_broken_one(home):
    long = "word " * 400 + "end"
    blocks = [{"type": "output_text", "text": long}, {"type": "toolCall", "name": "exec", "arguments": {"cmd": "ls"}}]
    reply = message("assistant", blocks, LATER, model="gpt", usage={"input": 9, "output": 4, "cacheRead": 2})
    more = message("toolResult", "noise", LATER), {"type": "reset"}, reply, message("assistant", "NO_REPLY", LATER)
    write(home, CHAT, *more, display_name="Speed", archived_at=5, fork_source_session_id="zero")
    with database(path(home)) as db:
        put(db, "transcript_events", session_id="one", seq=-1, event_zstd=b"broken")
    [found] = read_all("openclaw")
    assert events(found) == [*OPENING, ("assistant", long), ("command", "ls")]
    facts = found.facts
    assert (facts.id, facts.cwd, facts.title, facts.model) == ("one", "/work/shop", "Speed", "gpt")
    assert (facts.archived, facts.parent, found.tokens, sum(found.problems.values())) == (True, "zero", [9, 4, 2], 1)


@pytest.mark.parametrize(
    ("stored", "typed"),
    [
        ("[Mon 2026-09-21 14:13 UTC] Hi\n[message_id: 7]", "Hi"),
        ("[Telegram Ann id:4 2026-09-21] Hi", "Hi"),
        ('Sender ⟦openclaw:ctx⟧\n```json\n{"a":\n\n1}\n```\n\n[Mon 2026-09-21 14:13 UTC] Hi', "Hi"),
        ("Chat (untrusted metadata):\nname: Ann\nroom: 4\n\nHi", "Hi"),
        ("Hi<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>\nnoise\n<<<END_OPENCLAW_INTERNAL_CONTEXT>>>", "Hi"),
        ("[WIP] Hi\n```json\n{}\n```", "[WIP] Hi\n```json\n{}\n```"),
        ("[Mon 2026-09-21 14:13 UTC] [OpenClaw heartbeat poll]", None),
        ("Please read HEARTBEAT.md now", None),
        ("A new session was started via /new or /reset.", None),
    ],
)
def test_only_typed_words_are_prompts(home, stored, typed):
    write(home, Chat(1, [(stored, "HEARTBEAT_OK")]))
    assert [said(found) for found in read_all("openclaw")] == [[("user", typed)] if typed else []]


def test_automated_runs(home):
    write(home, Chat(1, id="human"), created_via="channel")
    write(home, Chat(2, id="cron", automated=True))
    write(home, Chat(3, id="hook"), key="agent:main:hook:mail")
    write(home, Chat(4, id="spawned"), spawned_by=MAIN)
    write(home, Chat(5, id="internal"), created_via="internal")
    write(home, Chat(6, [("[cron:1 daily] Report", "Done")], id="prompted"))
    write(home, Chat(7, id="child"), key="agent:main:subagent:7")
    automated = {id: found.facts.automated for id, found in by_id("openclaw").items()}
    assert automated == {"human": False} | dict.fromkeys(["cron", "hook", "spawned", "internal", "prompted"], True)


def test_only_the_current_transcript_of_a_key_resumes(home):
    write(home, CHAT, key=MAIN)
    [before] = read_all("openclaw")
    write(home, Chat(2, id="two", title="Mine"), key=MAIN, display_name="Theirs")
    old, new = by_id("openclaw").values()
    assert version(old) != version(before)
    assert (ask(old, "resume"), old.facts.title, new.facts.title) == (None, "", "Mine")
    assert "only the current transcript" in ask(old, "caveat")
    assert ask(new, "resume") == ask(new, "resume_in", "/new") == ["openclaw", "tui", "--session", MAIN]
    assert (ask(new, "fork"), ask(new, "files"), "Gateway" in ask(new, "caveat")) == (None, [], True)


def test_a_rewrite_of_the_same_length_is_noticed(home):
    write(home, CHAT)
    [before] = read_all("openclaw")
    write(home, Chat(1, [("Other", "Words")], id="one"))
    assert version(by_id("openclaw")["one"]) != version(before)


def test_files_resume_if_the_index_names_them(home):
    with database(path(home), "CREATE TABLE auth_profile_store (secret TEXT)"):
        file = write_file(home, CHAT)
    write_file(home, Chat(2, id="unnamed"))
    for name in "x.trajectory.jsonl", "x.checkpoint.1.jsonl", "x.jsonl.deleted.1", "x.jsonl.reset.1", "x.jsonl.zst":
        write_file(home, Chat(3), name)
    write_json(file.with_name("sessions.json"), {MAIN: {"sessionId": "one", "label": "Mine", "displayName": "Theirs"}})
    assert {id: (one.facts.title, said(one), ask(one, "resume")) for id, one in by_id("openclaw").items()} == {
        "one": ("Mine", OPENING, ["openclaw", "tui", "--session", MAIN]),
        "unnamed": ("", OPENING, None),
    }


def test_the_database_supersedes_the_files(home):
    write(home, CHAT)
    write_file(home, CHAT)
    write_json(write_file(home, Chat(2, id="left")).with_name("sessions.json"), {MAIN: {"sessionId": "left"}})
    found = by_id("openclaw")
    assert (found["one"].source.path, ask(found["left"], "resume")) == (str(path(home)), None)
    assert "doctor --fix" in ask(found["left"], "caveat")


@pytest.mark.parametrize(
    ("variable", "folder", "flags"),
    [
        ("OPENCLAW_STATE_DIR", "other", []),
        ("OPENCLAW_HOME", "other/.openclaw", []),
        ("UNRELATED", ".clawdbot", []),
        ("UNRELATED", ".openclaw-work", ["--profile", "work"]),
    ],
)
def test_locations(home, monkeypatch, variable, folder, flags):
    monkeypatch.setenv(variable, "~/other")
    write(home, CHAT, key=MAIN, file=home / folder / "agents/main/agent/openclaw-agent.sqlite")
    assert [ask(found, "resume") for found in read_all("openclaw")] == [["openclaw", *flags, "tui", "--session", MAIN]]


def test_each_start_has_a_new_key():
    first, second = READER.start("Go on"), READER.start("Go on")
    assert first.pop(3) != second.pop(3)
    assert first == ["openclaw", "tui", "--session", "--message", "Go on"]
