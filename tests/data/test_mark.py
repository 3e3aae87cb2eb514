import json
import os
import sqlite3
import subprocess
import sys

import pytest
from inspecting import data, doctor, full_disk, refusal, unique_chat
from running import BIN, fake_agent, found, listed, own_bin, run
from stores import Chat, claude, codex, write_json

FIRST, SECOND = Chat(1), Chat(2, start=1_790_009_000)


@pytest.fixture(autouse=True)
def chats(home):
    claude.write(home, FIRST)
    codex.write(home, SECOND)


def mark(*arguments, **options):
    return json.loads(run("fzf-ai", "mark", "--json", *arguments, **options).stdout)


def inside_agent(name, *arguments, before="", **variables):
    """Has a fake agent pin the current conversation."""
    fake_agent(name, f"import subprocess\n{before}\nsubprocess.run([{str(BIN / 'fzf-ai')!r}, 'mark', '--pin'])")
    options = {"env": os.environ | variables, "stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
    return subprocess.run([own_bin() / name, *arguments], **options)


def test_marks_are_shown_searched_and_survive_a_rebuild():
    assert "not marked" in run("fzf-ai", "mark", FIRST.id).stdout
    assert not data().exists()
    mark(FIRST.id[:8], "--pin", "--name", "Cache \x1b[31mhunt", "--state", "paused")
    mark(FIRST.id, "--note", "ask Ines")
    shown = run("fzf-ai", "mark", FIRST.id).stdout
    assert shown == f"claude {FIRST.id}: pinned, name: Cache hunt, state: paused, note: ask Ines\n"
    for query in ("is:pinned", "is:paused", "hunt", "Ines"):
        assert found(query, "--rebuild") == [FIRST.id]


def test_each_part_can_be_cleared():
    mark(FIRST.id, "--pin", "--name", "a", "--state", "done", "--note", "b")
    blank = {"agent": "claude", "id": FIRST.id, "pinned": False, "name": "", "state": "", "note": ""}
    assert mark(FIRST.id, "--unpin", "--name", "", "--state", "none") == blank | {"note": "b"}
    assert mark(FIRST.id, "--clear", "--state", "blocked") == blank | {"state": "blocked"}
    assert mark(FIRST.id, "--clear") == blank


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--state", "sleepy"], "choose from: done"),
        (["--pin", "--unpin"], "contradict"),
        (["ffff", "--pin"], "no conversation has the id"),
        (["a000000", "--pin"], "fits 2 conversations"),
    ],
)
def test_bad_arguments_are_refused(arguments, cause):
    assert cause in run("fzf-ai", "mark", *arguments, check=False).stderr
    assert not data().exists()


def test_the_latest_conversation_is_never_assumed():
    result = inside_agent("claude")
    assert "cannot tell which claude conversation" in result.stderr
    assert found("is:pinned") == []


def test_the_nearest_agent_s_variable_decides():
    inside_agent("codex", CLAUDE_CODE_SESSION_ID=FIRST.id, CODEX_THREAD_ID=SECOND.id)
    assert found("is:pinned") == [SECOND.id]


def test_a_conversation_can_be_marked_before_its_first_prompt_is_written(home):
    inside_agent("claude", CLAUDE_CODE_SESSION_ID=Chat(3).id)
    claude.write(home, Chat(3))
    assert found("is:pinned") == [Chat(3).id]


def test_an_ancestor_is_known_by_its_command_line(home):
    claude.write(home, chat := unique_chat())
    inside_agent("claude", "--resume", chat.id)
    assert found("is:pinned") == [chat.id]


def test_an_ancestor_is_known_by_the_store(home):
    claude.write(home, chat := unique_chat())
    write_json(home / ".claude/sessions/1.json", {"pid": os.getpid(), "sessionId": chat.id})
    assert mark("--pin")["id"] == chat.id


@pytest.mark.parametrize("field", ["session_id", "transcript_path"])
def test_a_hook_is_heard_on_a_stdin_that_stays_open_and_gets_no_output(home, field):
    event = {field: FIRST.id if field == "session_id" else str(claude.path(home, FIRST)), "hook_event_name": "Stop"}
    reader, writer = os.pipe()
    with open(reader) as stdin, open(writer, "w") as agent:
        print(json.dumps(event, indent=1), file=agent, flush=True)
        result = run("fzf-ai", "mark", "--state", "paused", stdin=stdin, env=os.environ | {"CODEX_THREAD_ID": "outer"})
    assert result.stdout == ""
    assert found("is:paused") == [FIRST.id]


def test_a_silent_open_stdin_does_not_block():
    assert inside_agent("claude", before="os.dup2(os.pipe()[0], 0)", CLAUDE_CODE_SESSION_ID=FIRST.id).returncode == 0
    assert found("is:pinned") == [FIRST.id]


def test_a_hook_for_an_unknown_conversation_fails_without_blocking_the_agent():
    result = run("fzf-ai", "mark", "--pin", stdin=None, input='{"session_id": "a0"}', check=False)
    assert result.returncode == 1
    assert "is not listed" in result.stderr


def test_marks_made_at_once_are_all_stored(home):
    chats = [Chat(number) for number in range(10, 16)]
    for chat in chats:
        claude.write(home, chat)
    writers = [subprocess.Popen([sys.executable, BIN / "fzf-ai", "mark", chat.id, "--pin"]) for chat in chats]
    assert [writer.wait(60) for writer in writers] == [0] * len(chats)
    assert sorted(found("is:pinned")) == [chat.id for chat in chats]


@pytest.mark.parametrize("start", [0, 100, 4096])
def test_corrupt_data_is_reported_and_left_in_place(start):
    mark(FIRST.id, "--pin")
    path = data() / "data.sqlite"
    damaged = path.read_bytes()[:start].ljust(path.stat().st_size, b"\xa5")
    path.write_bytes(damaged)
    assert "left as it is" in refusal("fzf-ai", "mark", FIRST.id, "--unpin")
    assert "left as it is" in run("fzf-ai-index").stderr
    assert len(listed()) == 2
    assert str(path) in doctor()["data"]["faults"][0]
    assert path.read_bytes() == damaged


def test_data_of_a_newer_format_is_not_touched():
    mark(FIRST.id, "--pin")
    connection = sqlite3.connect(data() / "data.sqlite")
    connection.execute("PRAGMA user_version = 2")
    connection.close()
    assert "from a newer fzf-ai" in refusal("fzf-ai", "mark", FIRST.id, "--unpin")


def test_a_full_disk_loses_no_mark():
    mark(FIRST.id, "--note", "first")
    assert "cannot use your data" in refusal("fzf-ai", "mark", FIRST.id, "--note", "x" * 90_000, **full_disk(40_000))
    assert mark(FIRST.id)["note"] == "first"
