"""Interactive shells, each started with a configuration of the test's own."""

import os
from pathlib import Path

from running import allow, own_bin
from stores import write_text
from terminal import Terminal

SHELLS = ("bash", "fish", "zsh")
PROMPT = "ready>"
_STARTUP = {
    "bash": (".bashrc", f"PS1='{PROMPT} '", []),
    "fish": (".config/fish/config.fish", f"set fish_greeting; function fish_prompt; echo '{PROMPT} '; end", []),
    "zsh": (".zshrc", f"PS1='{PROMPT} '; HISTSIZE=100", ["--no-globalrcs"]),
}


def open_shell(shell, *startup_lines, **terminal_options):
    allow(shell, "mkdir", "mv", "printf", "tail", "uname")
    os.environ["SHELL"] = str(own_bin() / shell)
    name, basics, flags = _STARTUP[shell]
    write_text(Path.home() / name, "\n".join([basics, *startup_lines, ""]))
    # Without this folder, fish parses every manual page in the background.
    for base in ".local/share", ".cache":
        (Path.home() / base / "fish/generated_completions").mkdir(parents=True, exist_ok=True)
    return Terminal([shell, *flags], **terminal_options)
