"""kill -9 at random moments."""

import json
import os
import random
import shutil
import signal
import subprocess
import time
from contextlib import suppress

import pytest
from inspecting import append, cache, doctor, everything
from running import BIN, configure, fake_agent, found, run
from stores import Chat, claude, codex

pytestmark = pytest.mark.stress


class Killer:
    """Learns how long each kind of command takes, and kills it somewhere within that."""

    def __init__(self):
        self.random = random.Random(5)
        self.seconds = {}
        self.kills = 0

    def run(self, kind, program, *arguments):
        """True if the command ended by itself."""
        start = time.monotonic()
        process = subprocess.Popen([BIN / program, *arguments], stdout=subprocess.DEVNULL, start_new_session=True)
        try:
            status = process.wait(self.seconds[kind] * self.random.uniform(0.3, 1) if kind in self.seconds else 120)
        except subprocess.TimeoutExpired:
            # Half the time its children live on, and must end by themselves.
            with suppress(ProcessLookupError, PermissionError):
                self.random.choice([os.kill, os.killpg])(process.pid, signal.SIGKILL)
            status = process.wait()
        assert status in (0, -signal.SIGKILL)
        if status == 0:
            self.seconds[kind] = time.monotonic() - start
        self.kills += status != 0
        return status == 0


def prose(generator, words):
    return " ".join(f"w{generator.randrange(20_000)}" for _ in range(words))


def test_after_a_killed_refresh_the_next_equals_a_rebuild(home, tmp_path, scale):
    killer = Killer()
    chance = killer.random

    def rewrite(number):
        turns = [(prose(chance, 50), prose(chance, 300)) for _ in range(chance.randrange(1, 6))]
        return (claude if number % 3 else codex).write(home, Chat(number, turns, start=1_790_000_000 + number))

    paths = [rewrite(number) for number in range(scale(250, 400))]
    large = claude.write(home, Chat(999, [("large", prose(chance, 200_000))]))
    while killer.kills < scale(4, 100):
        kind = chance.choice(["first", "rebuild", "changes", "changes"])
        for number in chance.sample(range(len(paths)), 60):
            paths[number].unlink(missing_ok=True) if number % 5 == killer.kills % 5 else rewrite(number)
        append(large, claude.record(Chat(999), "user", prose(chance, 20)))
        if kind == "first":
            shutil.rmtree(cache(), ignore_errors=True)
        killer.run(kind, "fzf-ai-index", "--limit", "1", *["--rebuild"] * (kind == "rebuild"))
        clean = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "clean")}
        assert everything() == run("fzf-ai-index", "--all", "--rebuild", env=clean).stdout
        assert everything("w77") == run("fzf-ai-index", "--all", "w77", env=clean).stdout


def test_no_mark_is_lost(home, scale):
    killer, chats = Killer(), [Chat(number) for number in range(3)]
    notes = {chat.id: "" for chat in chats}
    for chat in chats:
        claude.write(home, chat)
    while killer.kills < scale(4, 100):
        id, note = killer.random.choice(list(notes)), prose(killer.random, 10_000)
        finished = killer.run("mark", "fzf-ai", "mark", id, "--note", note)
        stored = {row["id"]: row.get("note", "") for row in map(json.loads, everything("--json").splitlines())}
        assert stored == notes | {id: note} or (stored == notes and not finished)
        notes = stored


def test_no_copy_is_lost_while_it_is_made_extended_replaced_or_restored(home, scale):
    fake_agent("claude")
    configure('keep = "all"')
    killer, chat = Killer(), Chat(1, cwd=str(home))
    path = claude.path(home, chat)

    def bulk():
        return {"type": "system", "content": killer.random.randbytes(3 << 20).hex()}

    kept = claude.write(home, chat, bulk()).read_bytes()
    run("fzf-ai", "keep", chat.id)
    while killer.kills < scale(6, 100):
        kind = killer.random.choice(["make", "extend", "replace", "restore"])
        if kind == "restore":
            path.unlink()
            killer.run(kind, "fzf-ai-resume", chat.id)
            assert not path.exists() or path.read_bytes() == kept
        elif kind == "make":
            configure("")
            run("fzf-ai", "keep", "--forget", chat.id)
            killer.run(kind, "fzf-ai", "keep", chat.id)
            configure('keep = "all"')
            assert found("is:kept") == [chat.id]
        else:
            append(path, bulk()) if kind == "extend" else claude.write(home, chat, bulk())
            killer.run(kind, "fzf-ai-index", "--limit", "1")
        latest = path.read_bytes() if path.exists() else kept
        path.unlink(missing_ok=True)
        run("fzf-ai-resume", chat.id)
        assert path.read_bytes() in (kept, latest)
        kept = path.read_bytes()
    assert doctor()["data"]["faults"] == []
    assert [file.name for file in path.parent.iterdir()] == [path.name]
