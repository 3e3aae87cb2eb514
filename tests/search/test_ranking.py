"""What people roughly remember, and the conversation that they mean. The labels are model-labelled."""

import pytest
from running import found
from stores import Chat, claude

from fzf_ai.index.refresh import refresh
from fzf_ai.index.snapshot import Snapshot
from fzf_ai.search.searcher import Searcher
from fzf_ai.search.view import View

FILLER = " Then the usual checks ran and nothing else needed to change." * 6
# Oldest first, so that recency favours the wrong answers: those that only mention the words.
HISTORY = {
    "retry": ("Webhook retry backoff", "Webhooks hammer us when they fail", "Added exponential backoff with jitter."),
    "monday": ("", "Why does the invoice test fail on Mondays?", "It uses the local weekday; switch to UTC."),
    "leak": ("Worker restarts", "The worker has a memory leak under load", "An unbounded cache held every response."),
    "port": ("Dev server", "Which port does the dev server use?", "It listens on 8080."),
    "lock": ("Scheduler hang", "It hangs at night", "A deadlock: take the queue lock before the worker lock."),
    "docker": ("Slim the Docker image", "The image is 2 GB", "A multi-stage build brings it to 180 MB."),
    "auth": ("Authentication rewrite", "Move us off session cookies", "Tokens are now refreshed in middleware."),
    "nplus": ("Slow orders page", "The orders page takes 9 s", "It is an N+1 query; use select_related."),
    "csv": ("", "请修复导出时的乱码", "CSV 需要 UTF-8 BOM。"),
    "rate": ("API protection", "Add a rate limit to the login route", "Done, with a token bucket."),
    "cors": ("Browser errors", "I get blocked by CORS policy", "The preflight lacked Access-Control-Allow-Headers."),
    "support": ("Support export and import", "Build the report", "The portal can export it."),
    "sprawl": (
        "Friday cleanup",
        FILLER.join(["Tidy the queue code.", "The error rate is fine.", "Limit the log size.", "Mind the memory."]),
        FILLER.join(
            ["No webhook", "retry", "leak", "lock", "docker image", "auth", "invoice", "worker", "token", "bucket"]
        ),
    ),
    "recent": (
        "Release notes",
        "Draft the release notes",
        "Mentions: test, Mondays, backoff, orders, slow, port, query.",
    ),
}
MEMORIES = {
    "webhook retry": "retry",
    "backoff": "retry",
    "exponental backoff": "retry",
    "test mondays": "monday",
    "invoice": "monday",
    "weekday utc": "monday",
    "memory leak": "leak",
    "leak worker": "leak",
    "port": "port",
    "queue lock": "lock",
    "deadlok": "lock",
    "docker image": "docker",
    "multi-stage": "docker",
    "auth": "auth",
    "n+1": "nplus",
    "slow orders": "nplus",
    "select_rel": "nplus",
    "乱码": "csv",
    "rate limit": "rate",
    "token bucket": "rate",
    "cors": "cors",
    "allow-headers": "cors",
}


def test_the_remembered_conversation_comes_first(home):
    names = {}
    for number, (name, (title, prompt, reply)) in enumerate(HISTORY.items()):
        chat = Chat(number, [(prompt, reply)], title=title, start=1_790_000_000 + number * 20 * 86_400)
        claude.write(home, chat)
        names[chat.id] = name
    refresh()
    searcher = Searcher(Snapshot())
    assert {query: names[searcher.search(query, View()).rows[0].id] for query in MEMORIES} == MEMORIES


def test_title_then_prompts_then_replies_then_parts_of_words(home):
    chats = [
        Chat(1, [("a", "b")], title="the heron"),
        Chat(2, [("the heron", "b")], title="t"),
        Chat(3, [("a", "the heron " * 50)], title="t"),
        Chat(4, [("a", "the heronry")], title="t"),
        Chat(5, [("a", "the acheronian")], title="t"),
    ]
    for chat in chats:
        chat.start += chat.number * 90 * 86_400
        claude.write(home, chat)
    assert found("heron") == [chat.id for chat in chats]


@pytest.mark.parametrize(("inside", "order"), [(False, [2, 1]), (True, [1, 2])])
def test_ties_go_to_the_recent_and_to_this_repository(home, monkeypatch, inside, order):
    (home / "repo/.git").mkdir(parents=True)
    chats = {1: Chat(1, cwd=f"{home}/repo"), 2: Chat(2, start=1_790_100_000)}
    for chat in chats.values():
        claude.write(home, chat)
    monkeypatch.chdir(home / "repo" if inside else home)
    assert found("cache") == [chats[number].id for number in order]


@pytest.mark.parametrize(
    ("sort", "order"), [("recent", "321"), ("messages", "123"), ("resumable", "231"), ("project", "312")]
)
def test_sorts(home, monkeypatch, sort, order):
    monkeypatch.setattr("time.time", lambda: 1_800_000_000)
    for number, turns, days, cwd in [(1, 9, 100, "/b"), (2, 5, 1, "/c"), (3, 1, 0.5, "/a")]:
        claude.write(home, Chat(number, [("why", "so")] * turns, cwd, start=1_800_000_000 - days * 86_400))
    refresh()
    assert "".join(row.id[-1] for row in Searcher(Snapshot()).search("why", View().replace(sort=sort)).rows) == order
