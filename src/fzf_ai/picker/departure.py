"""The keys that leave the picker for an agent or a shell."""

from __future__ import annotations

import os
import sys

from fzf_ai.errors import UserError
from fzf_ai.resume.command import Launch
from fzf_ai.resume.landing import CancelledError, Landing, Request

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from fzf_ai.index.snapshot import Row
    from fzf_ai.picker.actions import Outcome
    from fzf_ai.search.searcher import Searcher

DEPARTURES = ("resume", "yolo", "fork", "handoff", "shell")


def choose(question: str, answers: Sequence[str]) -> int | None:
    from fzf_ai.picker import dialog

    return dialog.choose(question, answers)


def depart(searcher: Searcher, outcome: Outcome, flags: list[str], how: str) -> bool:
    """`how` is "exec", "wait", "print" or "window". False if the picker is to come back."""
    row, *others = outcome.rows
    request = Request(flags, fork=outcome.name == "fork", yolo=outcome.name == "yolo")
    launch: Launch | None
    if outcome.name == "shell":
        launch = Launch([] if how == "print" else [os.environ.get("SHELL") or "/bin/sh"], row.cwd)
    elif outcome.name == "handoff":
        launch = _handoff(searcher, outcome.rows, flags)
    elif others:
        return _open_several(searcher, outcome.rows, request, how)
    else:
        launch = Landing(searcher.snapshot.details(row), request, choose).land(installed=how != "print")
    if launch:
        _open(row, launch, how)
    return how != "wait"


def _handoff(searcher: Searcher, rows: list[Row], flags: list[str]) -> Launch:
    from fzf_ai.render.briefing import briefing
    from fzf_ai.resume import handoff

    if not (targets := handoff.targets()):
        raise UserError("no agent that can start with a prompt is on PATH")
    if (answer := choose("Carry on in which agent?", targets)) is None:
        raise CancelledError
    directory = Landing(searcher.snapshot.details(rows[0]), Request(), choose).directory(any_will_do=True)
    return handoff.launch_in(targets[answer], briefing(searcher, rows), directory, flags, origin=rows[0].key)


def _open(row: Row, launch: Launch, how: str) -> None:
    if how == "print":
        print(launch.shell_line(here=True))
    elif how == "window":
        from fzf_ai.resume import tmux

        tmux.open_window(launch, row.title)
    elif how == "wait":
        launch.run()
    else:
        launch.execute()


def _open_several(searcher: Searcher, rows: list[Row], request: Request, how: str) -> bool:
    from fzf_ai.resume import tmux

    launches = []
    for row in rows:

        def ask(question: str, answers: Sequence[str], title: str = row.title) -> int | None:
            return choose(f"“{title}” (Esc skips it)\n{question}", answers)

        try:
            if launch := Landing(searcher.snapshot.details(row), request, ask).land(how != "print", may_jump=False):
                launches.append((row, launch))
        except CancelledError:
            pass
    if not tmux.is_inside():
        lines = "".join(f"{launch.shell_line()}\n" for _, launch in launches)
        # A widget would run what is printed to it, and has left the cursor after the prompt.
        print("\n" * (how == "print") + lines, end="", file=sys.stderr if how == "print" else sys.stdout)
        return True
    for position, (row, launch) in enumerate(launches):
        tmux.open_window(launch, row.title, select=not position)
    return how != "wait"
