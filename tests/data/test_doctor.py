import os
import time

import pytest
from inspecting import append, cache, contents, data, doctor, full_disk
from running import configure, fake_agent, listed, run
from stores import Chat, claude, codex, gemini, write_json, write_lines, write_text

SECRET = [("The zeppelin password", "It is zeppelin.")]
NEW_FORMAT = [{"type": "utterance", "words": "zeppelin"}] * 4


def first_store(agent, report):
    return next(entry for entry in report["agents"] if entry["agent"] == agent)["stores"][0]


def aged(path, days):
    os.utime(path, (time.time() - days * 86_400,) * 2)
    return path


def test_the_report_says_what_was_found_and_skipped_but_shows_no_text(home):
    fake_agent("claude")
    path = claude.write(home, Chat(1, SECRET, title="zeppelin"), {"type": "novelty"})
    append(path, "zeppelin, not JSON\n", {"type": "user", "message": "zeppelin"})
    claude.write(home, Chat(2, SECRET, automated=True))
    claude.write(home, Chat(3, []))
    os.mkfifo(path.with_name("pipe.jsonl"))
    codex.write(home, Chat(4, SECRET, title="zeppelin"), source={"subagent": "review"})
    run("fzf-ai", "mark", Chat(1).id, "--name", "zeppelin", "--note", "zeppelin")
    text = run("fzf-ai", "doctor").stdout
    for expected in (
        *("claude is at ", "codex is not on PATH", "nothing in ~/.factory", "fzf             0.", "1 mark,"),
        *("~/.claude: 2 conversations, of which 1 automated", "no prompt (1)", "subagent (1)", "novelty (1)"),
        *("pipe.jsonl: not a regular file", "not valid JSON (1)", "claude: cannot read 1 path, skipped 2 damaged"),
    ):
        assert expected in text
    for arguments in ([], ["--json"], ["a000"], [path], [path, "--json"]):
        assert "zeppelin" not in run("fzf-ai", "doctor", *arguments).stdout


def test_a_healthy_store_has_no_warning_while_a_line_is_being_written(home):
    append(claude.write(home, Chat(1)), '{"type":"user","mess')
    claude.write(home, Chat(2, []))
    assert doctor()["warnings"] == []


def test_a_store_that_yields_nothing_is_never_silently_empty(home):
    write_lines(claude.path(home, Chat(1)), NEW_FORMAT)
    assert doctor()["warnings"] == ["claude: no conversation found in its 1 file; see fzf-ai doctor"]


def test_a_change_of_format_is_noticed_beside_older_conversations(home):
    aged(claude.write(home, Chat(1)), 1)
    write_lines(claude.path(home, Chat(2)), NEW_FORMAT)
    assert doctor()["warnings"] == ["claude: its newest file is in an unknown format; see fzf-ai doctor"]


def test_expiry_counts_what_is_neither_kept_nor_automated(home):
    for number, days in enumerate((22, 24, 29, 40)):
        aged(claude.write(home, Chat(number)), days)
    aged(claude.write(home, Chat(4, automated=True)), 29)
    aged(codex.write(home, Chat(5)), 400)
    assert doctor()["warnings"] == ["3 claude conversations expire within 7 days (cleanupPeriodDays)"]
    run("fzf-ai", "keep", Chat(2).id, Chat(3).id)
    assert doctor()["warnings"] == ["1 claude conversation expires within 7 days (cleanupPeriodDays)"]
    settings = write_json(home / ".claude/settings.json", {"cleanupPeriodDays": 365})
    before = settings.read_bytes()
    assert doctor()["warnings"] == []
    assert settings.read_bytes() == before


def test_gemini_s_retention_can_be_turned_off(home):
    gemini.write(home, Chat(1))
    aged(listed()[0]["source"], 28)
    assert doctor()["warnings"] == ["1 gemini conversation expires within 7 days (general.sessionRetention)"]
    write_json(home / ".gemini/settings.json", {"general": {"sessionRetention": {"enabled": False}}})
    assert doctor()["warnings"] == []


@pytest.mark.parametrize(
    ("reference", "is_listed", "reason"),
    [
        ("a0000001", True, "2 messages"),
        ("claude:a0000002", False, "automated run"),
        ("a0000003", False, "no typed prompt"),
        ("a0000004", False, "left out: subagent"),
        ("b7", False, "a subagent, a side file"),
        ("f00d", False, "no store holds this id"),
        ("~/.claude/projects/-work-shop/agent-b7.jsonl", False, "a subagent, a side file"),
        (".claude/projects/-work-shop/pipe.jsonl", False, "not a regular file"),
        ("link/{empty}.jsonl", False, "no typed prompt"),
        ("stray.jsonl", False, "outside every store"),
        ("./nothing", False, "no such file"),
    ],
)
def test_why_a_conversation_is_not_listed(home, reference, is_listed, reason):
    folder = claude.write(home, Chat(1)).parent
    claude.write(home, Chat(2, automated=True))
    claude.write(home, Chat(3, []))
    codex.write(home, Chat(4), source={"subagent": "review"})
    write_lines(folder / "agent-b7.jsonl", claude.records(Chat(5)))
    write_lines(home / "stray.jsonl", claude.records(Chat(6)))
    os.mkfifo(folder / "pipe.jsonl")
    (home / "link").symlink_to(folder)
    finding = doctor(reference.format(empty=Chat(3).id))["findings"][0]
    assert finding["listed"] == is_listed
    assert reason in finding["reason"]


def test_a_broken_config_is_reported_and_the_index_left_alone(home):
    claude.write(home, Chat(1))
    listed()
    before = contents(cache() / "index")
    configure("keep = maybe")
    report = doctor()
    assert "config.toml" in report["config"]["faults"][0]
    assert first_store("claude", report)["conversations"] == 1
    assert contents(cache() / "index") == before


def test_it_works_without_a_cache_or_a_data_directory(home):
    claude.write(home, Chat(1))
    write_text(home / ".cache", "a file in the way")
    write_text(data() / "data.sqlite", "not a database " * 100)
    write_text(data() / "kept/claude@x/manifest.json", "[]")
    report = doctor()
    assert "cannot write the index" in report["cache"]["faults"][0]
    assert len(report["data"]["faults"]) == 2
    assert first_store("claude", report)["conversations"] == 1


def test_it_works_when_nothing_can_be_written(home):
    claude.write(home, Chat(1))
    assert "! cannot write the index" in run("fzf-ai", "doctor", **full_disk()).stdout
