"""What the keys that act on conversations do without leaving fzf."""

from __future__ import annotations

import os
import time

from fzf_ai import places
from fzf_ai.errors import UserError
from fzf_ai.text import plural

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fzf_ai.index.snapshot import Row
    from fzf_ai.picker.state import State


def check(state: State, name: str, rows: list[Row], needs_agent: bool) -> None:
    """Raises if there is no point in leaving fzf for the key `name`."""
    snapshot = state.searcher.snapshot
    if name in ("resume", "yolo", "fork"):
        from fzf_ai.resume.landing import Landing, Request

        for row in rows:
            Landing(snapshot.details(row), Request(fork=name == "fork")).check(needs_agent)
    elif name == "shell" and not places.is_there(rows[0].cwd):
        raise UserError(f"its directory is gone: {rows[0].cwd}" if rows[0].cwd else "its directory is not recorded")


def _copy(lines: list[str]) -> str:
    from fzf_ai.picker.clipboard import copy

    copy("\n".join(lines))
    return f"copied {lines[0] if len(lines) == 1 else plural(len(lines), 'line')}"


def _copy_id(state: State, rows: list[Row]) -> str:
    return _copy([row.id for row in rows])


def _copy_command(state: State, rows: list[Row]) -> str:
    from fzf_ai.resume.command import resume_line

    lines = [line for row in rows if (line := resume_line(state.searcher.snapshot.details(row)))]
    return _copy(lines) if lines else "it cannot be resumed, so there is no command to copy"


def _pin(state: State, rows: list[Row]) -> str:
    from fzf_ai.userdata.marks import set_mark

    pinned = not all(state.searcher.annotations.mark(row).pinned for row in rows)
    for row in rows:
        set_mark(row.key, pinned=pinned)
    return "pinned" if pinned else "unpinned"


def _keep(state: State, rows: list[Row]) -> str:
    from fzf_ai.userdata.kept import keep

    for row in rows:
        keep(state.searcher.snapshot.details(row))
    return "kept; `fzf-ai keep --forget ID` removes a copy"


def _export(state: State, rows: list[Row]) -> str:
    from fzf_ai.render.briefing import briefing

    folder = os.path.join(places.user_directory("data"), "exports")
    places.make_private_directory(folder)
    path = os.path.join(folder, f"{time.strftime('%Y-%m-%d-%H%M%S')}-{os.urandom(2).hex()}.md")
    with open(path, "x", encoding="utf-8", opener=places.open_private) as file:
        file.write(briefing(state.searcher, rows))
    return f"exported to {places.abbreviate(path)}"


# Each gives a notice for the footer.
IN_PLACE = {"copy-id": _copy_id, "copy-command": _copy_command, "pin": _pin, "keep": _keep, "export": _export}
