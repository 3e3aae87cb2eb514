import sqlite3
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import count
from threading import Event

import pytest
from inspecting import append, cache, doctor, everything
from running import calls, fake_agent, found, run
from stores import Chat, claude
from terminal import Terminal, wait_until

pytestmark = pytest.mark.stress

COMMANDS = [[], [], [], [], ["build"], ["--no-refresh"], ["--no-refresh", "build"], ["--rebuild"]]


def test_eight_indexers_while_agents_append(home, scale):
    chats = [Chat(number) for number in range(200)]
    paths = [claude.write(home, chat) for chat in chats]
    append(paths[0], {"type": "system", "content": "x " * (1 << 20)})
    run("fzf-ai", "keep", *(chat.id for chat in chats[:5]))
    paths[4].unlink()
    everything()
    done = Event()

    def talk():
        for turn in count():
            if done.wait(0.01):
                return
            append(paths[turn % 4], claude.record(chats[turn % 4], "user", f"turn {turn}"))

    def search(arguments):
        for _ in range(scale(3, 40)):
            result = run("fzf-ai-index", *arguments)
            assert len(result.stdout.splitlines()) == len(chats), arguments
            assert result.stderr == ""

    with ThreadPoolExecutor(len(COMMANDS) + 1) as pool:
        agents = pool.submit(talk)
        try:
            list(pool.map(search, COMMANDS))
        finally:
            done.set()
        agents.result()
    final = everything()
    assert final == everything("--rebuild")
    for path in paths[:4]:
        path.unlink()
    assert everything() == final
    assert len(found("is:kept")) == 5
    assert doctor()["warnings"] == []


def test_eight_pickers_beside_indexers_while_agents_append(home, scale):
    fake_agent("claude")
    chats = [Chat(number, [(f"about heron{number}x", "yes")], str(home)) for number in range(200)]
    paths = [claude.write(home, chat) for chat in chats]
    rounds, done = scale(1, 10), Event()

    def talk_and_index():
        for turn in count():
            if done.is_set():
                return
            append(paths[turn % 8], claude.record(chats[turn % 8], "user", f"turn {turn}"))
            run("fzf-ai-index", "--limit", 0, *["--rebuild"] * (turn % 5 == 4))

    def pick(terminal, number):
        for _ in range(rounds):
            terminal.type("fzf-ai\r")
            terminal.wait_for("200 conversations")
            terminal.type(f"heron{number}x\r")
            terminal.wait_for("fake claude started", absent=["all>"])

    with ExitStack() as stack, ThreadPoolExecutor(10) as pool:
        terminals = [stack.enter_context(Terminal()) for _ in range(8)]
        agents = [pool.submit(talk_and_index) for _ in range(2)]
        try:
            list(pool.map(pick, terminals, range(8)))
        finally:
            done.set()
        for agent in agents:
            agent.result()
        wait_until(lambda: len(calls()) == 8 * rounds)
    assert Counter(call["argv"][-1] for call in calls()) == {chat.id: rounds for chat in chats[:8]}
    assert everything() == everything("--rebuild")


def test_eight_indexers_meet_an_index_of_an_older_version(home, scale):
    for number in range(50):
        claude.write(home, Chat(number))
    expected = everything()
    with ThreadPoolExecutor(8) as pool:
        for _ in range(scale(2, 30)):
            with closing(sqlite3.connect(cache() / "index/catalog.sqlite")) as catalog, catalog:
                catalog.execute("UPDATE settings SET format = 'older'")
            assert list(pool.map(lambda _: everything(), range(8))) == [expected] * 8
