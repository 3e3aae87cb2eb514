"""Opens agents in tmux windows, and finds the pane in which one is running."""

import os
import subprocess

from fzf_ai.errors import UserError
from fzf_ai.resume.command import Launch, find_program, foreign_variables
from fzf_ai.text import one_line


def is_inside() -> bool:
    return bool(os.environ.get("TMUX")) and find_program("tmux") is not None


def run(*arguments: str, text: str | None = None) -> str:
    # tmux takes an argument that ends in a semicolon for the end of a command.
    escaped = [word[:-1] + "\\;" if word.endswith(";") else word for word in arguments]
    result = subprocess.run(["tmux", *escaped], input=text or "", capture_output=True, text=True, errors="replace")
    if result.returncode:
        raise UserError(f"tmux: {result.stderr.strip()}")
    return result.stdout.strip()


def client_size() -> tuple[int, int] | None:
    sizes = run("display-message", "-p", "#{client_width} #{client_height}").split() if is_inside() else []
    return (int(sizes[0]), int(sizes[1])) if sizes else None


def open_window(launch: Launch, name: str, select: bool = True) -> str:
    """Gives the window's id."""
    if not is_inside():
        raise UserError("not inside tmux, so there is nowhere to open a window")
    settings = {"PATH": os.environ.get("PATH", os.defpath), **launch.variables}
    environment = [f"-u{name}" for name in sorted(foreign_variables())] + [f"{k}={v}" for k, v in settings.items()]
    # tmux expands formats in -c and falls back to another directory, so the window changes directory by itself.
    command = ["/bin/sh", "-c", 'cd -- "$0" && exec env "$@"', launch.directory or os.getcwd(), *environment]
    options = ["-P", "-F", "#{window_id}", "-n", one_line(name.replace("#", ""), 24), *["-d"] * (not select)]
    return run("new-window", *options, "--", *command, *launch.argv)


def pane_of(pid: int) -> str | None:
    if not is_inside():
        return None
    import psutil

    try:
        process = psutil.Process(pid)
        family = [str(member.pid) for member in (process, *process.parents())]
        panes = dict(line.split() for line in run("list-panes", "-a", "-F", "#{pane_pid} #{pane_id}").splitlines())
    except (psutil.Error, UserError):
        return None
    return next((panes[member] for member in family if member in panes), None)


def show_pane(pane: str) -> None:
    run("select-window", "-t", pane)
    run("select-pane", "-t", pane)
    if run("list-clients"):
        run("switch-client", "-t", pane)
