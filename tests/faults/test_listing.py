"""Stores as they are found in the wild: odd names, stale side indexes, stray files, and files saved by other tools."""

import json
import os
import sqlite3
from contextlib import closing

import pytest
from inspecting import append, contents, doctor, everything, refusal
from running import configure, found, listed, run
from stores import Chat, claude, codex, opencode, store, write_json, write_lines, write_text

from fzf_ai.agents.registry import BUILT_IN

TURNS = [("Why is the zeppelin slow?", "Headwind."), ("Et maintenant, 設定?", "Ballast.")]
NEXT = claude.record(Chat(1), "user", "afterwards")


def test_directories_that_share_a_folder_name_are_told_apart(home):
    directories = ["/work/a_b", "/work/a-b", "/work/a.b", "/work/a/b", "/work/" + "long" * 80]
    for number, cwd in enumerate(directories):
        claude.write(home, Chat(number, cwd=cwd))
    assert sorted(row["cwd"] for row in listed()) == sorted(directories)


def test_another_conversation_s_id_in_the_records_is_not_taken(home):
    write_lines(claude.path(home, Chat(1)), claude.records(Chat(2)))
    codex.write(home, Chat(3), next(codex.records(Chat(4))))
    assert sorted(row["resume"][-1] for row in listed()) == [Chat(1).id, Chat(3).id]


def test_side_indexes_neither_hide_nor_add_a_conversation(home):
    folder = claude.write(home, Chat(1)).parent
    write_json(folder / "sessions-index.json", {"entries": [{"sessionId": Chat(2).id, "firstPrompt": "lost"}]})
    write_lines(home / ".claude/history.jsonl", [{"sessionId": Chat(2).id, "display": "lost"}])
    codex.write(home, Chat(3))
    codex.write(home, Chat(4, title="lost"))
    codex.delete(home, Chat(4))
    assert sorted(found("")) == [Chat(1).id, Chat(3).id]


def test_compacted_history_is_passed_over_undecoded(home):
    chat = Chat(1, TURNS)
    compacted = codex.record(chat.start, "compacted", replacement_history=list(codex.records(chat)))
    append(codex.write(home, chat, compacted), json.dumps(compacted, separators=(",", ":"))[:-9] + "\n")
    assert listed()[0]["messages"] == 4
    assert doctor()["warnings"] == []


def test_side_files_are_not_opened(home):
    """Opening one of these would hang."""
    side = claude.write(home, Chat(1)).with_suffix("") / "tool-results"
    side.mkdir(parents=True)
    os.mkfifo(side / "output.jsonl")
    assert found("") == [Chat(1).id]
    assert doctor()["warnings"] == []


def test_a_database_in_use_is_seen_with_its_log_and_its_event_table_is_not_read(home):
    opencode.write(home, Chat(1))
    with closing(sqlite3.connect(listed()[0]["source"], isolation_level=None)) as agent:
        agent.executescript("""
            PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0;
            DROP TABLE IF EXISTS event; CREATE VIEW event AS SELECT abs(-9223372036854775807 - 1) AS fails;""")
        opencode.write(home, Chat(2, TURNS))
        agent.execute("BEGIN IMMEDIATE")
        assert len(found("zeppelin")) == 1
        assert doctor()["warnings"] == []


def test_a_faulty_record_or_file_costs_only_itself(home):
    path = claude.write(home, Chat(1))
    append(path, "not JSON\n", "[]\n", "null\n", {"type": "user", "message": 7}, {"type": "from-the-future"}, NEXT)
    path.with_name("noise.jsonl").write_bytes(bytes(range(256)) * 20)
    path.with_name("folder.jsonl").mkdir()
    path.with_name("vanished.jsonl").symlink_to("nowhere")
    assert found("afterwards") == found("") == [Chat(1).id]
    report = run("fzf-ai", "doctor").stdout
    assert all(name in report for name in (path.name, "noise.jsonl", "folder.jsonl", "from-the-future"))


@pytest.mark.parametrize("agent", [agent.name for agent in BUILT_IN])
def test_a_fifo_or_a_link_loop_in_place_of_any_file_hangs_nothing(home, agent):
    store(agent).write(home, Chat(1, title="Named"))
    for path in list(contents(home)):
        saved = path.rename(home / "saved")
        for make in (os.mkfifo, lambda path: path.symlink_to(path)):
            make(path)
            assert len(listed("is:live | !zeppelin")) <= 1
            path.unlink()
        saved.rename(path)
    assert len(listed()) == 1


def test_links_that_lead_back_up_and_fifos_among_the_settings_hang_nothing(home):
    folder = claude.write(home, Chat(1)).parent
    (folder / "up").symlink_to(folder.parent)
    (folder.parent / "loop").symlink_to("loop")
    (home / ".claude/sessions").mkdir()
    for name in ("settings.json", "sessions/1.json"):
        os.mkfifo(home / ".claude" / name)
    assert found("-is:live") == [Chat(1).id]
    assert doctor()["warnings"] == ["claude: cannot read 1 path; see fzf-ai doctor"]
    assert not doctor("f00d")["findings"][0]["listed"]


def test_deep_nesting_costs_one_record(home):
    def nested(depth):
        return json.dumps(claude.record(Chat(1), "user", f"depth{depth}", deep="X")).replace(
            '"X"', "[" * depth + "]" * depth
        )

    append(claude.write(home, Chat(1)), nested(1000) + "\n", nested(200_000) + "\n", NEXT)
    assert found("depth1000 afterwards !depth200000") == [Chat(1).id]
    assert "nested too deeply" in run("fzf-ai", "doctor").stdout


def test_the_length_of_a_query_is_limited(home):
    claude.write(home, Chat(1))
    assert found("build " * 166) == [Chat(1).id]
    assert "the limit is 1,000" in refusal("fzf-ai-index", "-q", "x" * 100_000)


def reversed_keys(value):
    if isinstance(value, dict):
        return {key: reversed_keys(value[key]) for key in reversed(value)}
    return list(map(reversed_keys, value)) if isinstance(value, list) else value


def resaved(path):
    """With a BOM, CRLF, blank lines, spaces, escapes, other key order and no last newline."""
    text = path.read_text()
    if path.suffix == ".json":
        return "\ufeff" + json.dumps(reversed_keys(json.loads(text)), indent=2).replace("\n", "\r\n")
    return "\ufeff" + " \r\n\r\n".join(json.dumps(reversed_keys(json.loads(line))) for line in text.splitlines())


@pytest.mark.parametrize("agent", [agent.name for agent in BUILT_IN])
def test_files_saved_by_another_program_read_the_same(home, agent):
    store(agent).write(home, Chat(1, TURNS, title="Named"))
    paths = [path for path in contents(home) if path.suffix in (".json", ".jsonl")]
    before = listed(), everything()
    for path in paths:
        times = path.stat()
        path.write_bytes(resaved(path).encode())
        os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert (listed(), everything()) == before
    assert doctor()["warnings"] == []


def test_what_is_skipped_by_its_first_bytes_is_also_skipped_when_it_is_spelled_otherwise(home):
    chat = Chat(1)
    path = claude.write(
        home,
        chat,
        claude.record(chat, "user", [{"tool_use_id": "1", "type": "tool_result", "content": "zeppelin"}]),
        {"type": "file-history-snapshot", "snapshot": "zeppelin"},
    )
    before = everything()
    path.write_bytes(resaved(path).encode())
    assert everything() == before
    assert "zeppelin" not in before


def test_a_config_saved_by_another_program_reads_the_same(home):
    claude.write(home / "second", Chat(1))
    configure(b'\xef\xbb\xbf\r\n[ agents.claude ]\r\n\r\n  roots   =   [ "~/second/.claude" , ]  \r\nflags="--x"')
    assert listed()[0]["resume"][-1] == "--x"


def test_stores_are_never_written_and_our_files_are_owner_only(home, tmp_path):
    stores = tmp_path / "stores"
    for number, agent in enumerate(BUILT_IN):
        store(agent.name).write(stores, Chat(number))
    write_text(stores / ".claude/settings.json", "{}")

    def state():
        return {path: (content, path.stat().st_mtime_ns) for path, content in contents(stores).items()}

    before, id = state(), Chat(0).id
    for command in (
        ("fzf-ai-index", "build"),
        ("fzf-ai-preview", id, "--reasoning"),
        ("fzf-ai", "doctor"),
        ("fzf-ai", "mark", id, "--pin"),
        ("fzf-ai", "keep", id),
    ):
        run(*command, "--home", stores, umask=0)
    # SQLite makes these two for any reader of a database that has a write-ahead log.
    assert {
        path: value for path, value in state().items() if path in before or path.name[-4:] not in ("-shm", "-wal")
    } == before
    assert [path for path in home.rglob("*") if path.stat().st_mode & 0o077] == []
