import random
import re

import pytest
from running import run
from stores import Chat, claude
from wcwidth import wcswidth

from fzf_ai.render import cells, phrases
from fzf_ai.render.style import MAGENTA, MATCH
from fzf_ai.search.term import Term


@pytest.fixture
def pane(monkeypatch):
    monkeypatch.setenv("FZF_PREVIEW_COLUMNS", "60")
    monkeypatch.setenv("FZF_PREVIEW_LINES", "14")


def test_the_whole_preview(home):
    chat = Chat(1, [("Why slow?", "Let me look.")], title="Build speed")
    blocks = [
        {"type": "thinking", "thinking": "Perhaps the cache."},
        {"type": "tool_use", "name": "Bash", "input": {"command": "make\nclean"}},
        {"type": "tool_use", "name": "Edit", "input": {"file_path": "/work/shop/Makefile"}},
        {"type": "text", "text": "Use:\n```sh\nmake -j\n```"},
    ]
    claude.write(home, chat, claude.record(chat, "assistant", blocks, chat.start + 90))
    assert run("fzf-ai-preview", chat.id).stdout.splitlines() == [
        "Build speed",
        "claude · /work/shop · main · claude-opus-5 · 2026-09-21 14:13 → 14:14 · 3 messages · [gone]",
        "─" * 40,
        *("▌ You", "Why slow?", "", "▌ claude", "Let me look."),
        *("  ⚙ Bash make clean", "  ⚙ Edit Makefile", "Use:", "│ make -j"),
    ]
    assert "┊ Perhaps the cache." in run("fzf-ai-preview", chat.id, "--reasoning").stdout


def test_a_pane_opens_at_the_first_match_or_at_the_end(home, pane):
    chat = Chat(1, [(f"question {turn}", f"answer {turn} " + "word " * 30) for turn in range(1000)])
    chat.turns[400] = chat.turns[700] = ("what of the heron?", "It left.")
    claude.write(home, chat)
    at_match, at_end = (run("fzf-ai-preview", chat.id, "-q", query).stdout for query in ("heron", ""))
    assert f"\x1b[{MATCH}mheron" in at_match and "question 401" in at_match
    assert "answer 999" in at_end
    for page in (at_match, at_end):
        lines = re.sub(r"\x1b\[[\d;]*m", "", page).splitlines()
        assert len(lines) == 14 and max(map(wcswidth, lines)) <= 60


def test_code_is_highlighted_unless_no_color(home, pane, monkeypatch):
    claude.write(home, chat := Chat(1, [("How?", "```python\ndef go(): pass\n```")]))
    assert f"\x1b[{MAGENTA}mdef" in run("fzf-ai-preview", chat.id).stdout
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in run("fzf-ai-preview", chat.id).stdout


def test_highlights_fall_on_the_original_text():
    text = "İİ ẞ 設定 Größe GRÖßE"
    assert [text[start:end] for start, end in Term("größe").spans(text)] == ["Größe", "GRÖßE"]


def test_cells_are_counted_as_wcwidth_does():
    rng = random.Random(1)
    pieces = ["a", "word ", "é", "e\u0301", "設", "ア", "ｱ", "한", "🎉", "✓", "—", "❤️", "👩‍💻", "👍🏽", "🇯🇵"]
    for _ in range(500):
        text, room = "".join(rng.choices(pieces, k=rng.randint(0, 30))), rng.randint(4, 30)
        assert cells.width(text) == wcswidth(text), text
        assert cells.width(cells.cut(text, room)) <= room >= cells.width(cells.cut_start(text, room)), text
        lines = [text[start:end] for start, end in cells.wrap(text, room)]
        assert max(map(cells.width, lines)) <= room
        assert "".join(lines).replace(" ", "") == text.replace(" ", "")


@pytest.mark.parametrize(
    ("title", "shown"),
    [
        ("Hey, can you please fix the build", "fix the build"),
        ("I’d like you to add tests", "add tests"),
        ("Pleased to meet you", "Pleased to meet you"),
        ("Can you go", "Can you go"),
    ],
)
def test_filler_openings_go(title, shown):
    assert phrases.without_filler(title) == shown
