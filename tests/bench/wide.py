"""Time what the race leaves out: hard queries, other stores, and each way in and out of the picker.

    python -m bench.wide HOME --ours VENV/bin [--peer PEER_VENV/bin/fr] [--only queries,stores] [--json]

HOME comes from bench.make_corpus; each of the other stores gets half as many conversations. A dash in the table means
that fast-resume has no such thing, or did not find the conversation.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from stores import claude, write_text

from bench import other_stores, views
from bench.make_corpus import Writer
from bench.race import OURS, ROW_MARK, Program, Table, contestants, parse_arguments
from bench.terminal import Terminal

Figures = Iterator[tuple[Program, dict[str, float]]]

ROUNDS = 3
QUIET = 0.2  # seconds without a change, after which the screen counts as settled
FAST_KEY = 0.025  # seconds between the keys of a fast typist
QUERIES = ("s", "ing", "the file is", '"of the"', "設定", "sokcet", "Return", "agent:codex", "dir:work", "date:month")
OUR_QUERIES = ("!socket", "'sokcet", "me:file", "r:file", "branch:main", "model:gpt", "file:src", "cmd:cat")
PROMPT, STARTED = "ready>", "the agent started"


def settled(terminal: Terminal) -> float:
    """Milliseconds from the last keys to the last change, however many windows that takes."""
    seconds = terminal.time_to_settle(QUIET)
    for _ in range(50):
        if not (later := terminal.time_to_settle(QUIET)):
            break
        seconds = later
    return seconds * 1e3


def press(terminal: Terminal, keys: str) -> float:
    terminal.send(keys)
    return settled(terminal)


def appears(terminal: Terminal, keys: str, wanted: str) -> float:
    terminal.send(keys)
    milliseconds = terminal.wait_for(wanted) * 1e3
    terminal.settle(0.5)
    return milliseconds


def timed(p: Program, *command: str) -> float:
    start = time.perf_counter()
    subprocess.run(command, env=p.env, cwd=p.home, stdout=subprocess.DEVNULL, check=True)
    return (time.perf_counter() - start) * 1e3


def has(program: str) -> bool:
    if not (found := shutil.which(program, path="/usr/bin:/bin")):
        print(f"{program} is not installed, so its figures are left out", file=sys.stderr)
    return bool(found)


def in_turn(programs: list[Program]) -> list[Program]:
    return programs * ROUNDS


def ours(programs: list[Program]) -> list[Program]:
    return in_turn([p for p in programs if p.name == OURS])


def with_stand_ins(p: Program, scratch: Path) -> dict[str, str]:
    for agent in "claude", "codex":
        write_text(scratch / "bin" / agent, f"#!/bin/sh\necho {STARTED}\nexec cat\n").chmod(0o755)
    return p.env | {"PATH": f"{scratch}/bin:{p.env['PATH']}", "PS1": PROMPT, "HISTFILE": "/dev/null"}


def queries(programs: list[Program], _: Path) -> Figures:
    for p in in_turn(programs):
        with p.open() as terminal:
            appears(terminal, "", ROW_MARK)
            for query in QUERIES + OUR_QUERIES * (p.name == OURS):
                # Pasted first, so that its prefixes have warmed nothing.
                yield p, {f"{query}, pasted, ms": press(terminal, query)}
                press(terminal, "\x7f" * len(query))
                yield p, {f"{query}, worst key, ms": max(press(terminal, key) for key in query)}
                press(terminal, "\x7f" * len(query))


def typing(programs: list[Program], _: Path) -> Figures:
    for p in in_turn(programs):
        with p.open() as terminal:
            appears(terminal, "", ROW_MARK)
            backlog = []
            for key in "return the value of the socket objec":
                terminal.send(key)
                backlog += terminal.record(FAST_KEY)
            terminal.send("t")
            yield p, {"fast typing, last key until settled, ms": terminal.time_to_settle(2, backlog) * 1e3}


def stores(programs: list[Program], scratch: Path) -> Figures:
    size = 5 * len(json.loads((programs[0].home / "needles.json").read_text()))
    writer = Writer(1)
    for name, write in other_stores.WRITERS.items():
        home = scratch / "home"
        chats = [other_stores.invent(writer, number, f"{home}/work/{number % 50}") for number in range(size)]
        chats[0].turns.append(("Which word?", "qxfirst"))
        for chat in chats:
            write(writer, home, chat)
        for turn, program in enumerate(in_turn(programs)):
            p, changed, word = replace(program, home=home), chats[-1 - turn], f"qy{writer.word(5)}"
            shutil.rmtree(p.cache, ignore_errors=True)
            times = {"first index": p.run("--limit", "5", "qxfirst"), "fresh search": p.run("--limit", "5", "qxfirst")}
            changed.turns.append(("And now?", word))
            write(writer, home, changed)
            times["one changed"] = p.run("--limit", "5", word)
            for (what, (seconds, output, _)), chat in zip(times.items(), (chats[0], chats[0], changed), strict=True):
                assert chat.id in output or p.name != OURS, f"{name}, {what}: not found"
                if chat.id in output:
                    yield p, {f"{size:,} in {name}, {what}, ms": seconds * 1e3}
        shutil.rmtree(home)


def popup(programs: list[Program], scratch: Path) -> Figures:
    for turn, p in enumerate(ours(programs) if has("tmux") else ()):
        settings = write_text(scratch / "tmux.conf", "set -g status off\nset -g escape-time 0\n")
        with tempfile.TemporaryDirectory(dir="/tmp") as short:  # a socket's path must be short
            tmux = ["/usr/bin/env", "tmux", "-u", "-S", f"{short}/{turn}", "-f", str(settings)]
            try:
                with Terminal([*tmux, "new-session", "bash", "--norc"], with_stand_ins(p, scratch)) as terminal:
                    appears(terminal, "", PROMPT)
                    yield p, {"tmux popup, first rows, ms": appears(terminal, "fzf-ai\r", ROW_MARK)}
                    yield p, {"tmux popup, worst key, ms": max(press(terminal, key) for key in "socket")}
                    yield p, {"tmux popup, Enter to the agent, ms": appears(terminal, "\r", STARTED)}
            finally:
                subprocess.run([*tmux, "kill-server"], env=p.env, capture_output=True)


def widget(programs: list[Program], scratch: Path) -> Figures:
    startup = write_text(scratch / "bashrc", f'PS1="{PROMPT}"; eval "$(fzf-ai init bash)"\n')
    for p in ours(programs):
        yield p, {"widget, added to a shell's start, ms": timed(p, "fzf-ai", "init", "bash")}
        with Terminal(["/usr/bin/env", "bash", "--rcfile", str(startup)], with_stand_ins(p, scratch)) as terminal:
            appears(terminal, "", PROMPT)
            yield p, {"widget, key to first rows, ms": appears(terminal, "\x1bi", ROW_MARK)}
            yield p, {"widget, Enter to the agent, ms": appears(terminal, "\r", STARTED)}


def enter(programs: list[Program], scratch: Path) -> Figures:
    for p in in_turn(programs):
        with Terminal(p.picker, with_stand_ins(p, scratch)) as terminal:
            appears(terminal, "", ROW_MARK)
            if p.name != OURS:
                press(terminal, "\r")  # it first asks about auto-approve
            yield p, {"Enter to the agent, ms": appears(terminal, "\r", STARTED)}


def preview(programs: list[Program], scratch: Path) -> Figures:
    writer = Writer(1)
    for number, turns in enumerate((1000, 5, 5)):  # listed in reverse
        chat = other_stores.invent(writer, 100 * number, f"{scratch}/work/shop", turns)
        claude.write(scratch, chat)
    for program in in_turn(programs):
        p = replace(program, home=scratch)
        p.run("--limit", "1")
        with p.open() as terminal:
            appears(terminal, "", ROW_MARK)
            yield p, {f"preview of {size} messages, ms": press(terminal, "\x1b[B") for size in ("10", "2,000")}


def grep(programs: list[Program], scratch: Path) -> Figures:
    for turn, p in enumerate(ours(programs)):
        python, listing = Path(p.picker[0]).with_name("python"), scratch / "listing.tsv"
        timed(p, "sh", "-c", f"fzf-ai-index > {listing}")
        os.sync()  # or writing it out would share the cores
        floor = f"{python} {Path(__file__).with_name('grep_floor.py')} {listing} .claude .codex"
        for kind, word in ("rare", p.needle(turn)[0]), ("common", "socket"):
            commands = {
                f"fzf-ai-index | grep, {kind} word": f"fzf-ai-index | grep {word}",
                f"  the floor, {kind} word": f"{floor} | grep {word}",
            }
            if has("rg"):
                commands[f"  ripgrep on the stores, {kind} word"] = f"rg -uu {word} .claude .codex"
            for name, command in commands.items():
                # Through a pipe: grep and ripgrep stop at the first match if they write to /dev/null.
                yield p, {f"{name}, ms": timed(p, "sh", "-c", f"test $({command} | wc -l) -gt 0")}


def stats(programs: list[Program], _: Path) -> Figures:
    for p in in_turn(programs):
        yield p, {"statistics, ms": timed(p, *p.picker, "stats" if p.name == OURS else "--stats")}


STAGES = {
    stage.__name__: stage
    for stage in (queries, typing, stores, popup, widget, enter, preview, grep, stats, views.recover, views.mcp)
}


def main() -> None:
    args = parse_arguments(__doc__, STAGES)
    programs = contestants(args)
    table = Table(programs)
    for program in programs:
        program.run("--limit", "1")
    for name in args.only.split(","):
        print(f"{name}...", file=sys.stderr)
        with tempfile.TemporaryDirectory(dir=args.home.parent) as scratch:
            for program, figures in STAGES[name](programs, Path(scratch)):
                table.add(program, figures)
    table.show(args.json)


if __name__ == "__main__":
    main()
