import os
import shutil
import subprocess
import time

import pytest
from inspecting import contents, refusal
from reporting import HOUR, answer, chat_in, git, in_a_tool, printed, repository, unanswered
from running import allow, calls, fake_agent, own_bin, run
from stores import Chat, claude, write_json
from terminal import Terminal, wait_until

from fzf_ai.recovery import git as git_status


def reasons(*arguments):
    return {item["title"]: item["reasons"] for item in answer("recover", *arguments)["items"]}


def titles():
    return list(reasons())


def pid_file(home, chat, pid):
    write_json(home / f".claude/sessions/{pid}.json", {"pid": pid, "sessionId": chat.id})


def test_interrupted_and_recent_conversations(home):
    chat_in(home, home, 1, "recent")
    chat_in(home, home, 30, "yesterday")
    chat_in(home, home, 40, "asked", unanswered)
    chat_in(home, home, 50, "working", in_a_tool)
    chat_in(home, home, 500, "given up", unanswered)
    pid_file(home, chat_in(home, home, 900, "crashed"), 2**22 + 1)
    assert reasons() == {
        "recent": ["recently active"],
        "asked": ["unanswered prompt"],
        "working": ["unfinished tool call"],
        "crashed": ["stale pid file"],
    }
    assert "yesterday" in reasons(48)
    assert "recent" not in reasons(0.5)
    assert "given up" in reasons(600)
    assert "Stopped at: Bash make deploy" in printed("recover")
    assert "Stopped at: Now fix the linker" in printed("recover")


def test_open_done_and_automated_conversations_are_left_out(home):
    pid_file(home, chat_in(home, home, 1, "open", in_a_tool), os.getpid())
    run("fzf-ai", "mark", chat_in(home, home, 1, "done", unanswered).id, "--state", "done")
    claude.write(home, Chat(1, automated=True, start=time.time() - 100))
    assert printed("recover").startswith("Nothing to pick up, looking back 24 h; 1 open now.")


def test_ranking(home):
    chat_in(home, home, 10, "older")
    chat_in(home, home, 2, "newer")
    chat_in(home, home, 10, "interrupted", unanswered)
    blocked = chat_in(home, home, 12, "blocked")
    assert titles() == ["interrupted", "newer", "older", "blocked"]
    run("fzf-ai", "mark", blocked.id, "--state", "blocked", "--note", "ask ops")
    assert titles() == ["interrupted", "blocked", "newer", "older"]
    assert "Next: ask ops" in printed("recover")


def test_dirty_repositories_however_old_rank_by_their_files(home):
    for name, files in (("few", 1), ("many", 20), ("forgotten", 1), ("clean", 0), ("tidy", 0)):
        chat_in(home, repository(home / name, files), 9000, name)
    os.utime(home / "forgotten/new0.py", (time.time() - 9000 * HOUR,) * 2)
    assert titles() == ["many", "few", "forgotten"]
    assert [item["path"] for item in answer("dirty")["items"]] == [str(home / name) for name in titles()]
    for command in ("recover", "dirty"):
        assert "20 uncommitted files, changed just now" in printed(command)
        assert "1 uncommitted file, changed 1y ago" in printed(command)
        assert printed(command).endswith("Repositories: 3 with uncommitted changes, 2 clean.\n")


def test_a_checkout_counts_once_and_a_worktree_apart(home):
    shop = repository(home / "shop", 1)
    (home / "link").symlink_to(shop)
    git(shop, "worktree", "add", "-b", "side", home / "side")
    (home / "side/app.py").unlink()
    for hours, folder in enumerate((shop / "gone/deep", home / "link", shop, home / "side"), 1):
        chat_in(home, folder, hours, folder.name)
    assert {item["branch"]: item["changed"] for item in answer("dirty")["items"]} == {"main": 1, "side": 1}
    assert {title for title, why in reasons().items() if "uncommitted changes" in why} == {"deep", "side"}


def test_every_kind_of_change_and_name(home):
    shop = repository(home / "shop")
    git(shop, "mv", "app.py", "? moved.py")
    (shop / "a\nb\x1b[31m").write_text("")
    (shop / os.fsdecode(b"caf\xe9")).write_text("")
    chat_in(home, shop, 1)
    files = {file["path"]: file["status"] for file in answer("dirty")["items"][0]["files"]}
    assert files == {"? moved.py": "R ", "a\nb\x1b[31m": "??", "caf\ufffd": "??"}
    assert "\x1b" not in printed("dirty")


@pytest.fixture
def witness(home):
    """A program that leaves a trace when it runs."""
    fake_agent("witness")
    return str(own_bin() / "witness")


def make_stale(path):
    """Git must now read the file to know whether it changed."""
    os.utime(path, (time.time() + 100,) * 2)


def assert_only_plain_git_runs_it(folder):
    assert answer("dirty")["repositories"]["dirty"] + len(answer("dirty")["repositories"]["unchecked"]) == 1
    assert calls() == []
    subprocess.run(["git", "-C", folder, "status"], capture_output=True, check=False)
    assert calls()


@pytest.mark.parametrize("key", ["core.fsmonitor", "filter.x.y.clean", "filter.x.y.process"])
def test_git_runs_nothing_that_the_config_names(home, witness, key):
    shop = repository(home / "shop", 1)
    (shop / ".gitattributes").write_text("* filter=x.y\n")
    git(shop, "config", "include.path", "more")
    git(shop, "config", "-f", ".git/more", key, witness)
    git(shop, "config", "filter.x.y.required", "true")
    if key == "core.fsmonitor":
        (shop / ".gitattributes").unlink()
    make_stale(shop / "app.py")
    chat_in(home, shop, 1)
    before = contents(shop)
    assert answer("dirty")["repositories"] == {"dirty": 1, "clean": 0, "unchecked": []}
    assert contents(shop) == before
    assert_only_plain_git_runs_it(shop)


def test_git_runs_no_filter_with_an_odd_name(home, witness):
    shop = repository(home / "shop", 1)
    (shop / ".gitattributes").write_text("* filter=a=b\n")
    git(shop, "config", "filter.a=b.clean", witness)
    make_stale(shop / "app.py")
    chat_in(home, shop, 1)
    assert "cannot be turned off" in printed("dirty")
    assert_only_plain_git_runs_it(shop)


def test_git_runs_no_filter_of_a_submodule(home, witness):
    shop = repository(home / "shop", 1)
    git(shop, "add", repository(shop / "lib"))
    (shop / "lib/.gitattributes").write_text("* filter=x\n")
    git(shop / "lib", "config", "filter.x.clean", witness)
    make_stale(shop / "lib/app.py")
    chat_in(home, shop, 1)
    assert_only_plain_git_runs_it(shop)


def test_git_fetches_nothing_for_a_partial_clone(home, witness):
    shop = repository(home / "shop", 1)
    tree = git(shop, "rev-parse", "HEAD^{tree}").strip()
    git(shop, "add", ".")
    (shop / ".git/objects" / tree[:2] / tree[2:]).unlink()
    for key, value in (("url", home / "nowhere"), ("promisor", "true"), ("uploadpack", witness)):
        git(shop, "config", f"remote.origin.{key}", value)
    chat_in(home, shop, 1)
    assert_only_plain_git_runs_it(shop)


def test_the_callers_git_variables_do_not_apply(home, monkeypatch):
    chat_in(home, repository(home / "shop"), 1)
    monkeypatch.setenv("GIT_WORK_TREE", str(repository(home / "other", 3)))
    assert answer("dirty")["repositories"] == {"dirty": 0, "clean": 1, "unchecked": []}


def test_what_cannot_be_checked_is_not_called_clean(home):
    shop = repository(home / "shop")
    (shop / "broken/.git").mkdir(parents=True)
    chat_in(home, shop / "broken", 1)
    assert "0 clean, 1 not checked:\n  ~/shop/broken: not a git repository" in printed("recover")
    (own_bin() / "git").unlink()
    assert "git is not on PATH" in printed("dirty")


def test_a_git_that_hangs_is_given_up(home, monkeypatch):
    fake_agent("git", "import time; time.sleep(600)")
    monkeypatch.setattr(git_status, "TIMEOUT_SECONDS", 0.2)
    assert git_status.status(str(own_bin() / "git"), str(home)).error == "git did not answer in 0.2 s"


@pytest.mark.parametrize("name", ["it's $(touch x) here", "line\nbreak\x1b[2J"])
def test_the_command_can_be_pasted(home, name):
    (home / name).mkdir()
    chat = chat_in(home, home / name, 1)
    fake_agent("claude")
    allow("sh")
    (item,) = answer("recover")["items"]
    assert item["command"].isprintable()
    assert f"   {item['command']}\n" in printed("recover")
    subprocess.run(["sh", "-c", item["command"]], check=True)
    assert [(call["argv"], call["cwd"]) for call in calls()] == [(["claude", "--resume", chat.id], chat.cwd)]


def test_a_directory_that_is_gone_is_left_to_the_resume_command(home):
    chat = chat_in(home, repository(home / "shop"), 1)
    shutil.rmtree(home / "shop")
    assert answer("recover")["items"][0]["command"] == f"fzf-ai-resume claude:{chat.id}"


def test_pick_reopens_several_in_tmux(home):
    chats = [chat_in(home, home, 1, "First job", unanswered), chat_in(home, home, 2, "Second job")]
    chat_in(home, home, 90, "Old job")
    fake_agent("claude", "input()")
    with Terminal(inside_tmux=True) as terminal:
        terminal.run("fzf-ai", "recover", "--pick")
        terminal.wait_for("First job", "Second job", absent=["Old job"])
        terminal.press("Tab")
        wait_until(lambda: terminal.screen().count("●") == 1, terminal.screen)
        terminal.press("Tab")
        wait_until(lambda: terminal.screen().count("●") == 2, terminal.screen)
        terminal.press("Enter")
        wait_until(lambda: len(calls()) == 2, terminal.screen)
    assert {call["argv"][-1] for call in calls()} == {chat.id for chat in chats}


def test_bad_arguments():
    for hours in ("soon", "nan", "1.2.3"):
        assert "HOURS takes a number" in refusal("fzf-ai", "recover", hours)
    assert "cannot be combined" in refusal("fzf-ai", "recover", "--pick", "--json")
