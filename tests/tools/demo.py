"""Opens the picker on an invented history, out of reach of your own stores, cache, config and agents."""

import os
import shutil
import sys
from pathlib import Path

from stores import write_text

from fzf_ai.agents.registry import BUILT_IN
from tools import ROOT, demo_history

START = "home/code/storefront"
BIN = Path(sys.executable).parent
# Only these are inherited: any other might lead to a real store, or to a tmux server with the real environment.
TERMINAL_VARIABLES = ("TERM", "TERMINFO", "TERMINFO_DIRS", "COLORTERM", "NO_COLOR", "LANG", "LC_ALL", "LC_CTYPE")
STAND_IN = """#!/bin/sh
printf 'This stand-in for the agent was started as:\\n\\n  %s' "${0##*/}"
printf ' %s' "$@"
printf '\\n\\nin %s\\n' "$PWD"
"""


def prepare(folder):
    """Fills `folder` anew, and gives the environment that goes with it."""
    shutil.rmtree(folder, ignore_errors=True)
    demo_history.write(folder / "home")
    for program in {agent.reader.program for agent in BUILT_IN} - {""}:
        write_text(folder / "bin" / program, STAND_IN).chmod(0o755)
    inherited = {name: os.environ[name] for name in TERMINAL_VARIABLES if name in os.environ}
    return inherited | {"HOME": str(folder / "home"), "PATH": f"{folder / 'bin'}:{BIN}:/usr/bin:/bin"}


def main(folder):
    environment = prepare(folder)
    os.chdir(folder / START)
    os.execve(BIN / "fzf-ai", ["fzf-ai", *sys.argv[1:]], environment)


if __name__ == "__main__":
    main(ROOT / ".demo")
