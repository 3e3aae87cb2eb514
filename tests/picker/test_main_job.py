import os
import re
import signal

import psutil
import pytest
from running import allow, calls, configure, fake_agent, own_bin, run
from stores import Chat, claude
from terminal import wait_until
from wcwidth import wcswidth

HOSTILE = "$(touch pwned) `touch pwned` ')+execute(touch pwned)+(' ]+abort \"; {q} \\"


def started():
    (call,) = wait_until(calls)
    return call["argv"], call["cwd"]


def test_type_a_word_and_resume(picker, chats):
    picker.wait_for_rows("Alpha", "Beta", "Gamma")
    picker.wait_for("3 conversations · 2 projects · 124 messages · claude 2 · codex 1 · 1 automated hidden")
    picker.type("elica")
    picker.wait_for_rows("A pelican with jitter")
    picker.wait_for("codex · ~/hooks · main · gpt-6", "Plan the retry", "1 conversation ·")
    picker.press("Enter")
    assert started() == (["codex", "resume", chats["beta"].id], chats["beta"].cwd)
    assert calls()[0]["tty"] and not {"FZFAI_WIRE", "GOMAXPROCS"} & calls()[0]["env"].keys()


def test_the_terminal_is_handed_over_as_it_was(start, chats):
    fake_agent("claude", "import termios; print('echo is', bool(termios.tcgetattr(0)[3] & termios.ECHO))")
    terminal = start()
    terminal.run("echo", "earlier output")
    terminal.open("-q", "build", "--", "--model", "a b")
    terminal.press("Enter")
    terminal.wait_for("earlier output", "echo is True", absent=["all>"])
    assert started()[0] == ["claude", "--resume", chats["alpha"].id, "--model", "a b"]


@pytest.mark.parametrize("indexed", [True, False])
def test_enter_before_the_results_acts_on_the_typed_query(start, chats, home, indexed):
    wanted = chats["gamma"]
    if not indexed:
        claude.write(home, wanted := Chat(9, [("a herons nest", "ok")], wanted.cwd))
    terminal = start()
    if indexed:
        terminal.open(until="Alpha")
    terminal.type("heron\r" if indexed else "fzf-ai\rherons\r")
    assert started()[0] == ["claude", "--resume", wanted.id]


def test_the_first_run_fills_the_list(start, home):
    for number in range(300):
        claude.write(home, Chat(number, title=f"Title {number}.", start=1_790_000_000 + number))
    terminal = start()
    terminal.open(until="300 conversations")
    terminal.wait_for("Title 299.", absent=["indexing"])


def test_every_match_can_be_reached(start, home):
    for number in range(400):
        claude.write(home, Chat(number, title=f"Title {number}.", start=1_790_000_000 + number))
    run("fzf-ai-index")
    terminal = start()
    terminal.open(until="400 conversations")
    terminal.wait_for_cursor("Title 399.")
    for steps in range(10, 130, 10):
        terminal.press(*["C-n"] * 10)
        terminal.wait_for_cursor(f"Title {399 - steps}.")
    terminal.press("M->")
    terminal.wait_for_cursor("Title 0.")
    terminal.type("cache")
    terminal.wait_for_cursor("The cache")
    terminal.press("C-p")
    terminal.wait_for_cursor("Title 0.")


def test_with_no_store_it_says_where_it_looked(start):
    terminal = start()
    terminal.run("fzf-ai")
    terminal.wait_for("no agent's store was found", "~/.claude", "~/.codex")


def test_problems_are_explained_without_leaving(picker, chats, home):
    (own_bin() / "claude").unlink()
    picker.press("Enter")
    picker.wait_for("claude is not on PATH", "all>")
    fake_agent("claude")
    claude.delete(home, chats["alpha"])
    picker.press("Enter")
    picker.wait_for("its transcript is gone", "all>")
    assert not calls()


def test_no_match_says_why(picker):
    picker.type("changelog")
    picker.wait_for("No match · 1 more among automated runs: alt-a")
    picker.search("pelican heron")
    picker.wait_for("1 without pelican · 1 without heron")
    picker.search("pelcian")
    picker.wait_for("no pelcian; showing pelican")
    picker.wait_for_rows("Beta")


def test_hostile_text_stays_text(start, home):
    fake_agent("claude")
    (home / HOSTILE).mkdir()
    chat = Chat(1, [(f"\x1b]0;owned\x07\x1b[2J{HOSTILE}", "a\tb")], f"{home}/{HOSTILE}", id="-$(touch pwned)\t'")
    path = claude.write(home, chat)
    with path.open("ab") as file:
        file.write(b'{"type":"user","message":{"content":"bad \xff byte"}}\n')
    terminal = start(columns=200)
    terminal.open(until=" byte")
    terminal.type(f"dir:)+abort+( {HOSTILE}")
    terminal.wait_for("dir:)+abort+( ─", "No match")
    terminal.search("')+execute(touch")
    terminal.wait_for("relevance", "1 conversation")
    terminal.press("Enter")
    assert started() == (["claude", f"--resume={chat.id}"], chat.cwd)
    assert not list(home.rglob("pwned"))
    assert "owned" not in terminal.tmux("display", "-p", "#{pane_title}")


def test_the_users_fzf_defaults_keep_their_colours_only(start, chats, monkeypatch):
    defaults = "--color=pointer:201 --color=bogus:1 -1 --tac --no-such-option --bind enter:abort --print0 --height 3"
    monkeypatch.setenv("FZF_DEFAULT_OPTS", defaults)
    monkeypatch.setenv("FZF_DEFAULT_OPTS_FILE", "/no/such/file")
    monkeypatch.setenv("FZF_API_KEY", "secret")
    terminal = start()
    terminal.open("pelican", until="1 conversation")
    assert "38;5;201" in terminal.screen(colours=True)
    terminal.press("Enter")
    assert started()[0][0] == "codex"


def test_an_old_fzf_on_path_is_passed_over(chats):
    from fzf_ai.picker.fzf_program import locate

    (own_bin() / "fzf").write_text("#!/bin/sh\necho 0.38.0 '(debian)'\n")
    (own_bin() / "fzf").chmod(0o755)
    assert locate()[0].endswith("iterfzf/fzf")
    (own_bin() / "fzf").write_text("#!/bin/sh\necho 1.2.0\n")
    assert locate() == (str(own_bin() / "fzf"), (1, 2, 0))


def test_no_color(start, chats, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    terminal = start()
    terminal.open("cache", until="▌ You")
    terminal.wait_for("1 conversation")
    assert not re.search(r"\x1b\[(\d+;)*[349][0-8][;m]", terminal.screen(colours=True))


@pytest.mark.parametrize("columns", [44, 80, 200])
def test_columns_align_and_fit(start, home, columns):
    for number, name in enumerate(["設定ファイル設定ファイル設定ファイル", "party 🎉🎉", "plain"]):
        claude.write(home, Chat(number, [("Can you please MARK it " + name * 30, "ok")], f"/{name}"))
    terminal = start(columns=columns, lines=24)
    terminal.open(until="3 conversations")
    terminal.wait_for_rows(*["MARK"] * 3)
    rows = [row.partition("│")[0] for row in terminal.rows()]
    assert len(rows) == 3 and len({wcswidth(row[: row.index("MARK")]) for row in rows}) == 1
    assert all("…" in row.rstrip()[-2:] and "please" not in row for row in rows)
    assert ("/plain" in rows[0]) == (columns > 44)


def test_forks_are_told_apart(start, home):
    parent, fork = Chat(1, title="Shared"), Chat(2, title="Shared")
    claude.write(home, parent)
    origin = {"sessionId": parent.id}
    claude.write(home, fork, claude.record(fork, "user", "try it with juniper", fork.start + 99, forkedFrom=origin))
    terminal = start()
    terminal.open(until="2 conversations")
    terminal.wait_for_rows("[fork] Shared › try it with juniper", "Shared › Why is the build slow?")


@pytest.mark.parametrize("how", ["Escape", "C-c", "hang up", "terminate"])
def test_leaving_leaves_nothing(start, chats, monkeypatch, how):
    import tempfile

    with tempfile.TemporaryDirectory(dir="/tmp") as temporary:
        monkeypatch.setenv("TMPDIR", temporary)
        terminal = start()
        terminal.open(until="▌ You")
        shell = psutil.Process(int(terminal.tmux("display", "-p", "#{pane_pid}")))
        processes = shell.children(recursive=True)
        (wire,) = os.listdir(temporary)
        assert os.stat(f"{temporary}/{wire}").st_mode & 0o077 == 0
        if how == "hang up":
            terminal.close()
        elif how == "terminate":
            processes[0].send_signal(signal.SIGTERM)
        else:
            terminal.press(how)

        def is_running(process):
            try:
                return process.status() != psutil.STATUS_ZOMBIE
            except psutil.NoSuchProcess:
                return False

        wait_until(lambda: not os.listdir(temporary) and not any(map(is_running, processes)))
    assert not calls()


def test_it_does_not_wait_for_another_writer(start, chats, home):
    import fcntl

    with open(home / ".cache/fzf-ai/index/lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        claude.write(home, Chat(9, title="Latecomer"))
        terminal = start()
        terminal.open("pelican", until="1 conversation")
        terminal.search("")
        terminal.wait_for_rows("Alpha", "Beta", "Gamma")
    terminal.wait_for("Latecomer")


def test_a_damaged_index_is_rebuilt(start, chats, home):
    with open(home / ".cache/fzf-ai/index/catalog.sqlite", "r+b") as catalog:
        catalog.seek(3 * 16384)
        catalog.write(b"\xff" * 200_000)
    terminal = start()
    terminal.open(until="3 conversations")
    terminal.wait_for_rows("Alpha", "Beta", "Gamma")


def test_loop_comes_back(start, chats):
    terminal = start()
    terminal.open("--loop", until="3 conversations")
    terminal.press("C-n")
    terminal.wait_for_cursor("Beta")
    for count in (1, 2):
        terminal.press("Enter")
        wait_until(lambda count=count: len(calls()) == count)
        terminal.wait_for_cursor("Beta")
    assert [call["argv"][0] for call in calls()] == ["codex", "codex"]


def test_the_popup_starts_the_agent_in_the_calling_pane(start, chats):
    allow("sleep")
    server = start(inside_tmux=True)
    with server.attach() as client:
        wait_until(lambda: server.tmux("list-clients"))
        client.run("fzf-ai")
        client.wait_for("┌", "3 conversations")
        assert "all>" not in server.screen()
        client.type("pelican")
        client.wait_for("1 conversation ·")
        client.press("Enter")
        server.wait_for("fake codex started")
    assert calls()[0]["env"]["TMUX_PANE"] == "%0"


def test_keys_typed_before_the_popup_opens_reach_it(start, chats):
    server = start(inside_tmux=True)
    with server.attach() as client:
        wait_until(lambda: server.tmux("list-clients"))
        client.type("fzf-ai\rpelican\r")
        server.wait_for("fake codex started")


def test_the_popups_questions_are_popups(start, chats):
    server = start(inside_tmux=True)
    with server.attach() as client:
        wait_until(lambda: server.tmux("list-clients"))
        client.run("fzf-ai")
        client.wait_for("3 conversations")
        client.press("M-x")
        client.wait_for("to the trash?", "▶ No")
        assert "trash" not in server.screen()


@pytest.mark.parametrize(("keys", "names"), [(["Down"], ["gamma"]), (["Tab", "Tab"], ["alpha", "gamma"])])
def test_moves_made_before_the_results_arrive_count(picker, chats, keys, names):
    picker.press("agent:claude", *keys, "C-y")
    picker.wait_for("copied")
    assert picker.tmux("show-buffer").split() == [chats[name].id for name in names]


def test_a_key_straight_after_wrapping_around_acts_on_the_last_row(start, home):
    chats = [Chat(number, title=f"Title {number}.", start=1_790_000_000 - number) for number in range(500)]
    for chat in chats:
        claude.write(home, chat)
    run("fzf-ai-index")
    terminal = start(lines=24)
    terminal.open(until="500 conversations")
    terminal.wait_for("Title 0.", absent=["indexing"])
    terminal.press("C-p", "C-y")
    terminal.wait_for(f"copied {chats[-1].id}")


def test_a_small_terminal_shows_rows(start, chats):
    terminal = start(columns=40, lines=8)
    terminal.open(until="3 conversations")
    terminal.wait_for_rows("Alpha", "Beta", "Gamma")


def test_loop_says_that_the_agent_failed(start, chats):
    fake_agent("claude", "sys.exit(3)")
    terminal = start()
    terminal.open("--loop", until="3 conversations")
    terminal.press("Enter")
    terminal.wait_for("claude exited with status 3", "all>")


def test_without_a_client_there_is_no_popup(start, chats):
    terminal = start(inside_tmux=True)
    terminal.open(until="3 conversations")


def test_defaults_from_the_config(start, chats):
    configure('scope = "title"\nsort = "messages"\nplace = "directory"\n[keys]\nfork = "ctrl-g"\nhelp = ""')
    terminal = start()
    terminal.open("--global", until="messages · everywhere")
    terminal.wait_for("title>", "ctrl-g fork", absent=["f1 keys"])
    terminal.wait_for_cursor("Gamma")
    terminal.press("C-g")
    assert started()[0][-1] == "--fork-session"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('frok = "alt-x"', "unknown key 'frok' in [keys]; choose from: resume"),
        ('fork = "f2"\ndelete = "f2"', "keys.fork and keys.delete are both 'f2'"),
        ('fork = "hyper-x"', "keys.fork is 'hyper-x'"),
    ],
)
def test_a_wrong_key_is_named(start, chats, keys, message):
    configure(f"[keys]\n{keys}")
    terminal = start(columns=250)
    terminal.run("fzf-ai")
    terminal.wait_for(message)


def test_the_remembered_first_screen_is_never_acted_on_wrongly(start, chats, home):
    remembered = home / ".cache/fzf-ai/index/first-screen"
    first = start()
    first.open(until="3 conversations")
    wait_until(lambda: remembered.exists() and b"Alpha" in remembered.read_bytes())
    remembered.write_bytes(remembered.read_bytes().replace(b"Alpha", b"Stale"))
    second = start()
    second.open(until="3 conversations")
    second.wait_for_rows("Alpha", "Beta", "Gamma")
    second.press("Enter")
    assert started()[0][-1] == chats["alpha"].id
    run("fzf-ai", "delete", chats["beta"].id, "--yes")
    assert not remembered.exists()
