import json
import os
import shutil
import subprocess

import pytest
from running import allow, calls, configure, fake_agent, run
from stores import Chat, claude, codex

YOLO = "--dangerously-skip-permissions"
AWKWARD = "a b'c\"d $(touch pwned) `x` \\ \\' (e);\t\x1b[31m\n!é"


@pytest.fixture
def chat(home):
    (home / "shop").mkdir()
    fake_agent("claude")
    fake_agent("codex")
    chat = Chat(1, cwd=f"{home}/shop")
    claude.write(home, chat)
    return chat


def failure(*arguments):
    result = run("fzf-ai-resume", *arguments, check=False)
    assert result.returncode == 1 and result.stderr.count("\n") == 1 and not calls()
    return result.stderr


@pytest.mark.parametrize(
    ("arguments", "added"),
    [
        (["{id}"], []),
        (["A00"], []),
        (["claude:a0"], []),
        (["{id}", "--", "--model", "a b"], ["--model", "a b"]),
        (["{id}", "--fork", "--yolo"], ["--fork-session", YOLO]),
        (["claude --resume {id} --model opus"], ["--model", "opus"]),
        (["claude --model 'a b' -r {id}"], ["--model", "a b"]),
        (["cd /old && claude --resume={id}"], []),
    ],
)
def test_the_agent_starts_in_its_directory(chat, arguments, added):
    run("fzf-ai-resume", *(word.format(id=chat.id) for word in arguments))
    assert [(call["argv"], call["cwd"]) for call in calls()] == [(["claude", "--resume", chat.id, *added], chat.cwd)]


def test_it_becomes_the_agent(chat):
    fake_agent("claude", "sys.exit(7 if os.getppid() == int(sys.argv[-1]) else 0)")
    assert run("fzf-ai-resume", chat.id, "--", os.getpid(), check=False).returncode == 7


def test_it_starts_where_the_conversation_is_filed(home, chat):
    claude.write(home, chat, claude.record(chat, "user", "more", cwd=str(home)))
    run("fzf-ai-resume", chat.id)
    assert calls()[0]["cwd"] == chat.cwd


def test_unknown_and_ambiguous_ids(home, chat):
    claude.write(home, other := Chat(2))
    assert "no conversation has the id 'zzz'" in failure("zzz")
    assert all(id in failure("a000") for id in (chat.id, other.id))


def test_a_missing_agent(chat):
    os.unlink(shutil.which("claude"))
    assert "claude is not on PATH" in failure(chat.id)
    assert run("fzf-ai-resume", chat.id, "--print").stdout == f"cd {chat.cwd} && claude --resume {chat.id}\n"


def test_a_directory_that_is_gone_needs_cwd(home, chat):
    codex.write(home, gone := Chat(2, cwd="/no/such"))
    assert "its directory is gone: /no/such; name another with --cwd DIR" in failure(gone.id)
    assert "no such directory: nope" in failure(gone.id, "--cwd", "nope")
    run("fzf-ai-resume", gone.id, "--cwd", "shop")
    assert (calls()[0]["argv"], calls()[0]["cwd"]) == (["codex", "resume", "-C", chat.cwd, gone.id], chat.cwd)


@pytest.mark.parametrize(
    ("policy", "recorded", "expected"),
    [
        (None, True, False),
        ("never", True, False),
        ("ask", True, False),
        ("as-recorded", False, False),
        ("as-recorded", True, True),
        ("always", False, True),
    ],
)
def test_auto_approve_is_added_only_when_asked_for(home, chat, policy, recorded, expected):
    configure(f'yolo = "{policy}"' if policy else "")
    claude.write(home, chat, {"type": "permission-mode", "permissionMode": "bypassPermissions" if recorded else "auto"})
    run("fzf-ai-resume", chat.id)
    assert (YOLO in calls()[0]["argv"]) == expected
    assert ("ran with auto-approve" in run("fzf-ai-preview", chat.id).stdout) == recorded


def test_a_wrapper_and_flags_from_the_config(chat):
    fake_agent("wrapper")
    configure('[agents.claude]\ncommand = "wrapper exec claude"\nflags = ["--verbose"]')
    run("fzf-ai-resume", chat.id, "--", "-x")
    assert calls()[0]["argv"] == ["wrapper", "exec", "claude", "--resume", chat.id, "--verbose", "-x"]


def test_a_second_account_resumes_with_its_own_root(home, chat):
    claude.write(home / "job", work := Chat(2, cwd=chat.cwd))
    configure('[agents.claude]\nroots = ["~/job/.claude"]')
    run("fzf-ai-resume", work.id)
    run("fzf-ai-resume", chat.id)
    assert [call["env"].get("CLAUDE_CONFIG_DIR") for call in calls()] == [f"{home}/job/.claude", None]


def test_an_agents_own_markers_are_not_passed_on(chat, monkeypatch):
    for name in ("CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "ANTHROPIC_MODEL"):
        monkeypatch.setenv(name, "1")
    run("fzf-ai-resume", chat.id)
    assert [name for name, value in calls()[0]["env"].items() if value == "1"] == ["ANTHROPIC_MODEL"]


def test_an_id_cannot_become_a_flag(home, chat):
    claude.write(home, Chat(2, cwd=chat.cwd, id=YOLO))
    run("fzf-ai-resume", f"claude:{YOLO}")
    assert calls()[0]["argv"] == ["claude", f"--resume={YOLO}"]


@pytest.mark.parametrize("shell", ["sh", "bash", "zsh", "fish"])
def test_a_printed_command_means_the_same_in_every_shell(home, chat, shell):
    allow(shell, "printf")
    (home / AWKWARD).mkdir()
    claude.write(home, odd := Chat(2, cwd=f"{home}/{AWKWARD}"))
    line = run("fzf-ai-resume", odd.id, "--print", "--", AWKWARD, "=x", "~", "").stdout
    assert "\x1b" not in line
    subprocess.run([shell, "-c", line], check=True, capture_output=True)
    assert (calls()[0]["argv"], calls()[0]["cwd"]) == (["claude", "--resume", odd.id, AWKWARD, "=x", "~", ""], odd.cwd)
    assert not list(home.rglob("pwned"))


@pytest.mark.parametrize("cwd", ["shop", "C:\\work", "/a\0b", "/half\ud83d"])
def test_a_directory_that_cannot_be_ours_counts_as_gone(home, chat, cwd):
    claude.path(home, chat).write_text(json.dumps(claude.record(chat, "user", "Why?", cwd=cwd)) + "\n")
    assert "its directory is gone" in failure(chat.id)


def test_a_file_name_that_is_not_utf8_reaches_the_agent_as_it_is(home, chat):
    name = os.fsdecode(b"odd\xff")
    claude.path(home, chat).rename(claude.path(home, chat).with_stem(name))
    assert json.loads(run("fzf-ai-resume", "odd", "--json").stdout)["argv"][-1] == name
    run("fzf-ai-resume", "odd")
    assert calls()[0]["argv"][-1] == name
