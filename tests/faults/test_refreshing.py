"""The index after changes that are easy to miss, and after faults of its own."""

import fcntl
import os
import random
import shutil
import sqlite3
from contextlib import closing

import pytest
from inspecting import append, cache, contents, doctor, everything, full_disk, refusal
from running import found, listed, run
from stores import Chat, claude, codex, json_line, write_text

from fzf_ai.index.batch import BOOKMARK_BYTES
from fzf_ai.index.refresh import refresh
from fzf_ai.index.snapshot import Snapshot

CHAT = Chat(1, [("alpha", "bravo")])
PADDING = {"type": "system", "content": "x " * BOOKMARK_BYTES}


@pytest.fixture(params=["small", "large"])
def path(home, request):
    """Only a large file is read on from where the last refresh stopped."""
    path = claude.write(home, CHAT, *[PADDING] * (request.param == "large"))
    assert found("alpha") == [CHAT.id]
    return path


@pytest.fixture
def many(home):
    for number in range(300):
        turns = [(f"question {number} " + "about things " * 20, f"answer {number}")]
        (claude if number % 2 else codex).write(home, Chat(number, turns, start=1_790_000_000 + number))
    return everything()


def test_half_a_line_is_read_once_it_is_whole(path):
    line = json_line(claude.record(CHAT, "user", "charlie"))
    for piece, messages in ((line[:90], 2), (line[90:-1], 3), ("\n", 3), (line, 4)):
        append(path, piece)
        assert listed()[0]["messages"] == messages
    assert everything() == everything("--rebuild")
    assert doctor()["warnings"] == []


@pytest.mark.parametrize("new", [b"zulu", b"zebra", b"zeppelin"], ids=["shorter", "same size", "longer"])
@pytest.mark.parametrize("replaced", [False, True])
@pytest.mark.parametrize("age", [0, 1000])
def test_any_change_is_noticed_whatever_the_time_says(path, new, replaced, age):
    times, target = path.stat(), path.with_name("new") if replaced else path
    target.write_bytes(path.read_bytes().replace(b"alpha", new))
    os.utime(target, ns=(times.st_atime_ns, times.st_mtime_ns - age * 10**9))
    target.rename(path)
    assert f"\t{new.decode()} bravo\n" in everything()


@pytest.mark.parametrize("folder", [".claude", ".claude/projects", ".claude/projects/-work-shop"])
def test_an_unreadable_store_keeps_its_rows_and_a_deleted_one_does_not(home, folder):
    """A link to itself is unreadable even for root."""
    claude.write(home, CHAT)
    before = everything()
    (home / folder).rename(home / "away")
    (home / folder).symlink_to(home / folder)
    assert everything() == before
    assert doctor()["warnings"] == ["claude: cannot read 1 path; see fzf-ai doctor"]
    (home / folder).unlink()
    assert everything() == ""


@pytest.mark.parametrize("folder", [".claude", ".claude/projects", ".claude/projects/-work-shop"])
def test_a_store_on_a_disk_that_is_unplugged_keeps_its_rows(home, folder):
    claude.write(home, CHAT)
    (home / folder).rename(home / "disk")
    (home / folder).symlink_to(home / "disk")
    before = everything()
    (home / "disk").rename(home / "unplugged")
    assert everything() == before


def test_rows_appear_newest_first_and_a_refresh_that_is_cut_short_is_finished_later(home, monkeypatch):
    monkeypatch.setenv("FZFAI_INDEX_JOBS", "1")
    chats = [Chat(number) for number in range(400)]
    for number, chat in enumerate(chats):
        os.utime(claude.write(home, chat), (2e9 - number,) * 2)

    def quit_after_first_rows(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        refresh(quit_after_first_rows)
    early = sorted(found("", "--no-refresh"))
    assert 0 < len(early) < len(chats)
    assert early == [chat.id for chat in chats[: len(early)]]
    assert len(listed()) == len(chats)


def test_a_file_that_vanishes_between_the_scan_and_the_read_is_no_fault(home):
    path = claude.write(home, CHAT)
    claude.write(home, Chat(2))
    assert refresh(lambda done, total: path.unlink(missing_ok=True)) == [0, 0]
    assert found("", "--no-refresh") == [Chat(2).id]


def test_a_reader_does_not_wait_for_the_writer(home):
    claude.write(home, CHAT)
    before = everything()
    with (
        (cache() / "index/lock").open("w") as lock,
        closing(sqlite3.connect(cache() / "index/catalog.sqlite")) as writer,
    ):
        fcntl.flock(lock, fcntl.LOCK_EX)
        writer.execute("DELETE FROM conversations")
        assert everything("--no-refresh") == before


def garbage_in_the_middle(content):
    start, length = len(content) // 4, len(content) // 2
    return content[:start] + random.Random(1).randbytes(length) + content[start + length :]


@pytest.mark.parametrize("arguments", [[], ["--no-refresh"]])
@pytest.mark.parametrize(
    "damage",
    [
        lambda _: None,
        lambda _: b"",
        lambda old: old[: len(old) // 2],
        lambda old: b"\xfe" * len(old),
        garbage_in_the_middle,
    ],
    ids=["removed", "emptied", "cut", "overwritten", "garbage in the middle"],
)
def test_a_damaged_file_of_the_cache_is_made_again(many, damage, arguments):
    for pattern in ("index/catalog.sqlite", "index/*.segment", "index/lock", "memo/*"):
        checkpoint()
        path = max(cache().glob(pattern), key=lambda path: path.stat().st_size)
        content = damage(path.read_bytes())
        path.unlink() if content is None else path.write_bytes(content)
        assert everything(*arguments) == many, path


def checkpoint():
    with closing(sqlite3.connect(cache() / "index/catalog.sqlite")) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def catalog_sql(script):
    with closing(sqlite3.connect(cache() / "index/catalog.sqlite")) as connection:
        connection.executescript(script)


@pytest.mark.parametrize(
    "table", ["settings", "stores", "sources", "conversations", "conversations_by_time", "details", "segments", "parts"]
)
def test_garbage_in_any_table_is_repaired(many, table):
    preview = run("fzf-ai-preview", Chat(7).id).stdout
    for command, expected in ((("fzf-ai-index", "--all"), many), (("fzf-ai-preview", Chat(7).id), preview)):
        checkpoint()
        with closing(sqlite3.connect(cache() / "index/catalog.sqlite")) as connection:
            (page,) = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", (table,)).fetchone()
        with (cache() / "index/catalog.sqlite").open("r+b") as file:
            file.seek(4096 * (page - 1))
            file.write(b"\xfe" * 4096)
        assert run(*command).stdout == expected


@pytest.mark.parametrize(
    "script",
    [
        "UPDATE settings SET format = '0.0.1/0'",
        "DROP TABLE settings",
        "UPDATE details SET data = x'fefefe'",
        "UPDATE stores SET memory = x'fefefe'",
        "UPDATE stores SET problems = x'fefefe'",
        "UPDATE conversations SET row = x'fefefe'",
        "UPDATE parts SET segment = 7",
    ],
)
def test_an_old_or_inconsistent_catalog_is_rebuilt(home, script):
    path = codex.write(home, Chat(1, title="Named"))
    listed()
    catalog_sql(script)
    assert "Why is the build slow?" in run("fzf-ai-preview", Chat(1).id).stdout
    catalog_sql(script)
    assert listed("build")[0]["resume"]
    catalog_sql(script)
    append(path, "\n")
    assert "Why is the build slow?" in everything()


def test_garbage_in_the_log_is_survived(many):
    for suffix in ("-wal", "-shm"):
        (cache() / f"index/catalog.sqlite{suffix}").write_bytes(b"\xfe" * 40_000)
    assert everything() == many


@pytest.mark.parametrize("name", ["catalog.sqlite", "lock", "stray.segment"])
def test_a_folder_in_place_of_a_file_is_cleared_away_or_named(many, name):
    (cache() / "index" / name).unlink(missing_ok=True)
    (cache() / "index" / name).mkdir()
    result = run("fzf-ai-index", "--all", "--rebuild", check=False)
    assert result.stdout == many or name in result.stderr


@pytest.mark.parametrize("room", [0, 10_000, 70_000, 150_000])
def test_a_full_disk_is_named_and_the_next_run_is_whole(many, room):
    shutil.rmtree(cache())
    message = refusal("fzf-ai-index", **full_disk(room))
    assert f"the index in {cache()}" in message
    assert "full" in message or "too large" in message
    assert everything() == many


def test_a_cache_that_cannot_be_made_is_named(home):
    claude.write(home, CHAT)
    write_text(home / ".cache", "a file in the way")
    assert f"cannot write the index in {cache()}" in refusal("fzf-ai-index")


def test_an_open_search_survives_a_rebuild(many):
    snapshot = Snapshot()
    before = contents(cache())
    everything("--rebuild")
    assert contents(cache()) != before
    assert len(snapshot.rows()) == 300
    snapshot.close()
    assert everything() == many
