"""Writes docs/screenshot.svg: the real picker, in tmux, on the demo history."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

from terminal import Terminal, wait_until

from tools import ROOT, demo, svg

COLUMNS, LINES = 176, 27
QUERY = "retry"


def capture(folder):
    environment = demo.prepare(folder) | {"LANG": "C.UTF-8"}
    os.environ.clear()
    os.environ.update({name: environment[name] for name in ("HOME", "PATH", "LANG")})
    os.chdir(folder / demo.START)
    subprocess.run(["fzf-ai-index"], stdout=subprocess.DEVNULL, check=True)
    with Terminal(["fzf-ai", QUERY], COLUMNS, LINES) as terminal:
        terminal.wait_for("conversations", "projects")

        def settled():
            before = terminal.screen(colours=True)
            time.sleep(1)
            return terminal.screen(colours=True) == before and before

        return wait_until(settled)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        screen = capture(Path(scratch).resolve())
    assert Path(scratch).name not in screen, "the screen shows a path of this machine"
    (ROOT / "docs/screenshot.svg").write_text(svg.draw(screen, COLUMNS), encoding="utf-8")
