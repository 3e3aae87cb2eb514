import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from running import allow, calls, fake_agent, listed, run
from shells import PROMPT, SHELLS, open_shell
from stores import Chat, codex, write_text
from terminal import use_current_fzf, wait_until

OLD_BASH = "old-bash"  # this machine's bash, taking the branch for macOS's
VI_MODE = {"bash": "set -o vi", "fish": "fish_vi_key_bindings", "zsh": "bindkey -v"}
AWKWARD_TEXTS = {
    "quotes": "-it's \"a b\"  c\\d\\\\'' \\",
    "expansions": "$(mkdir ran) `mkdir ran` (mkdir ran); $HOME * {a,b} ~ !! !$ #設定",
    "controls": "a\tb\x1b[31m'!!\x1b]0;c\x07!d\r\x15e",
    "newlines": "a\n!! b\n^a^b\n\nmkdir ran\n",
}

every_shell = pytest.mark.parametrize("shell", [*SHELLS, OLD_BASH])
every_fzf = pytest.mark.parametrize("fzf", ["bundled", "current"], indirect=True)


@pytest.fixture
def fzf(request):
    if request.param == "current":
        use_current_fzf()


@pytest.fixture
def chat(home):
    chat = Chat(1, cwd=str(home / "shop"))
    os.mkdir(chat.cwd)
    codex.write(home, chat)
    fake_agent("codex")
    return chat


@contextmanager
def shell_with_widget(shell, *options, vi=False, then=""):
    """`probe` is a program there that records its arguments and directory."""
    fake_agent("probe")
    init = " ".join(["fzf-ai init", shell, *options])
    load = f"{init} | source" if shell == "fish" else f'eval "$({init})"'
    if shell == OLD_BASH:
        shell, script = "bash", run("fzf-ai", "init", "bash", *options).stdout.replace("BASH_VERSINFO", "OLD_VERSION")
        load = f"OLD_VERSION=(3 2); source {write_text(Path.home() / 'widget.bash', script)}"
    with open_shell(shell, VI_MODE[shell] * vi, load, then) as terminal:
        terminal.wait_for(PROMPT)
        yield terminal


def pick(terminal, key="M-i", answer="Enter"):
    terminal.press(key)
    terminal.wait_for("1 conversation", "The cache is cold")
    terminal.press(answer)
    terminal.wait_for(absent=["1 conversation"])


def nth_call(terminal, number):
    """Its arguments and directory, once the shell is back at its prompt."""

    def finished():
        _, *after_each_call = terminal.screen().split(" started")
        return len(after_each_call) >= number and PROMPT in after_each_call[-1]

    wait_until(finished, terminal.screen)
    assert len(calls()) == number
    return calls()[-1]["argv"], calls()[-1]["cwd"]


@every_shell
@every_fzf
def test_the_choice_runs_as_if_typed(shell, fzf, chat):
    with shell_with_widget(shell) as terminal:
        pick(terminal)
        assert nth_call(terminal, 1) == (["codex", "resume", chat.id], chat.cwd)
        assert calls()[0]["tty"]
        terminal.run("probe")
        assert nth_call(terminal, 2) == (["probe"], chat.cwd)
        terminal.press("Up", "Up")
        terminal.wait_for(f"{PROMPT} cd ")
        terminal.press("Enter")
        assert nth_call(terminal, 3) == (["codex", "resume", chat.id], chat.cwd)


@every_shell
@pytest.mark.parametrize("vi", [False, True], ids=["emacs", "vi"])
def test_a_half_typed_line_comes_back(shell, vi, chat):
    with shell_with_widget(shell, vi=vi) as terminal:
        terminal.type("probe 'half ty")
        pick(terminal)
        assert nth_call(terminal, 1)[0][0] == "codex"
        terminal.wait_for("probe 'half ty")
        terminal.type("ped'\r")
        assert nth_call(terminal, 2) == (["probe", "half typed"], chat.cwd)


@every_shell
def test_the_key_works_in_vi_command_mode(shell, chat):
    with shell_with_widget(shell, "--key=ctrl-g", vi=True) as terminal:
        terminal.type("probe kept!")
        terminal.press("Escape")
        wait_until(lambda: terminal.tmux("display", "-p", "#{cursor_character}") == "!\n", terminal.screen)
        terminal.press("x")
        pick(terminal, "C-g")
        assert nth_call(terminal, 1)[0][0] == "codex"
        terminal.press("Enter")
        assert nth_call(terminal, 2) == (["probe", "kept"], chat.cwd)


@every_shell
@every_fzf
def test_cancelling_runs_nothing_and_keeps_the_line(shell, fzf, chat, home):
    with shell_with_widget(shell) as terminal:
        terminal.type("probe ke")
        pick(terminal, answer="Escape")
        terminal.wait_for("probe ke")
        terminal.type("pt\r")
        assert nth_call(terminal, 1) == (["probe", "kept"], str(home))


@every_shell
@every_fzf
@pytest.mark.parametrize("text", AWKWARD_TEXTS.values(), ids=AWKWARD_TEXTS)
def test_directories_and_ids_stay_text(shell, fzf, text, home):
    directory = home / text
    directory.mkdir()
    id = f"{text}{Chat(1).id}"
    codex.write(home, Chat(1, cwd=str(directory)), id=id)
    fake_agent("codex")
    with shell_with_widget(shell) as terminal:
        terminal.run("probe")  # so that there is a history to expand
        nth_call(terminal, 1)
        pick(terminal)
        argv, cwd = nth_call(terminal, 2)
    assert (argv, cwd) == (listed()[0]["resume"], str(directory))
    assert argv[-1] == id or not id.isprintable()  # the index takes control characters out of ids
    assert not list(home.rglob("ran"))


@every_shell
def test_ctrl_o_only_changes_directory(shell, chat):
    with shell_with_widget(shell) as terminal:
        pick(terminal, answer="C-o")
        wait_until(lambda: PROMPT in terminal.screen().partition("/shop")[2], terminal.screen)
        terminal.run("probe")
        assert nth_call(terminal, 1) == (["probe"], chat.cwd)


@every_shell
def test_an_error_stays_on_the_screen(shell):
    message = run("fzf-ai-index").stderr.splitlines()
    two_lines = {"fish": f"function fish_prompt; echo above; echo '{PROMPT} '; end"}.get(shell, "PS1=$'above\\n'$PS1")
    with shell_with_widget(shell, then=two_lines) as terminal:
        terminal.press("M-i")
        wait_until(lambda: PROMPT in terminal.screen().partition(message[-1].strip())[2], terminal.screen)
        terminal.run("probe")
        nth_call(terminal, 1)
        assert message[-1].strip() in terminal.screen()


@pytest.mark.parametrize("shell", SHELLS)
def test_with_no_key_the_widget_can_be_bound_by_hand(shell, chat):
    assert "\nfzf-ai-bind " not in run("fzf-ai", "init", shell, "--key", "none").stdout
    binding = "fzf-ai-bind \\e," if shell == "fish" else "fzf-ai-bind '\\e,'"
    with shell_with_widget(shell, "--key=none", then=binding) as terminal:
        pick(terminal, "M-,")
        assert nth_call(terminal, 1)[0][0] == "codex"


def test_zsh_refuses_inside_an_open_quote(chat):
    with shell_with_widget("zsh") as terminal:
        terminal.type("probe 'open\r")
        terminal.wait_for("quote>")
        terminal.press("M-i")
        terminal.wait_for("finish or cancel")
        terminal.type("'\r")
        assert nth_call(terminal, 1)[0] == ["probe", "open\n"]


@pytest.mark.parametrize("shell", SHELLS)
def test_loading_it_in_a_script_is_silent(shell):
    allow(shell)
    result = subprocess.run([shell, "-c", run("fzf-ai", "init", shell).stdout], capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tcsh"], "choose from: bash, fish, zsh"),
        *((["zsh", "--key", key], "cannot bind") for key in ("", "alt-", "alt-ij", "ctrl-m", "alt-'", "super-x")),
    ],
)
def test_a_wrong_shell_or_key_prints_no_script(arguments, message):
    result = run("fzf-ai", "init", *arguments, check=False)
    assert result.returncode and not result.stdout
    assert message in result.stderr
