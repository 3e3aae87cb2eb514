"""The picker from opening to leaving: fzf, then what the user chose, then perhaps fzf again."""

from __future__ import annotations

import os

from fzf_ai import config
from fzf_ai.errors import UserError
from fzf_ai.picker.geometry import Geometry
from fzf_ai.picker.invocation import POPUP_PERCENT
from fzf_ai.picker.server import NoPopupError, pick
from fzf_ai.picker.state import State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fzf_ai.picker.actions import Outcome
    from fzf_ai.search.view import View

CANCELLED = 130


def run(query: str, view: View, flags: list[str], how: str) -> int:
    """`how` says what becomes of the agent's command: "exec", "wait" (and come back), "print" or "window"."""
    # A popup has no TMUX_PANE, and cannot hold another popup.
    popup = config.load().popup and how != "window" and all(map(os.environ.get, ("TMUX", "TMUX_PANE")))
    state = State(query, view, Geometry(*_size(popup)))
    if not state.searcher.snapshot.generation or not state.searcher.snapshot.select("SELECT 1 FROM stores LIMIT 1"):
        from fzf_ai.index import stores

        if not stores.present():
            raise UserError(stores.nothing_found())
    while True:
        try:
            outcome = pick(state, popup, needs_agent=how != "print")
        except NoPopupError:
            popup = False
        else:
            if not outcome:
                return CANCELLED
            if _carry_out(state, outcome, flags, how):
                return 0
        state.geometry.columns, state.geometry.lines = _size(popup)
        state.reopen_index()


def _carry_out(state: State, outcome: Outcome, flags: list[str], how: str) -> bool:
    """True if the picker's work is done."""
    from fzf_ai.picker.departure import DEPARTURES, depart
    from fzf_ai.resume.landing import CancelledError

    try:
        if outcome.name in DEPARTURES:
            depart(state.searcher, outcome, flags, how)
            return how != "wait"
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
