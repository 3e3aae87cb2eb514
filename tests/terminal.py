"""A real terminal for end-to-end tests: a tmux server of the test's own."""

import os
import shlex
import shutil
import subprocess
import tempfile
import time

from running import ORIGINAL_ENVIRONMENT, allow, own_bin

TIMEOUT = 20


def wait_until(condition, describe=lambda: ""):
    deadline = time.monotonic() + TIMEOUT
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out:\n{describe()}"
        time.sleep(0.02)
    return result


def use_current_fzf():
    """Put the machine's fzf on PATH, if it is newer than the bundled one."""
    import pytest

    path = shutil.which("fzf", path=ORIGINAL_ENVIRONMENT["PATH"])
    version = path and subprocess.run([path, "--version"], capture_output=True, text=True).stdout.split()[0]
    if not version or [int(number) for number in version.split(".")[:2]] <= [0, 67]:
        assert "CI" not in ORIGINAL_ENVIRONMENT, "no fzf newer than 0.67 is on PATH"
        pytest.skip("no fzf newer than 0.67 is on PATH")
    (own_bin() / "fzf").symlink_to(path)


class Terminal:
    """Runs `command`, by default a bare shell. Unless `inside_tmux`, what runs there sees a plain terminal."""

    def __init__(self, command=("sh",), columns=120, lines=40, inside_tmux=False):
        allow("tmux", "env", "sh")
        self.folder = tempfile.mkdtemp(prefix="tmux-", dir="/tmp")  # a socket's path must be short
        self.socket = f"{self.folder}/socket"
        prefix = ["env", "PS1=$ "] if inside_tmux else ["env", "-uTMUX", "-uTMUX_PANE", "PS1=$ "]
        size = ["-x", str(columns), "-y", str(lines)]
        self.tmux("-f", "/dev/null", "start-server", ";", "set", "-g", "status", "off", ";", *(
            "set", "-g", "escape-time", "0", ";", "set", "-g", "set-clipboard", "on", ";",
            "new-session", "-d", *size, "-c", os.getcwd(), "--", *prefix, *map(str, command),
        ))  # fmt: skip

    def tmux(self, *arguments):
        command = [own_bin() / "tmux", "-u", "-S", self.socket, *arguments]
        result = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=TIMEOUT)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def attach(self, columns=120, lines=40):
        """Another terminal in which a client shows this one. Popups appear only there."""
        return Terminal(["tmux", "-u", "-S", self.socket, "attach"], columns, lines)

    def close(self):
        subprocess.run([own_bin() / "tmux", "-S", self.socket, "kill-server"], capture_output=True, check=False)
        shutil.rmtree(self.folder, ignore_errors=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def screen(self, colours=False):
        lines = self.tmux("capture-pane", "-p", "-J", *["-e"] * colours).split("\n")
        return "\n".join(line.rstrip() for line in lines)

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def type(self, text):
        self.tmux("send-keys", "-H", *(f"{byte:02x}" for byte in text.encode()))

    def run(self, *command):
        self.type(shlex.join(map(str, command)) + "\r")

    def wait_for(self, *texts, absent=()):
        """The screen, once it has all of `texts` and none of `absent`."""

        def ready():
            screen = self.screen()
            return all(text in screen for text in texts) and not any(text in screen for text in absent) and screen

        return wait_until(ready, lambda: f"wanted {texts} and not {absent} on:\n{self.screen()}")
