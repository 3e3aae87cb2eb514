"""What holds for all agents, checked through the installed commands."""

import json
import random
import re
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from running import BIN, fake_agent, listed, run
from stores import Chat, claude, codex, copilot, openclaw, pi, read_all, store, write_json, write_lines

from fzf_ai.agents.reader import Reader
from fzf_ai.agents.registry import BUILT_IN
from fzf_ai.index.batch import BOOKMARK_BYTES
from fzf_ai.index.snapshot import Snapshot

NAMES = [agent.name for agent in BUILT_IN]
MODULES = {agent.module for agent in BUILT_IN}
SLOW = {"re", "typing", "dataclasses", "pathlib", "json", "orjson", "datetime"}


def timed_for(name, chat):
    """With one id and one time, the agents' rows would have no fixed order."""
    return replace(chat, start=chat.start + 10_000 * NAMES.index(name))


def write_all(home, *chats):
    for name in NAMES:
        for chat in chats:
            store(name).write(home, timed_for(name, chat))


def outputs(*options, cache):
    """The JSON rows, the TSV lines, and what else the index holds, which includes the tokens."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(cache))
        rows, lines = listed("--all", *options), run("fzf-ai-index", "--all", "--no-refresh").stdout.splitlines()
        with closing(Snapshot()) as snapshot:
            details = [snapshot.details(row) for row in snapshot.rows()]
    return rows, lines, [vars(each.facts) | vars(each.tally) | {"continues": bool(each.bookmark)} for each in details]


def refreshed_like_rebuilt(home):
    """The rebuild has a cache of its own, so that the refreshes build on each other."""
    refreshed = outputs(cache=home.parent / "refreshed")
    assert refreshed == outputs("--rebuild", cache=home.parent / "rebuilt")
    return refreshed


def agents_with(word, lines):
    return sorted(line.partition("\t")[0] for line in lines if word in line)


def test_a_refresh_gives_what_a_rebuild_gives(home):
    first, second = Chat(1, cwd=str(home / "shop")), Chat(2, [("Is it gone?", "Soon.")], cwd=str(home / "shop"))
    write_all(home, first, second)
    assert agents_with("cache is cold", refreshed_like_rebuilt(home)[1]) == sorted(NAMES)

    write_all(home, replace(first, turns=[*first.turns, ("And the walrus?", "It sleeps.")]))
    assert agents_with("It sleeps", refreshed_like_rebuilt(home)[1]) == sorted(NAMES)

    write_all(home, replace(first, turns=[("Start afresh", "With a heron.")], title="New name"))
    rows, lines, _ = refreshed_like_rebuilt(home)
    assert (agents_with("heron", lines), agents_with("walrus", lines)) == (sorted(NAMES), [])
    assert sorted(row["agent"] for row in rows if row["title"] == "New name") == sorted(NAMES)

    for name in NAMES:
        store(name).delete(home, timed_for(name, second))
    rows = refreshed_like_rebuilt(home)[0]
    assert sorted((row["agent"], row["id"]) for row in rows) == sorted((name, first.id) for name in NAMES)


def claude_log(home, chat):
    def lines():
        for number, (role, text, time) in enumerate(chat.messages()):
            for output in range(1 if role == "user" else 3):  # the blocks of one reply
                line = claude.record(chat, role, text, time, parentUuid="earlier", cwd=f"/work/{number // 9}")
                line["message"]["usage"] = {"input_tokens": number, "output_tokens": output}
                yield line
            if number % 7 == 3:
                yield {"type": "custom-title", "customTitle": f"Name {number}"}
                yield {"type": "ai-title", "aiTitle": "Made"}

    return claude.write(home, replace(chat, turns=[]), *lines())


def codex_log(home, chat):
    def lines():
        for number, (role, text, time) in enumerate(chat.messages()):
            kind = "user_message" if role == "user" else "agent_message"
            usage = {"input_tokens": 90 * number, "cached_input_tokens": 40 * number, "output_tokens": number}
            yield codex.record(time, "event_msg", type="task_started", turn_id="z")
            yield codex.record(time, "event_msg", type=kind, message=text)
            yield codex.record(time, "event_msg", type="token_count", info={"total_token_usage": usage})
            if number % 7 == 3:
                yield codex.record(time, "event_msg", type="thread_name_updated", thread_name=f"Name {number}")

    return codex.write(home, replace(chat, turns=[]), *lines())


def copilot_log(home, chat):
    def lines():
        for number, (role, text, time) in enumerate(chat.messages()):
            yield copilot.event(f"{role}.message", time, content=text)
            yield copilot.event("session.usage_record", usage={"inputTokens": 9, "outputTokens": number})
            yield copilot.event("tool.execution_complete", fileEdits=[{"path": f"/a{number % 3}.py"}])

    return copilot.write(home, replace(chat, turns=[], title="Name 0"), *lines())


def pi_entries(chat):
    yield from pi.entries(replace(chat, turns=[]))
    for number, message in enumerate(chat.messages()):
        yield pi.message(*message, usage={"input": 9, "output": number, "cost": {"total": 0.25}})
        if number % 7 == 3:
            yield {"type": "session_info", "name": f"Name {number}"}


def openclaw_log(home, chat):
    folder = openclaw.path(home).parents[1] / "sessions"
    write_json(folder / "sessions.json", {"agent:main:main": {"sessionId": chat.id}})
    return write_lines(folder / f"{chat.id}.jsonl", pi_entries(chat))


LOGS = {
    "claude": claude_log,
    "codex": codex_log,
    "copilot": copilot_log,
    "openclaw": openclaw_log,
    "pi": lambda home, chat: write_lines(pi.path(home, chat), pi_entries(chat)),
}


def test_large_files_that_grow_by_any_amount(home):
    assert sorted(LOGS) == sorted(agent.name for agent in BUILT_IN if agent.reader.appends)
    turns = [("A long start", "padding " * (BOOKMARK_BYTES // 8))]
    chat = Chat(1, turns + [(f"Question {number} 設定", f"Answer {number} 🎉") for number in range(20)])
    contents = {
        file: file.read_bytes() for file in (write(home, timed_for(name, chat)) for name, write in LOGS.items())
    }
    chance, steps, cuts = random.Random(4), 14, {}
    for file, data in contents.items():
        tail = range(data.index(b"Question 0"), len(data))
        line_ends = [at + 1 for at in tail if data[at] == 10]
        anywhere, before_newline = chance.sample(tail, 7), [end - 1 for end in chance.sample(line_ends, 2)]
        cuts[file] = [*sorted(anywhere + before_newline + chance.sample(line_ends, 4)), len(data)]
        file.write_bytes(b"")
    for step in range(steps):
        for file, data in contents.items():
            with file.open("ab") as log:
                log.write(data[log.tell() : cuts[file][step]])
        rows, lines, details = refreshed_like_rebuilt(home)
        assert [each["continues"] for each in details] == [True] * len(LOGS)
    assert agents_with("Answer 19", lines) == sorted(LOGS)
    assert all(row["title"].startswith("Name") for row in rows)
    assert all(each["tokens"][1] for each in details)

    for file, data in contents.items():  # longer, in place, and yet no append
        file.write_bytes(data.replace(b"A long start", b"A long begin") + b"\n")
    assert agents_with("A long begin", refreshed_like_rebuilt(home)[1]) == sorted(LOGS)


def imported_by(*command):
    """Worker processes included."""
    trace = subprocess.run([sys.executable, "-X", "importtime", *command], capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip() for line in trace.stderr.splitlines()}


def test_an_unchanged_store_is_discovered_without_slow_imports(home):
    write_all(home, Chat(1, cwd=str(home / "shop")))
    script = f"""
import marshal, os, sys
sys.path[:0] = {sys.path!r}
from fzf_ai.agents.reader import Reader
from fzf_ai.agents.registry import BUILT_IN
from fzf_ai.agents.scan import Scan
memories = marshal.load(open("memories", "rb")) if os.path.exists("memories") else {{}}
for agent in BUILT_IN:
    scans = [Scan(root, memories.get(root)) for root in agent.default_roots()]
    assert [source for scan in scans for source in agent.reader.discover(scan)]
    memories |= {{scan.root: scan.memory for scan in scans}}
with open("memories", "wb") as file:
    marshal.dump(memories, file)
"""
    assert imported_by("-S", "-c", script) & SLOW  # the first time, side files and databases are read
    modules = imported_by("-S", "-c", script)
    assert (modules & SLOW, MODULES - modules) == (set(), set())


@pytest.mark.parametrize("command", [["fzf-ai-index"], ["fzf-ai-resume", Chat(1).id]])
def test_an_absent_agent_is_not_imported(home, command):
    fake_agent("claude")
    claude.write(home, Chat(1, cwd=str(home)))
    assert imported_by(BIN / command[0], *command[1:]) & MODULES == {"fzf_ai.agents.claude"}


def resumed(reference):
    return json.loads(run("fzf-ai-resume", "--json", reference).stdout)["argv"]


@pytest.mark.parametrize("name", NAMES)
def test_a_pasted_command_keeps_its_other_flags(home, name):
    for number in 1, 2:
        (home / f"shop{number}").mkdir()
        store(name).write(home, Chat(number, cwd=str(home / f"shop{number}")))
    [found] = [found for found in read_all(name) if found.facts.id == Chat(1).id]
    [reader] = [agent.reader for agent in BUILT_IN if agent.name == name]
    flags = ["--model", "a", "--name", "session"]
    printed = run("fzf-ai-resume", "--print", found.facts.id).stdout.strip()
    assert resumed(" ".join([printed, *flags])) == [*reader.resume(found.source, found.facts), *flags]
    if fork := reader.fork(found.source, found.facts):
        assert resumed(" ".join([fork[0], *flags[:2], *fork[1:]])) == [*fork, *flags[:2]]


@pytest.mark.parametrize(
    ("name", "pasted", "flags"),
    [
        ("claude", "/usr/bin/claude --max-turns 1 -r a0", ["--max-turns", "1"]),
        ("claude", "$ env -uCLAUDECODE -u X Y=1 claude --resume={id} --verbose", ["--verbose"]),
        ("cursor", "cursor agent --resume {id}", []),
        ("goose", "goose session -r --session-id {id} --history", ["--history"]),
        ("pi", "pi --session {source} --verbose", ["--verbose"]),
    ],
)
def test_other_spellings_of_a_pasted_command(home, name, pasted, flags):
    for chat in Chat(1, cwd=str(home)), Chat(2, cwd=str(home), id="1234"):
        store(name).write(home, chat)
    [row] = [row for row in listed() if row["id"] == Chat(1).id]
    assert resumed(pasted.format(**row)) == [*row["resume"], *flags]


@pytest.mark.parametrize("agent", BUILT_IN, ids=NAMES)
def test_the_table_in_the_docs_is_true(home, agent):
    table = (Path(__file__).parents[2] / "docs/agents.md").read_text().splitlines()
    [(_, _, _, overrides, resume, abilities, *_)] = [row.split("|") for row in table if f"| `{agent.name}` |" in row]
    store(agent.name).write(home, Chat(1, cwd=str(home)))
    [found], reader = read_all(agent.name), agent.reader
    actual = {
        "fork": reader.fork(found.source, found.facts),
        "auto-approve": reader.auto_approve_flags,
        "hand-off": reader.start("Go on"),
        "live": type(reader).running is not Reader.running,
    }
    assert [name for name in actual if name in abilities] == [name for name in actual if actual[name]]
    assert set(re.findall("`([A-Z_]+)`", overrides)) == set(re.findall(r"\$(\w+)", " ".join(agent.locations)))
    assert resume.startswith(f" `{reader.program} ")
