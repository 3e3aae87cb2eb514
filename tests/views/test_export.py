import os
import re
import stat
from pathlib import Path

import pytest
from inspecting import refusal
from reporting import answer, counted_claude, printed, tool_call
from running import calls, configure, fake_agent, run
from stores import Chat, claude, codex

from fzf_ai.index.background import with_index
from fzf_ai.render.briefing import PARTS, briefing
from fzf_ai.resume import handoff
from fzf_ai.search.searcher import Searcher


def long_chat(home, number):
    turns = [(f"Request {turn}: " + "設定 please\n" * 90, f"Reply {turn}: " + "done " * 400) for turn in range(60)]
    chat = Chat(number, turns, "/work/" + "deep/" * 30, "A title " * 40)
    edits = [tool_call(chat, chat.start + 4000, "Write", file_path=f"src/file{file}.py") for file in range(300)]
    remarks = [claude.record(chat, "assistant", f"Remark {remark}. " * 30) for remark in range(50)]
    claude.write(home, chat, *edits, *remarks)
    return chat


def test_a_briefing_and_its_parts(home):
    chat = counted_claude(home)
    both, summary, messages = (printed("export", chat.id, "--parts", parts) for parts in PARTS)
    assert printed("export", chat.id, chat.id[:8]) == both == answer("export", chat.id)["briefing"]
    for text in ("## Goal\n\n> Why is the build slow?", "- `Makefile`", "stopped\n\n> last reply: Committed."):
        assert text in both and text in summary and text not in messages
    for text in ("### User\n\n> Commit it", "### Assistant\n\n> The cache is cold."):
        assert text in both and text in messages and text not in summary
    assert "## Latest request\n\n> Commit it" in summary


def test_a_long_conversation_keeps_its_goal_and_its_latest_turns(home):
    text = printed("export", long_chat(home, 1).id)
    for expected in ("Request 0:", "Request 59:", "Remark 49.", "src/file0.py", " more\n", "Latest messages"):
        assert expected in text
    assert "Request 30:" not in text
    assert 10_000 < len(text) <= 12_000


@pytest.mark.parametrize("parts", PARTS)
def test_the_budget_holds(home, parts):
    long_chat(home, 5), long_chat(home, 6), counted_claude(home)
    searcher = with_index(Searcher)
    for budget in (*range(800, 4000, 97), 50_000):
        text = briefing(searcher, searcher.snapshot.rows(), budget, parts)
        assert len(text) <= budget
        assert ("did not fit" in text) == (budget < 2400)
        assert len(re.findall("^# ", text, re.MULTILINE)) == min(budget // 800, 3)
    searcher.snapshot.close()


def test_bad_arguments(home):
    chat = counted_claude(home)
    assert "needs at least 800" in refusal("fzf-ai", "export", chat.id, "--budget", 0)
    assert "no conversation has the id 'zzz'" in refusal("fzf-ai", "export", chat.id, "zzz")


@pytest.fixture
def chat(home):
    (home / "shop").mkdir()
    chat = Chat(1, [("Rotate the secret hunter2", "Rotated.")], str(home / "shop"))
    claude.write(home, chat)
    fake_agent("codex")
    return chat


def briefing_path(call):
    return Path(re.search(r"described in (.*\.md) ", call["argv"][-1])[1])


def test_hand_off_passes_a_private_file(chat, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    configure('yolo = "always"')
    run("fzf-ai-resume", chat.id, "--in", "codex", preexec_fn=lambda: os.umask(0))
    (call,) = calls()
    assert (call["argv"][:-1], call["cwd"]) == (["codex", "--"], chat.cwd)
    assert "hunter2" not in str(call) and "CLAUDECODE" not in call["env"]
    path = briefing_path(call)
    assert path.read_text() == printed("export", chat.id)
    assert [stat.S_IMODE(made.stat().st_mode) for made in (path, path.parent)] == [0o600, 0o700]


def test_hand_off_with_flags_and_yolo(chat):
    run("fzf-ai-resume", chat.id, "--in", "codex", "--yolo", "--", "-m", "mini")
    assert calls()[0]["argv"][:-1] == ["codex", "--dangerously-bypass-approvals-and-sandbox", "-m", "mini", "--"]


def test_only_old_briefings_are_removed(chat):
    for _ in range(2):
        run("fzf-ai-resume", chat.id, "--in", "codex")
    os.utime(briefing_path(calls()[0]), (0, 0))
    run("fzf-ai-resume", chat.id, "--in", "codex")
    assert [briefing_path(call).exists() for call in calls()] == [False, True, True]


def test_the_new_conversation_joins_the_thread(home, chat):
    run("fzf-ai-resume", chat.id, "--in", "codex")
    codex.write(home, Chat(2, [(calls()[0]["argv"][-1], "Nothing is left.")]))
    links = answer("show", chat.id, "--thread")["thread"]
    assert [(link["agent"], link["relation"]) for link in links] == [("claude", None), ("codex", "hand-off")]


def test_targets(chat):
    fake_agent("crush")
    configure('[agents.gemini]\ncommand = "npx gemini"')
    assert handoff.targets() == ["codex", "gemini"]
    assert "cannot be started with a prompt" in refusal("fzf-ai-resume", chat.id, "--in", "crush")
    assert "qwen is not on PATH" in refusal("fzf-ai-resume", chat.id, "--in", "qwen")
