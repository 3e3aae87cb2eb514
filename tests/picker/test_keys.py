import time

import pytest
from running import allow, calls, fake_agent, listed
from stores import Chat, claude, store
from terminal import wait_until

from fzf_ai.picker.keys import KEYS


@pytest.mark.parametrize(("key", "flag"), [("M-Enter", "--dangerously-skip-permissions"), ("M-o", "--fork-session")])
def test_ways_to_resume(picker, chats, key, flag):
    picker.press(key)
    assert wait_until(calls)[0]["argv"] == ["claude", "--resume", chats["alpha"].id, flag]


def test_handoff(picker, chats):
    picker.press("M-h")
    picker.wait_for("Carry on in which agent?", "codex")
    picker.press("Down", "Enter")
    (call,) = wait_until(calls)
    assert (call["argv"][0], call["cwd"]) == ("codex", chats["alpha"].cwd)
    assert "cache is cold" not in " ".join(call["argv"])


def test_shell(start, chats, monkeypatch):
    fake_agent("myshell")
    monkeypatch.setenv("SHELL", "/bin/sh")
    terminal = start()
    terminal.type("SHELL=myshell fzf-ai\r")
    terminal.wait_for("3 conversations")
    terminal.press("C-o")
    assert [(call["argv"], call["cwd"]) for call in wait_until(calls)] == [(["myshell"], chats["alpha"].cwd)]


def test_source_and_pager(start, chats, home, monkeypatch):
    store("opencode").write(home, Chat(7, [("in a database", "yes")], title="Delta"))
    keep = f"open({str(home / 'seen')!r}, 'w').write"
    fake_agent("edit", f"{keep}(open(sys.argv[-1]).read())")
    fake_agent("page", f"{keep}(sys.stdin.read())")
    monkeypatch.setenv("EDITOR", "edit --wait")
    monkeypatch.setenv("PAGER", "page")
    terminal = start()

    def seen_after(query, key, text):
        terminal.search(query)
        terminal.wait_for("1 conversation ·", f"> {query}")
        terminal.press(key)
        wait_until(lambda: (home / "seen").exists() and text in (home / "seen").read_text(), terminal.screen)
        terminal.wait_for("1 conversation ·", f"> {query}")
        return calls()[-1]["argv"]

    terminal.open(until="4 conversations")
    assert seen_after("cold", "C-e", '"parentUuid"') == ["edit", "--wait", str(claude.path(home, chats["alpha"]))]
    assert seen_after("database", "C-e", "▌ You\nin a database")[-1].endswith(".txt")
    assert seen_after("heron", "M-v", "answer 59") == ["page"]


@pytest.mark.parametrize("inside_tmux", [False, True])
def test_copy(start, chats, inside_tmux):
    terminal, chat = start(inside_tmux=inside_tmux, columns=250), chats["alpha"]
    terminal.open(until="3 conversations")
    for key, text in (("C-y", chat.id), ("C-k", f"cd {chat.cwd} && claude --resume {chat.id}")):
        terminal.press(key)
        terminal.wait_for(f"copied {text[:40]}")
        assert terminal.tmux("show-buffer") == text


def test_moving(picker):
    for key, title in [
        *(("C-n", "Beta"), ("C-p", "Alpha"), ("C-p", "Gamma"), ("C-n", "Alpha")),
        *(("NPage", "Gamma"), ("PPage", "Alpha"), ("M->", "Gamma"), ("M-<", "Alpha")),
    ]:
        picker.press(key)
        picker.wait_for_cursor(title)


def test_refresh_keeps_the_cursor_and_the_selection(picker, chats, home):
    picker.press("Tab")
    picker.wait_for_cursor("Beta")
    claude.write(home, Chat(8, title="Newest", start=time.time()))
    picker.press("C-r")
    picker.wait_for_rows("Newest", "Alpha", "Beta", "Gamma")
    picker.wait_for_cursor("Beta")
    wait_until(lambda: [row[1] for row in picker.rows()] == [" ", "●", " ", " "], picker.screen)


def test_scopes(picker):
    picker.type("shop")
    picker.wait_for("3 conversations")
    for scope, titles in [("cwd", ["Alpha", "Gamma"]), ("title", []), ("content", ["Beta"]), ("agent", [])]:
        picker.press("C-s")
        picker.wait_for(f"{scope}> shop", f"[{scope}]")
        picker.wait_for_rows(*titles)
    picker.wait_for("3 more in all fields: ctrl-s")
    picker.search("^co")
    picker.wait_for_rows("Beta")
    line, text = next((at, text) for at, text in enumerate(picker.screen().splitlines(), 1) if "[agent]" in text)
    column = text.index("title") + 2
    picker.type(f"\x1b[<0;{column};{line}M\x1b[<0;{column};{line}m")
    picker.wait_for("title> ^co")
    picker.search("ma$")
    picker.wait_for_rows("Gamma")


def test_places(start, home, monkeypatch):
    import subprocess

    allow("git")
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-C", "repo"]
    (home / "repo/sub").mkdir(parents=True)
    for command in ("init", "commit --allow-empty -m start", "worktree add ../tree"):
        subprocess.run([*git, *command.split()], check=True, capture_output=True)
    (home / "link").symlink_to("repo")
    for number, (title, cwd) in enumerate(
        [("Far", "repo-two"), ("Tree", "tree"), ("Top", "link"), ("Sub", "repo/sub")]
    ):
        claude.write(home, Chat(number, cwd=f"{home}/{cwd}", title=title, start=1_790_000_000 + number))
    monkeypatch.chdir("repo/sub")
    terminal = start()
    terminal.open("--local", until="this repository")
    terminal.wait_for_rows("Sub", "Top", "Tree")
    terminal.press("C-t")
    terminal.wait_for_rows("Sub")
    terminal.type("tree")
    terminal.wait_for("1 more outside this directory: ctrl-t")
    terminal.press("C-t", "C-u")
    terminal.wait_for_rows("Sub", "Top", "Tree", "Far")


def test_agents_automated_runs_and_sorts(picker):
    for key, label, titles in [
        ("M-2", "· codex", ["Beta"]),
        ("M-1", "· claude", ["Alpha", "Gamma"]),
        ("M-5", "3 more from other agents: alt-0", []),
        ("M-0", "everywhere ─", ["Alpha", "Beta", "Gamma"]),
        ("M-a", "with automated", ["Alpha", "Beta", "Gamma", "[auto] Robot"]),
        ("M-a", "1 automated hidden", ["Alpha", "Beta", "Gamma"]),
        ("M-s", "recent", ["Alpha", "Beta", "Gamma"]),
        ("M-s", "resumable", ["Gamma", "Alpha", "Beta"]),
        ("M-s", "messages ·", ["Gamma", "Alpha", "Beta"]),
        ("M-s", "project ·", ["Beta", "Alpha", "Gamma"]),
    ]:
        picker.press(key)
        picker.wait_for(label)
        picker.wait_for_rows(*titles)


def test_tab_completes_filters(picker):
    for typed, completed in [
        ("agent:cl", "agent:claude"),
        ("x -dir:ho", "x -dir:~/hooks"),
        ("branch:", "branch:main"),
        ("date:y", "date:ye"),
        ("is:pi", "is:pinned"),
    ]:
        picker.search(typed + "\t")
        picker.wait_for(f"all> {completed}")


def test_history(picker):
    picker.type("pelican\r")
    picker.wait_for("fake codex started")
    picker.open(until="3 conversations")
    picker.press("M-Up")
    picker.wait_for_rows("Beta")
    picker.press("M-Down")
    picker.wait_for_rows("Alpha", "Beta", "Gamma")


def test_showing_and_moving_the_preview(picker):
    picker.wait_for("▌ You")
    picker.type("?")
    picker.wait_for("Alpha", absent=["▌ You"])
    picker.type("?")
    picker.wait_for("\n▌ You")
    picker.type("slow?")
    picker.wait_for("all> slow?", "1 conversation ·", "▌ You")
    picker.press("M-p")
    wait_until(lambda: picker.screen().startswith("Alpha"), picker.screen)


def test_scrolling_and_matches(picker):
    picker.type("heron")
    picker.wait_for("\nfirst heron\n", absent=["\nsecond heron\n"])
    for key, text in [("M-j", "\nsecond heron\n"), ("M-j", "\nfirst heron\n"), ("M-k", "\nsecond heron\n")]:
        picker.press(key)
        picker.wait_for(text)

    def pane():
        return picker.screen().splitlines()[-14:]

    picker.wait_for("answer 41\n")
    top = pane()
    for down, up, lines in [("S-Down", "S-Up", 7), ("C-S-Down", "C-S-Up", 14)]:
        picker.press(down)
        wait_until(
            lambda lines=lines: pane()[: 14 - lines] == top[lines:] and pane() != top and pane()[-2], picker.screen
        )
        picker.press(up)
        wait_until(lambda: pane() == top, picker.screen)


def test_no_step_of_a_quick_scroll_is_lost(picker):
    picker.type("heron")
    picker.wait_for("\nfirst heron\n")
    picker.press(*["C-S-Down"] * 9)
    picker.wait_for("question 32\n")
    picker.press("M-w")
    picker.wait_for("question 32\n")


def test_wrap_reasoning_and_details(start, home):
    chat = Chat(1, [("Why?", "word " * 30 + "LAST")])
    claude.write(home, chat, claude.record(chat, "assistant", [{"type": "thinking", "thinking": "Hmm, the cache."}]))
    terminal = start()
    terminal.open(until="LAST")
    terminal.press("M-w")
    terminal.wait_for("word word", absent=["LAST", "Hmm"])
    terminal.press("M-r")
    terminal.wait_for("Hmm, the cache.")
    terminal.press("M-i")
    terminal.wait_for(f"id        {chat.id}", "resume    cd /work/shop && claude", absent=["Hmm"])
    terminal.press("M-i")
    terminal.wait_for("▌ You")


def test_help_lists_every_key(start, chats):
    terminal = start(lines=70)
    terminal.open(until="3 conversations")
    terminal.press("Tab", "F1")
    terminal.wait_for(*(f"{key.key:<16}{key.help}" for key in KEYS))
    terminal.press("Escape")
    terminal.wait_for(" ●claude", "▶ codex")


def test_marks(picker):
    picker.press("C-p")
    picker.wait_for_cursor("Gamma")
    picker.press("M-t")
    picker.wait_for_rows("★ Gamma", "Alpha", "Beta")
    for key, question, answer, row in [
        ("M-n", "Your name for", "Mine\r", "★ Mine"),
        ("M-m", "Mark it as", "paused", "★ [paused] Mine"),
        ("M-c", "What comes next", "add the walrus\r", "★ [paused] Mine → add the walrus"),
    ]:
        picker.wait_for_cursor("★")
        picker.press(key)
        picker.wait_for(question)
        picker.type(answer)
        if not answer.endswith("\r"):
            picker.wait_for("▶ paused", absent=["blocked"])
            picker.press("Enter")
        picker.wait_for_cursor(row)
    picker.wait_for("Next: add the walrus")
    for query in ("walrus", "is:pinned is:paused", "mine"):
        assert [row["title"] for row in listed(query)] == ["Mine"]


def test_export(picker, home):
    picker.press("Tab", "Tab", "M-e")
    picker.wait_for("exported to ~/.local/share/fzf-ai/exports/")
    (path,) = home.glob(".local/share/fzf-ai/exports/*.md")
    assert "The cache is cold." in path.read_text() and "pelican" in path.read_text()
    assert path.stat().st_mode & 0o077 == 0


def test_a_kept_conversation_is_put_back_on_enter(picker, chats, home):
    path = claude.path(home, chats["alpha"])
    original = path.read_bytes()
    picker.press("M-z")
    picker.wait_for_cursor("[kept] Alpha")
    path.unlink()
    picker.press("Enter")
    assert wait_until(calls, picker.screen)[0]["argv"] == ["claude", "--resume", chats["alpha"].id]
    assert path.read_bytes() == original


def test_delete_asks_first(picker, chats, home):
    path = claude.path(home, chats["alpha"])
    for keys, titles in [(["Enter"], ["Alpha", "Beta", "Gamma"]), (["Down", "Enter"], ["Beta", "Gamma"])]:
        assert path.exists()
        picker.press("M-x")
        picker.wait_for("to the trash?", "~/.claude/projects/", "▶ No")
        picker.press(*keys)
        picker.wait_for_rows(*titles)
    assert (home / ".local/share/Trash/files" / path.name).exists() and not path.exists()


def test_ctrl_c_in_the_pager_is_the_pagers(start, chats, monkeypatch):
    fake_agent(
        "page", "import signal; signal.signal(2, lambda *_: sys.exit()); print('reading', flush=True); signal.pause()"
    )
    monkeypatch.setenv("PAGER", "page")
    terminal = start()
    terminal.open(until="3 conversations")
    terminal.press("M-v")
    terminal.wait_for("reading")
    terminal.press("C-c")
    terminal.wait_for("3 conversations")
