import time

import pytest
from running import found, run
from stores import Chat, claude, codex

NOW = time.time()
DAY = 86_400


@pytest.fixture
def ids(home):
    api = Chat(
        1, [("Fix the WebSocket retry in foo_bar.py", "Use c++ and a Handler.\nSee 設定ファイル 🎉")], "/work/api"
    )
    test = Chat(2, [("the handler of auth", "retry later"), ("and then?", "goodbye auth")], "/work/api test")
    shop = Chat(3, [("Plan the retry budget", "It is ready.")], f"{home}/shop", "Ledger export")
    api.start, test.start, shop.start = NOW - 31, NOW - 3 * DAY, NOW - 40 * DAY
    tools = [
        {"type": "tool_use", "name": "Edit", "input": {"file_path": "/work/api/src/ledger.py", "new_string": "unseen"}},
        {"type": "tool_use", "name": "Bash", "input": {"command": "pytest -k flaky"}},
    ]
    claude.write(home, api, claude.record(api, "assistant", tools, gitBranch="feature/utc", cwd="/work/elsewhere"))
    claude.write(home, test)
    codex.write(home, shop)
    return {api.id: "api", test.id: "test", shop.id: "shop"}


CASES = {
    "retry auth": "test",
    "ocket": "api",
    "handler": "api test",
    "Handler": "api",
    "foo_bar.py c++ 設定 🎉": "api",
    "bu": "shop",
    "dg": "",
    '"dg"': "api shop",
    '"retry budget"': "shop",
    "“retry budget”": "shop",
    '"budget retry"': "",
    '"handler. see"': "api",
    '"retry bud': "shop",
    "retry !auth": "api shop",
    "!auth": "api shop",
    "budget | goodbye": "shop test",
    "budget |": "shop",
    "^socket": "",
    "^web": "api",
    "socket$": "api",
    "sock$": "",
    "'retyr": "api shop test",
    "feature/utc": "api",
    "gpt-6": "shop",
    "a0000002": "test",
    "ledger.py": "api",
    "unseen": "",
    "flaky": "",
    "agent:claude,codex": "api shop test",
    "agent:claude agent:codex": "api shop test",
    "-agent:claude": "shop",
    "agent:co": "shop",
    "agent:": "api shop test",
    "dir:api,!test": "api",
    'dir:"api test"': "test",
    "dir:~/shop": "shop",
    "~/shop": "shop",
    "dir:elsewhere": "api",
    "branch:utc": "api",
    "model:opus": "api test",
    "file:ledger": "api",
    "file:foo_bar": "",
    'cmd:"-k flaky"': "api",
    "date:<2d": "api",
    "date:>1w": "shop",
    "date:week": "api test",
    "date:month": "api test",
    f"date:{time.strftime('%Y-%m-%d', time.gmtime(NOW - 3 * DAY + 90))}": "test",
    "date:<": "api shop test",
    "me:retry": "api shop",
    "r:auth": "test",
    "r:later": "",
    "is:gone": "api shop test",
    "-": "api shop test",
    "\\": "",
}


def test_the_query_language(ids):
    run("fzf-ai-index")
    got = {query: " ".join(sorted(ids[id] for id in found(query, "--no-refresh"))) for query in CASES}
    assert got == CASES


def test_days_are_local(home, monkeypatch):
    monkeypatch.setenv("TZ", "AAA-13")
    midnight = (NOW + 13 * 3600) // DAY * DAY - 13 * 3600
    chats = [Chat(1, start=midnight - 29), Chat(2, start=midnight - 31), Chat(3, start=midnight - DAY - 31)]
    for chat in chats:
        claude.write(home, chat)
    assert found("date:today") == [chats[0].id]
    assert found("date:yesterday") == [chats[1].id]


@pytest.mark.parametrize(
    ("word", "name", "note"),
    [("BUDGET", "shop", "no BUDGET; showing budget in any case"), ("Budgte", "shop", "no Budgte; showing budget")],
)
def test_a_word_that_is_nowhere_is_retried_and_stderr_says_so(ids, word, name, note):
    result = run("fzf-ai-index", word)
    assert [ids[line.split("\t")[1]] for line in result.stdout.splitlines()] == [name]
    assert result.stderr == f"fzf-ai: {note}\n"
    assert found(f'"{word}"') == []


def test_a_filter_that_means_nothing_is_named(ids):
    assert "date:soon is not understood" in run("fzf-ai-index", "date:soon").stderr


def test_a_query_past_the_limit_is_refused(ids):
    result = run("fzf-ai-index", "x" * 1001, check=False)
    assert (result.returncode, result.stderr) == (
        1,
        "fzf-ai-index: the query has 1,001 characters; the limit is 1,000\n",
    )
