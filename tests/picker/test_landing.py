import json
import shutil
import subprocess

import pytest
from running import allow, calls, configure, fake_agent
from stores import Chat, claude, store
from terminal import wait_until


@pytest.fixture
def removed_worktree(home):
    allow("git")
    fake_agent("claude")
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-C", "shop"]
    (home / "shop").mkdir()
    for command in ("init", "commit --allow-empty -m start", "worktree add ../elsewhere -b fix"):
        subprocess.run([*git, *command.split()], check=True, capture_output=True)
    chat = Chat(1, cwd=f"{home}/elsewhere", title="Orphan")
    claude.write(home, chat, claude.record(chat, "user", "go on", gitBranch="fix"))
    claude.write(home, Chat(2, cwd=f"{home}/shop", start=1))
    return git


@pytest.mark.parametrize("pruned", [False, True])
@pytest.mark.parametrize(("moves", "directory"), [(0, "shop"), (1, ""), (2, "elsewhere")])
def test_a_directory_that_is_gone(start, home, removed_worktree, pruned, moves, directory):
    shutil.rmtree(home / "elsewhere")
    if pruned:
        subprocess.run([*removed_worktree, "worktree", "prune"], check=True)
    terminal = start()
    terminal.open(until="[gone] Orphan")
    terminal.press("Enter")
    terminal.wait_for("Use the main checkout, ~/shop", "current directory", "Recreate the worktree from the branch fix")
    assert not calls()
    terminal.press(*["Down"] * moves, "Enter")
    assert wait_until(calls, terminal.screen)[0]["cwd"] == str(home / directory)
    assert (home / "elsewhere/.git").exists() == (moves == 2)


def test_an_agent_that_is_tied_to_its_directory_is_offered_no_other(start, home):
    fake_agent("qwen")
    store("qwen").write(home, Chat(1, cwd=f"{home}/gone"))
    terminal = start()
    terminal.open(until="[gone]")
    terminal.press("Enter")
    terminal.wait_for("Recreate the directory, empty", absent=["current directory"])
    terminal.press("Escape")
    terminal.wait_for("all>")
    assert not calls() and not (home / "gone").exists()


def test_ask_before_auto_approve(start, chats):
    configure('yolo = "ask"')
    terminal = start()
    terminal.open(until="3 conversations")
    terminal.press("Enter")
    terminal.wait_for("Auto-approve what claude does?", "▶ No")
    terminal.press("Down", "Enter")
    assert wait_until(calls)[0]["argv"][-1] == "--dangerously-skip-permissions"


def test_a_conversation_open_elsewhere_can_be_forked(start, chats, home):
    fake_agent("claude", "'--wait' in sys.argv and input()")
    with subprocess.Popen(["claude", "--wait"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as agent:
        agent.stdout.readline()
        (home / ".claude/sessions").mkdir()
        (home / f".claude/sessions/{agent.pid}.json").write_text(
            json.dumps({"pid": agent.pid, "sessionId": chats["alpha"].id})
        )
        terminal = start()
        terminal.open("is:live", until="[live] Alpha")
        terminal.press("Enter")
        terminal.wait_for(f"already open in process {agent.pid}", "▶ Fork it", "Open it anyway")
        terminal.press("Enter")
        wait_until(lambda: len(calls()) == 2)
        agent.kill()
    assert calls()[1]["argv"][-1] == "--fork-session"


def test_enter_goes_to_the_pane_in_which_it_is_running(start, chats):
    configure("popup = false")
    fake_agent("codex", "input()")
    terminal = start(inside_tmux=True)
    window = terminal.tmux("new-window", "-dP", "-F#{window_id}", "codex", "resume", chats["beta"].id)
    wait_until(calls)
    terminal.open("pelican", until="[live] Beta")
    terminal.press("Enter")
    wait_until(lambda: terminal.tmux("display", "-p", "#{window_id}") == window, terminal.screen)
    assert len(calls()) == 1


def test_several_open_in_tmux_windows(start, chats, home):
    configure("popup = false")
    odd = home / "#{pane_id} #(touch pwned) $(x);"
    odd.mkdir()
    chats["alpha"].title = "-n #(touch pwned);"
    claude.delete(home, chats["alpha"])
    chats["alpha"].cwd = str(odd)
    claude.write(home, chats["alpha"])
    for agent in ("claude", "codex"):
        fake_agent(agent, "input()")
    terminal = start(inside_tmux=True)
    terminal.open("--", "a;", until="touch pwned")
    terminal.press("Tab", "Tab", "Enter")
    wait_until(lambda: len(calls()) == 2, terminal.screen)
    assert sorted((call["argv"][0], call["argv"][-1], call["cwd"]) for call in calls()) == [
        ("claude", "a;", str(odd)),
        ("codex", "a;", chats["beta"].cwd),
    ]
    assert len(terminal.tmux("list-windows").splitlines()) == 3 and not list(home.rglob("pwned"))


def test_outside_tmux_several_are_printed(picker, chats):
    picker.press("Tab", "Tab", "Enter")
    alpha, beta = chats["alpha"], chats["beta"]
    picker.wait_for(f"cd {alpha.cwd} && claude --resume {alpha.id}", f"cd {beta.cwd} && codex resume {beta.id}")
    assert not calls()
