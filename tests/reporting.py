"""Fixtures that the tests of recovery, reports and the MCP server share."""

import json
import subprocess
import time

from inspecting import unique_chat
from running import allow, run
from stores import Chat, claude, codex

HOUR = 3600
START = 1_790_000_000  # Monday 2026-09-21, 14:13:20 UTC


def answer(*arguments, **options):
    return json.loads(run("fzf-ai", *arguments, "--json", **options).stdout)


def printed(*arguments, **options):
    return run("fzf-ai", *arguments, **options).stdout


def git(folder, *arguments):
    allow("git", "sh")
    identity = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
    command = ["git", "-C", folder, *identity, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def repository(folder, untracked=0):
    folder.mkdir(parents=True)
    git(folder, "init", "-b", "main")
    (folder / "app.py").write_text("one\n")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Start")
    for number in range(untracked):
        (folder / f"new{number}.py").write_text("new\n")
    return folder


def chat_in(home, folder, hours_ago, title="", ending=lambda chat: ()):
    """A Claude conversation, whose `ending` gives its last records."""
    chat = unique_chat(cwd=str(folder), title=title, start=time.time() - hours_ago * HOUR - 60)
    claude.write(home, chat, *ending(chat))
    return chat


def unanswered(chat):
    return [claude.record(chat, "user", "Now fix the linker", chat.start + 40)]


def in_a_tool(chat):
    return [tool_call(chat, chat.start + 40, "Bash", command="make deploy")]


def tool_call(chat, time, name, **arguments):
    return claude.record(chat, "assistant", [{"type": "tool_use", "id": "t", "name": name, "input": arguments}], time)


def counted_claude(home):
    """Four messages, three tool calls; tokens 1,530 in, 100 out, 9,000 cached; 3,640 s, 70 of them active."""
    chat = Chat(1, [], title="Build speed", start=START)

    def billed(record, id, fresh, written, cached, output):
        names = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")
        record["message"] |= {"id": id, "usage": dict(zip(names, (fresh, written, cached, output), strict=True))}
        return record

    first, second = ("m1", 1200, 300, 4000, 80), ("m2", 30, 0, 5000, 20)
    claude.write(
        home,
        chat,
        claude.record(chat, "user", "Why is the build slow?", START),
        billed(claude.record(chat, "assistant", "The cache is cold.", START + 10), *first),
        billed(tool_call(chat, START + 20, "Edit", file_path="/work/shop/Makefile"), *first),
        billed(tool_call(chat, START + 30, "Edit", file_path="/work/shop/Makefile"), *first),
        claude.record(chat, "user", "Commit it", START + 3600, gitBranch="fast"),
        billed(tool_call(chat, START + 3610, "Bash", command="git commit -am 'Warm the cache'"), *second)
        | {"gitBranch": "fast"},
        billed(claude.record(chat, "assistant", "Committed.", START + 3640, gitBranch="fast"), *second),
    )
    return chat


def counted_codex(home):
    """A parent with tokens 600 in, 50 out, 400 cached, and its fork, which adds 200, 25 and 300, a day later."""

    def usage(time, total, last):
        names = ("input_tokens", "output_tokens", "cached_input_tokens")
        kinds = {"total_token_usage": total, "last_token_usage": last}
        info = {kind: dict(zip(names, counts, strict=True)) for kind, counts in kinds.items()}
        return codex.record(time, "event_msg", type="token_count", info=info)

    parent = Chat(2, [("Port the parser", "Ported.")], "/work/lib", start=START + 24 * HOUR)
    fork = Chat(3, [("Try it with tables", "Tried.")], "/work/lib", start=START + 48 * HOUR)
    reported = usage(parent.start + 31, (1000, 50, 400), (1000, 50, 400))
    codex.write(home, parent, reported, reported)
    codex.write(home, fork, usage(fork.start + 31, (1500, 75, 700), (500, 25, 300)), forked_from_id=parent.id)
    return parent, fork
