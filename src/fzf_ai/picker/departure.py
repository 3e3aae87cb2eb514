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


def depart(searcher: Searcher, outcome: Outcome, flags: list[str], how: str) -> None:
    """`how` is "exec", "wait", "print" or "window"."""
    rows = outcome.rows
    if outcome.name == "shell":
        shell = [] if how == "print" else [os.environ.get("SHELL") or "/bin/sh"]
        launches = [(rows[0], Launch(shell, rows[0].cwd))]
    elif outcome.name == "handoff":
        launches = [(rows[0], _handoff(searcher, rows, flags))]
    else:
        request = Request(flags, fork=outcome.name == "fork", yolo=outcome.name == "yolo")
        landings = [(row, Landing(searcher.snapshot.details(row), request, choose)) for row in rows]
        launches = [
            (row, launch) for row, landing in landings if (launch := landing.land(how != "print", len(rows) < 2))
        ]
    if len(rows) > 1 and outcome.name not in ("shell", "handoff"):
        _open_several(launches, how)
    elif launches:
        _open(*launches[0], how)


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


def _open_several(launches: list[tuple[Row, Launch]], how: str) -> None:
    from fzf_ai.resume import tmux

    for position, (row, launch) in enumerate(launches):
        if tmux.is_inside():
            tmux.open_window(launch, row.title, select=not position)
        else:  # a widget would run what is printed to it
            print(launch.shell_line(), file=sys.stderr if how == "print" else sys.stdout, flush=True)
