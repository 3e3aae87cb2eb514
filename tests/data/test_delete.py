import os
import pty
import sys
from pathlib import Path

import pytest
from inspecting import append, cache, contents, data, files_holding, refusal, unique_chat
from running import found, listed, run
from stores import Chat, claude, codex, opencode, store, write_json, write_lines, write_text

from fzf_ai.agents.registry import BUILT_IN

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the trash is not under $HOME")
TURNS = [("Rotate the zeppelin key", "Done, zeppelin.")]


@pytest.fixture
def chat(home):
    (home / ".local/share").mkdir(parents=True)
    claude.write(home, Chat(2))
    claude.write(home, chat := unique_chat(TURNS, title="On the zeppelin"))
    return chat


def delete(id):
    return run("fzf-ai", "delete", id, "--yes")


def trashed(home):
    return sorted(path.name for path in home.glob(".local/share/Trash/files/*"))


def test_the_files_go_to_the_trash_and_the_text_leaves_every_file_of_ours(home, chat):
    path = claude.path(home, chat)
    write_text(path.with_suffix("") / "tool-results/1.txt", "output")
    run("fzf-ai", "mark", chat.id, "--note", "the zeppelin note")
    run("fzf-ai", "keep", chat.id)
    append(path, claude.record(chat, "user", "zeppelin again"))
    assert found("zeppelin") == [chat.id]
    assert str(path) in delete(chat.id).stdout
    assert trashed(home) == sorted([chat.id, path.name, f"claude@{chat.id}"])
    assert not files_holding(cache(), "zeppelin")
    assert not files_holding(data(), "zeppelin")
    assert found("") == found("", "--rebuild") == [Chat(2).id]


@pytest.mark.parametrize(("answer", "remaining"), [("y\n", 1), ("\n", 2), ("no\n", 2), ("\x04", 2)])
def test_the_question_names_the_files(home, chat, answer, remaining):
    keyboard, terminal = pty.openpty()
    with open(keyboard, "w") as keys, open(terminal) as stdin:
        print(answer, end="", file=keys, flush=True)
        asked = run("fzf-ai", "delete", chat.id, stdin=stdin, check=False).stderr
    assert str(claude.path(home, chat)) in asked
    assert "kept copy, mark and summary" in asked
    assert len(listed()) == remaining


def test_without_a_terminal_it_needs_yes(chat):
    assert "add --yes" in run("fzf-ai", "delete", chat.id, check=False).stderr
    assert len(listed()) == 2


def test_a_running_conversation_is_refused(home, chat):
    write_json(home / ".claude/sessions/1.json", {"pid": os.getpid(), "sessionId": chat.id})
    assert f"open in process {os.getpid()}" in refusal("fzf-ai", "delete", chat.id, "--yes")


def test_a_file_that_a_fork_depends_on_is_refused_until_the_fork_is_gone(home, chat):
    parent, fork = unique_chat(), unique_chat()
    codex.write(home, parent)
    codex.write(home, fork, history_base={"thread_id": parent.id, "end_ordinal_exclusive": 99})
    assert f"{fork.id} depends on" in refusal("fzf-ai", "delete", parent.id, "--yes")
    delete(fork.id)
    assert found("agent:codex") == [parent.id]
    delete(parent.id)
    assert found("agent:codex") == []


def test_a_database_row_is_refused(home):
    opencode.write(home, unique_chat())
    assert "opencode's database" in refusal("fzf-ai", "delete", listed()[0]["id"], "--yes")


def test_another_file_with_the_same_id_goes_too(home, chat):
    write_lines(home / ".claude/projects/moved" / f"{chat.id}.jsonl", claude.records(chat))
    delete(chat.id)
    assert found("") == [Chat(2).id]


def test_a_conversation_that_is_only_kept_can_be_deleted(home, chat):
    run("fzf-ai", "keep", chat.id)
    claude.delete(home, chat)
    delete(chat.id)
    assert trashed(home) == [f"claude@{chat.id}"]
    assert not files_holding(cache(), "zeppelin")


def test_if_the_trash_cannot_be_used_nothing_is_lost(home, chat):
    write_text(home / ".local/share/Trash", "a file in the way")
    run("fzf-ai", "mark", chat.id, "--pin")
    run("fzf-ai", "keep", chat.id)
    assert "cannot move" in refusal("fzf-ai", "delete", chat.id, "--yes")
    assert found("is:pinned is:kept") == [chat.id]
    assert claude.path(home, chat).exists()


@pytest.mark.parametrize("agent", [agent.name for agent in BUILT_IN])
def test_each_agent_loses_that_conversation_alone_or_nothing(home, agent):
    (home / ".local/share").mkdir(parents=True)
    store(agent).write(home, unique_chat())
    others = listed()
    store(agent).write(home, unique_chat(TURNS, start=1_790_100_000))
    (row,) = listed("zeppelin")
    before = Path(row["source"]).read_bytes()
    result = run("fzf-ai", "delete", row["id"], "--yes", check=False)
    if result.returncode:
        assert "database" in result.stderr
        assert Path(row["source"]).read_bytes() == before
    else:
        assert listed() == others
        assert before in contents(home / ".local/share/Trash").values()
