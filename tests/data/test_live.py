import os
import subprocess
import sys
from contextlib import ExitStack

import pytest
from inspecting import unique_chat
from running import found
from stores import claude, codex, gemini, write_json, write_text

from fzf_ai import processes

WAIT = "import sys; files = [open(p, m) for p, m in {!r}]; print(flush=True); sys.stdin.read()"


@pytest.fixture
def start(tmp_path):
    """Starts a script of that name under Python, as many agents are started, until the test ends."""
    with ExitStack() as stack:

        def start(name, *arguments, opens=()):
            command = [sys.executable, "-u", write_text(tmp_path / name, WAIT.format(opens)), *arguments]
            process = stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
            process.stdout.readline()
            return process

        yield start


@pytest.fixture
def chat(home):
    claude.write(home, chat := unique_chat())
    return chat


def declare(home, chat, pid):
    return write_json(home / f".claude/sessions/{pid}.json", {"pid": pid, "sessionId": chat.id})


def test_a_declared_process_counts_until_it_ends_even_if_it_is_not_collected(home, chat, start):
    process = start("anything")
    declare(home, chat, process.pid)
    assert found("is:live") == [chat.id]
    process.kill()
    while processes.status(process.pid):
        pass
    os.kill(process.pid, 0)
    assert found("is:live") == []


@pytest.mark.parametrize("pid", [0, -1, 10**30])
def test_an_impossible_pid_is_not_live(home, chat, pid):
    declare(home, chat, pid)
    assert found("is:live") == []


@pytest.mark.parametrize(("program", "is_live"), [("editor", False), ("claude", True)])
def test_a_process_younger_than_the_record_must_be_the_agent(home, chat, start, program, is_live):
    os.utime(declare(home, chat, start(program).pid), (1e9, 1e9))
    assert found("is:live") == [chat.id] * is_live


@pytest.mark.parametrize(
    ("agent", "command", "is_live"),
    [
        (claude, "claude --resume ID", True),
        (claude, "claude --model opus -r ID", True),
        (claude, "claude --resume=ID", True),
        (claude, "node_modules/@anthropic-ai/claude-code/cli.js --resume ID", True),
        (gemini, "node_modules/@google/gemini-cli/dist/index.js --resume ID", True),
        (codex, "codex.js resume -C /tmp ID", True),
        (claude, "claude --resume ID --fork-session", False),
        (codex, "codex fork ID", False),
        (claude, "claude ID", False),
        (claude, "fzf-ai-resume claude --resume ID", False),
        (claude, "grep claude -r ID", False),
    ],
)
def test_the_process_table(home, start, agent, command, is_live):
    agent.write(home, chat := unique_chat())
    start(*command.replace("ID", chat.id).split())
    assert found("is:live") == [chat.id] * is_live


def test_the_store_overrules_the_command_line(home, chat, start):
    claude.write(home, after_clear := unique_chat())
    declare(home, after_clear, start("claude", "--resume", chat.id).pid)
    assert found("is:live") == [after_clear.id]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells how a file was opened")
@pytest.mark.parametrize(
    ("program", "mode", "is_live"), [("codex", "a", True), ("codex", "r", False), ("vi", "a", False)]
)
def test_a_transcript_that_its_agent_holds_open(home, start, program, mode, is_live):
    path = codex.write(home, chat := unique_chat())
    start(program, opens=[(str(path), mode)])
    assert found("is:live") == [chat.id] * is_live


def test_psutil_tells_the_same_as_proc(start, monkeypatch):
    pid = start("claude", "two words").pid
    status, words = processes.status(pid), processes.command_line(pid)
    monkeypatch.setattr(processes, "_HAS_PROC", False)
    assert pid in processes.pids()
    assert processes.command_line(pid) == words
    assert processes.status(pid).parent == status.parent == os.getpid()
    assert processes.status(pid).started == pytest.approx(status.started, abs=2)
