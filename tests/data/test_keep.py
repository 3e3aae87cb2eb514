import json
import os
import shutil
import time
from pathlib import Path

import pytest
import zstandard
from inspecting import append, cache, contents, data, doctor, everything, files_holding, full_disk, refusal
from running import calls, configure, fake_agent, found, listed, run
from stores import Chat, claude, codex, gemini, opencode, store, write_lines, write_text

from fzf_ai.agents.registry import BUILT_IN
from fzf_ai.index.snapshot import Snapshot
from fzf_ai.userdata import kept

TURNS = [("Why is the zeppelin slow?", "Headwind."), ("And now?", "Ballast.")]
IN_A_DATABASE = {"opencode", "crush", "goose", "hermes", "openclaw"}


@pytest.fixture
def chat(home):
    fake_agent("claude")
    chat = Chat(1, list(TURNS), cwd=str(home))
    claude.write(home, chat)
    return chat


def keep(*arguments):
    return run("fzf-ai", "keep", *arguments)


def archives():
    return sorted(data().glob("kept/*/*.zst"))


def resumed_bytes(home, chat):
    claude.path(home, chat).unlink(missing_ok=True)
    run("fzf-ai-resume", chat.id)
    return claude.path(home, chat).read_bytes()


def test_a_copy_outlasts_its_original_a_rebuild_and_the_cache(home, chat):
    keep(chat.id[:8])
    before = listed()
    claude.delete(home, chat)
    assert listed() == listed("--rebuild") == before
    shutil.rmtree(cache())
    shutil.rmtree(home / ".claude")
    assert found("zeppelin is:kept") == [chat.id]
    assert "Ballast" in run("fzf-ai-preview", chat.id, "--reasoning").stdout
    assert not (home / ".claude").exists()
    assert not list(cache().glob("unpacked/*"))


def test_resuming_puts_every_file_back_with_a_fresh_time(home, chat):
    path = claude.path(home, chat)
    write_text(path.with_suffix("") / "subagents/agent-1.jsonl", "{}\n")
    write_text(path.with_suffix("") / "tool-results/empty.txt", "")
    append(path, '{"half a line')
    os.utime(path, (1, 1))
    before = contents(home / ".claude")
    keep(chat.id)
    shutil.rmtree(home / ".claude/projects")
    run("fzf-ai-resume", chat.id)
    assert calls()[0]["argv"] == ["claude", "--resume", chat.id]
    assert "CLAUDE_CONFIG_DIR" not in calls()[0]["env"]
    assert contents(home / ".claude") == before
    assert path.stat().st_mtime > time.time() - 3600
    assert found("is:kept") == [chat.id]
    assert doctor()["data"]["only_kept"] == 0


@pytest.mark.parametrize("agent", [agent.name for agent in BUILT_IN if agent.name not in IN_A_DATABASE])
def test_each_agent_is_read_from_its_copy_and_restored(home, agent):
    chat = Chat(1, list(TURNS), title="Airships")
    store(agent).write(home, chat)
    (row,) = listed()
    keep(row["id"])
    before, text = listed(), everything()
    original = Path(row["source"]).read_bytes()
    store(agent).delete(home, chat)
    assert listed("--rebuild") == before
    assert everything() == text
    snapshot = Snapshot()
    details = snapshot.details(snapshot.rows()[0])
    snapshot.close()
    assert kept.is_copy(details)
    assert kept.restore(details).agent == agent
    assert Path(row["source"]).read_bytes() == original
    keep("--forget", row["id"])
    assert everything() == text


def test_an_append_adds_a_frame_and_a_rewrite_replaces_the_archive(home, chat):
    keep(chat.id)
    (archive,) = archives()
    first = archive.read_bytes()
    append(claude.path(home, chat), claude.record(chat, "user", "One more thing"))
    listed()
    assert archive.read_bytes().startswith(first)
    with zstandard.open(archive) as unpacked:
        assert unpacked.read() == claude.path(home, chat).read_bytes()
    chat.turns[1:] = [("Something else", "Quite."), ("And longer", "Yes.")]
    rewritten = claude.write(home, chat).read_bytes()
    listed()
    assert len(archives()) == 1
    assert resumed_bytes(home, chat) == rewritten


def test_side_files_that_expire_first_stay_in_the_copy(home, chat):
    side = write_text(claude.path(home, chat).with_suffix("") / "subagents/agent-1.jsonl", "{}\n")
    keep(chat.id)
    side.unlink()
    append(claude.path(home, chat), claude.record(chat, "user", "One more thing"))
    assert doctor()["data"]["only_kept"] == 0
    assert b"One more thing" in resumed_bytes(home, chat)
    assert side.read_text() == "{}\n"


def test_what_a_killed_append_left_is_dropped(home, chat):
    keep(chat.id)
    append(archives()[0], "half a frame")
    assert resumed_bytes(home, chat) == claude.write(home, chat).read_bytes()
    append(claude.path(home, chat), claude.record(chat, "user", "One more thing"))
    expected = claude.path(home, chat).read_bytes()
    listed()
    assert resumed_bytes(home, chat) == expected


@pytest.mark.parametrize(
    "damage",
    [
        lambda old: b"",
        lambda old: old[: len(old) // 2],
        lambda old: b"\0" * len(old),
        lambda old: old.replace(b"Headwind", b'"\0\0\0\0\0\0\0'),
        lambda old: old.replace(b"zeppelin", b"tortoise") * 2,
    ],
    ids=["emptied", "cut", "zeroed", "garbled", "begun anew"],
)
def test_a_damaged_original_never_replaces_the_copy(home, chat, damage):
    path = claude.path(home, chat)
    whole = path.read_bytes()
    keep(chat.id)
    path.write_bytes(damage(whole))
    assert len(listed()) == 1
    assert resumed_bytes(home, chat) == whole


def test_a_copy_that_is_held_back_is_reported(home, chat):
    keep(chat.id)
    claude.write(home, Chat(1, TURNS[:1], cwd=chat.cwd))
    assert "has lost messages" in doctor()["data"]["faults"][0]
    assert "has lost messages" in run("fzf-ai", "keep", chat.id, check=False).stderr


def test_an_appended_rewind_is_kept(home):
    chat = Chat(1, list(TURNS))
    gemini.write(home, chat)
    path = Path(listed()[0]["source"])
    keep(chat.id)
    second_prompt = next(line for line in path.read_text().splitlines() if "And now" in line)
    append(path, {"$rewindTo": json.loads(second_prompt)["id"]})
    assert listed()[0]["messages"] == 2
    assert doctor()["data"]["faults"] == []
    with zstandard.open(archives()[0]) as unpacked:
        assert unpacked.read() == path.read_bytes()


def test_nothing_is_restored_over_an_existing_file(home, chat):
    keep(chat.id)
    claude.path(home, chat).write_text("")
    assert found("zeppelin") == [chat.id]
    assert "move that file away" in refusal("fzf-ai-resume", chat.id)
    assert claude.path(home, chat).read_text() == ""
    assert not calls()


@pytest.mark.parametrize("fork_survives", [True, False])
def test_a_fork_is_kept_with_the_file_it_depends_on(home, fork_survives):
    fake_agent("codex")
    parent, fork = Chat(1, TURNS[:1]), Chat(2, TURNS[1:], cwd=str(home), title="Airships")
    codex.write(home, parent)
    codex.write(home, fork, history_base={"thread_id": parent.id, "end_ordinal_exclusive": 99})
    before = contents(home / ".codex/sessions")
    keep(fork.id)
    codex.delete(home, parent)
    if not fork_survives:
        codex.delete(home, fork)
        (home / ".codex/session_index.jsonl").unlink()
    assert found("zeppelin Ballast Airships") == found("zeppelin Ballast Airships", "--rebuild") == [fork.id]
    run("fzf-ai-resume", fork.id)
    assert contents(home / ".codex/sessions") == before
    assert doctor()["data"]["only_kept"] == 0


def test_a_copy_follows_a_file_that_moves(home):
    chat = Chat(1)
    path = codex.write(home, chat)
    keep(chat.id)
    moved = write_lines(home / ".codex/archived_sessions" / path.name, codex.records(chat))
    path.unlink()
    listed()
    moved.unlink()
    assert [row["source"] for row in listed()] == [str(moved)]


def test_keep_all_copies_new_conversations_and_passes_over_databases(home, chat):
    opencode.write(home, Chat(2))
    configure('keep = "all"')
    assert found("is:kept") == [chat.id]
    later = Chat(3)
    codex.write(home, later)
    assert not run("fzf-ai-index").stderr
    codex.delete(home, later)
    assert sorted(found("is:kept")) == [chat.id, later.id]
    before = {path: path.stat().st_mtime_ns for path in contents(data())}
    listed("--rebuild")
    assert {path: path.stat().st_mtime_ns for path in contents(data())} == before


def test_a_database_row_is_refused_and_the_others_are_kept(home, chat):
    opencode.write(home, Chat(2))
    result = run("fzf-ai", "keep", found("agent:opencode")[0], chat.id, "--json", check=False)
    assert result.returncode == 1
    assert "shared database" in result.stderr
    assert json.loads(result.stdout)["id"] == chat.id


def test_forgetting_the_last_copy_takes_its_text_out_of_the_index(home, chat):
    claude.write(home, Chat(2))
    keep(chat.id)
    claude.delete(home, chat)
    assert "removed" in keep("--forget", chat.id[:8]).stdout
    assert not files_holding(cache(), "zeppelin")
    assert not contents(data())
    assert found("") == [Chat(2).id]


@pytest.mark.parametrize("pattern", ["*.zst", "manifest.json"])
def test_a_damaged_copy_is_reported_and_left_in_place(home, chat, pattern):
    keep(chat.id)
    (path,) = data().glob(f"kept/*/{pattern}")
    path.write_bytes(path.read_bytes()[:40] + b"\xff" * 20 + path.read_bytes()[60:])
    before = contents(data())
    assert "is damaged" in run("fzf-ai", "keep", chat.id, check=False).stderr
    claude.delete(home, chat)
    assert "see `fzf-ai doctor`" in run("fzf-ai-index").stderr
    assert "is damaged" in doctor()["data"]["faults"][0]
    assert contents(data()) == before
    assert "removed" in keep("--forget", chat.id).stdout


def test_a_full_disk_leaves_no_half_copy(home, chat):
    append(claude.path(home, chat), {"type": "system", "noise": os.urandom(1 << 20).hex()})
    listed()
    assert "File too large" in refusal("fzf-ai", "keep", chat.id, **full_disk(1 << 19))
    assert not contents(data())


def test_copies_belong_to_the_home_that_they_came_from(home, chat, tmp_path):
    other = Chat(2)
    claude.write(tmp_path / "other", other)
    keep(other.id, "--home", tmp_path / "other")
    claude.delete(tmp_path / "other", other)
    assert found("") == [chat.id]
    assert found("", "--home", tmp_path / "other") == [other.id]


def test_any_id_can_name_a_copy(home):
    chat = Chat(1, id="../a b%20/é")
    write_lines(codex.path(home, Chat(1)), codex.records(chat))
    keep(chat.id)
    codex.delete(home, Chat(1))
    assert found("is:kept") == [chat.id]
    assert len(list(data().glob("kept/*/manifest.json"))) == 1
