"""A search with a limit loads few rows, and must still give the start of the whole answer."""

import random

from stores import Chat, claude, codex

from fzf_ai.index.refresh import refresh
from fzf_ai.index.snapshot import Snapshot
from fzf_ai.search import ranking, searcher
from fzf_ai.search.view import View

WORDS = ["socket", "sockets", "websocket", "time", "timeout", "the", "file", "is"]
QUERIES = ["", "s", "socket", "socket time", "the file is", "!timeout", "file | !is", "agent:codex the", "dir:1 the"]
VIEWS = [{}, {"agents": ("codex",)}, {"automated": True}, {"sort": "recent"}, {"sort": "messages"}, {"directory": "2"}]


def test_a_limit_cuts_the_same_order_short(home, monkeypatch):
    rng = random.Random(1)
    monkeypatch.setattr(searcher, "_FEW_MATCHES", 0)
    monkeypatch.setattr(ranking, "_READ_CLOSELY", 10)
    for number in range(120):
        turns = [tuple(" ".join(rng.choices(WORDS, k=3)) for _ in "qa") for _ in range(rng.randint(1, 3))]
        chat = Chat(number, turns, cwd=f"/work/{number % 4}", start=1_780_000_000 + 86_400 * rng.randrange(60))
        chat.automated = number % 7 == 0
        rng.choice([claude, codex]).write(home, chat)
    refresh()

    def ids(query, view, limit=None):
        return [row.id for row in searcher.Searcher(Snapshot()).search(query, view, limit).rows]

    for query in QUERIES:
        assert len(ids(query, View())) > 10
        for view in (View().replace(**changes) for changes in VIEWS):
            for limit in (0, 1, 5, 30):
                assert ids(query, view, limit) == ids(query, view)[:limit], (query, vars(view), limit)
