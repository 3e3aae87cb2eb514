"""The picker from opening to leaving: fzf, then what the user chose, then perhaps fzf again."""

from __future__ import annotations

import os

from fzf_ai import config
from fzf_ai.errors import UserError
from fzf_ai.picker import first_screen
from fzf_ai.picker.fzf_process import Fzf
from fzf_ai.picker.geometry import Geometry
from fzf_ai.picker.invocation import POPUP_PERCENT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fzf_ai.picker.actions import Outcome
    from fzf_ai.picker.state import State
    from fzf_ai.search.view import View

CANCELLED = 130
_LEFT_BY_THE_USER = (0, 1, 129, 130, -1, -2)  # fzf's statuses, also for a hang-up or an interrupt


def run(query: str, view: View, flags: list[str], how: str) -> int:
    """`how` says what becomes of the agent's command: "exec", "wait" (and come back), "print" or "window"."""
    # A popup has no TMUX_PANE, and cannot hold another popup.
    popup = config.load().popup and how != "window" and all(map(os.environ.get, ("TMUX", "TMUX_PANE")))
    geometry, state = Geometry(*_size(popup)), None
    screen = None if query else first_screen.recall(view, geometry)
    while True:
        if not screen:
            state = state or _open_state(query, view, geometry)
            screen = state.opening_screen()
        with Fzf(screen, view.scope, geometry, popup) as fzf:
            fzf.wait_for_paint()
            from fzf_ai.picker.server import Server

            state = state or _open_state(query, view, geometry)
            outcome = Server(fzf, state, needs_agent=how != "print").run()
        if outcome:
            if _carry_out(state, outcome, flags, how, popup):
                return 0
        elif popup and fzf.status == 1:  # tmux has no client to show it on
            popup = False
        elif fzf.status in _LEFT_BY_THE_USER:
            return CANCELLED
        else:
            raise UserError(f"fzf failed: {fzf.said.decode(errors='replace').strip() or f'status {fzf.status}'}")
        screen, (geometry.columns, geometry.lines) = None, _size(popup)
        state.library.reopen()


def _open_state(query: str, view: View, geometry: Geometry) -> State:
    from fzf_ai.picker.state import State
    from fzf_ai.text import clean_line

    state = State(clean_line(query), view, geometry)
    if not state.searcher.snapshot.segments:
        from fzf_ai.index import stores

        if not stores.present():
            raise UserError(stores.nothing_found())
    return state


def _carry_out(state: State, outcome: Outcome, flags: list[str], how: str, popup: bool) -> bool:
    """True if the picker's work is done."""
    from fzf_ai.picker.departure import DEPARTURES, depart
    from fzf_ai.resume.landing import CancelledError

    if popup:
        from fzf_ai.picker import dialog

        dialog.popup_columns = state.geometry.columns
    try:
        if outcome.name in DEPARTURES:
            state.selection = []
            return depart(state.searcher, outcome, flags, how)
        from fzf_ai.picker.errands import ERRANDS

        ERRANDS[outcome.name](state, outcome.rows)
    except CancelledError:
        pass
    except UserError as error:
        state.notice = str(error)
    return False


def _size(popup: bool) -> tuple[int, int]:
    try:
        with open("/dev/tty", "rb", 0) as terminal:
            columns, lines = os.get_terminal_size(terminal.fileno())
    except OSError as error:
        raise UserError("the picker needs a terminal; scripts can use fzf-ai-index") from error
    if not popup:
        return columns or 80, lines or 24
    from fzf_ai.resume.tmux import client_size

    columns, lines = client_size() or (columns, lines)
    return columns * POPUP_PERCENT // 100 - 2, lines * POPUP_PERCENT // 100 - 2
