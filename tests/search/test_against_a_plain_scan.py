"""The index must give what reading every conversation would."""

import random
import re

import pytest
from stores import Chat, claude

from fzf_ai.index import bulk_inversion, collector, inversion
from fzf_ai.index.refresh import refresh
from fzf_ai.index.snapshot import Snapshot
from fzf_ai.search.lookup import near_words
from fzf_ai.search.searcher import Searcher
from fzf_ai.search.view import View

TEXT = """
    socket sockets Socket WebSocket timeout time TIME the file is a an I x so go to ing testing foo_bar.py foo bar
    c++ C# -> --force v2.1 42 3.14 it's don’t “quoted” (paren) a|b 100% naïve CAFÉ café Größe İstanbul ΟΔΟΣ οδος Привет
    привет 設定 設定ファイル 用Go写 テスト 🎉 ✓ok é abcdefghijklmnop abcdefghXjklmnopq abcdefghYjklmnopq
"""
WORDS = TEXT.split()
SEPARATORS = [" ", " ", " ", "\n", ", ", "", "—", "\t", "_"]
WORD = r"[^\W_\u2e80-\U0010ffff]"


def lower(text):
    return "".join("i" if letter == "İ" else "σ" if letter in "Σς" else letter.lower() for letter in text)


def occurs(needle, text, start, end):
    if needle == needle.lower():
        needle, text = lower(needle), lower(text)
    before = f"(?<!{WORD})" if start and re.match(WORD, needle[0]) else ""
    after = f"(?!{WORD})" if end and re.match(WORD, needle[-1]) else ""
    return re.search(before + re.escape(needle) + after, re.sub(r"[\n\t]", " ", text))


def prose(rng):
    return "".join(rng.choice(WORDS) + rng.choice(SEPARATORS) for _ in range(rng.randint(1, 7))) + "."


def random_clause(rng, chats):
    """Its text, and a test of a chat."""
    text = re.sub(r"[\n\t]", " ", rng.choice(rng.choice(rng.choice(chats).turns)))
    at = rng.randrange(len(text))
    needle = rng.choice([text[at : at + rng.randint(1, 14)], rng.choice(WORDS)])
    needle = re.sub('["“”]', "", rng.choice([needle, needle.lower()])).strip() or "zz"
    start, end, negated = (rng.random() < 0.2 for _ in range(3))
    speaker = rng.choice(["", "", "", "me:", "r:"])

    def test(chat):
        texts = {
            "": [
                *(text for turn in chat.turns for text in turn),
                chat.title,
                chat.id,
                chat.cwd,
                "main",
                "claude-opus-5",
            ],
            "me:": [prompt for prompt, _ in chat.turns],
            "r:": [chat.turns[-1][1]],
        }
        return any(occurs(needle, text, start, end) for text in texts[speaker]) != negated

    return f'{"!" * negated}{speaker}{"^" * start}"{needle}"{"$" * end}', test


@pytest.mark.parametrize("seed", range(4))
def test_matches_are_those_of_a_plain_scan(home, monkeypatch, seed):
    rng = random.Random(seed)
    monkeypatch.setenv("FZFAI_INDEX_JOBS", "1")
    monkeypatch.setattr(collector, "PART_BYTES", 100)
    if seed % 2:
        monkeypatch.setattr(inversion, "_BULK_BYTES", 0)
        monkeypatch.setattr(bulk_inversion, "_CHUNK_BYTES", 700)
    chats = [Chat(n, [(prose(rng), prose(rng)) for _ in range(rng.randint(1, 3))], title=prose(rng)) for n in range(60)]
    for chat in chats:
        chat.title = " ".join(chat.title.split())
        claude.write(home, chat)
        if chat.number % 6 == 0:  # many segments, and so some merging
            refresh()
    refresh()
    searcher, informative = Searcher(Snapshot()), 0
    for _ in range(400):
        groups = [
            [random_clause(rng, chats) for _ in range(rng.choice([1, 1, 2]))] for _ in range(rng.choice([1, 1, 2]))
        ]
        query = " ".join(" | ".join(text for text, _ in group) for group in groups)
        expected = {chat.id for chat in chats if all(any(test(chat) for _, test in group) for group in groups)}
        assert {row.id for row in searcher.search(query, View()).rows} == expected, query
        informative += 0 < len(expected) < len(chats)
    assert informative > 200


def test_any_keystrokes_are_a_valid_query(home):
    claude.write(home, Chat(1))
    refresh()
    rng, searcher = random.Random(1), Searcher(Snapshot())
    keys = [
        *"!^$'\"|,:-<> \\\t\0\x1bé“”1d",
        "agent:",
        "dir:",
        "date:",
        "is:",
        "me:",
        "r:",
        "file:",
        "build",
        "2026",
        "\udcff",
    ]
    for _ in range(3000):
        query = "".join(rng.choices(keys, k=rng.randint(1, 7)))
        view = View().replace(scope=rng.choice(["all", "cwd", "title", "content", "agent"]))
        assert len(searcher.search(query, view).rows) in (0, 1), query


def test_every_single_typo_finds_the_word(home):
    word = "migration"
    claude.write(home, Chat(1, [(f"the {word} plan", "migrations migrate")]))
    refresh()
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    typos = {head + tail[1:] for head, tail in cuts} | {f"{head}x{tail}" for head, tail in cuts}
    typos |= {f"{head}x{tail[1:]}" for head, tail in cuts} | {head + tail[1::-1] + tail[2:] for head, tail in cuts}
    for typo in typos - {word}:
        assert word in near_words(Snapshot(), typo), typo
    assert near_words(Snapshot(), "mxgratxon") == []
