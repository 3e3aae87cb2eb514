"""Copies text, also over SSH and inside tmux."""

import base64
import contextlib
import os
import subprocess

from fzf_ai.errors import UserError
from fzf_ai.resume import tmux
from fzf_ai.resume.command import find_program

_PROGRAMS = (
    ("HOME", ["pbcopy"]),
    ("WAYLAND_DISPLAY", ["wl-copy"]),
    ("DISPLAY", ["xclip", "-selection", "clipboard"]),
    ("DISPLAY", ["xsel", "--clipboard", "--input"]),
    ("WSL_DISTRO_NAME", ["clip.exe"]),
)


def copy(text: str) -> None:
    """By every route there is, since none of them says whether it reached the person's clipboard."""
    data = text.encode(errors="replace")
    if tmux.is_inside():
        with contextlib.suppress(UserError):
            tmux.run("load-buffer", "-w", "-", text=text)
    else:
        with open("/dev/tty", "wb", 0) as terminal:
            terminal.write(b"\x1b]52;c;%s\x07" % base64.b64encode(data))
    for variable, command in _PROGRAMS:
        if os.environ.get(variable) and find_program(command[0]):
            with contextlib.suppress(OSError, subprocess.SubprocessError):
                quiet = subprocess.DEVNULL
                subprocess.run(command, input=data, stdout=quiet, stderr=quiet, timeout=2, check=True)
                return
