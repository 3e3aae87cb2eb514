"""Keeps fzf's list in step with the picker's: a page at a time, with the cursor staying on its conversation."""

from __future__ import annotations

import time

from fzf_ai.picker.invocation import RELOAD, RETURNED, RETURNING, transform

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fzf_ai.index.snapshot import Row
    from fzf_ai.picker.listing import Listing
    from fzf_ai.picker.state import State
    from fzf_ai.picker.wire import Request, Wire

_UNSEEN_SECONDS = 0.7  # rows that are replaced sooner than this have not been looked at
_FILL_SECONDS = 0.3
_FILLED_ROWS = 400


class Feed:
    """The methods that take a request give the actions that fzf is to take, or for `rows` its input."""

    def __init__(self, state: State, wire: Wire) -> None:
        self.state = state
        self.wire = wire
        self._is_prepared = False  # the next reload shows the listing that is already made
        self._returns_from: Listing | None = None  # set while a reload in place is under way
        self._follow_up = ""  # "reload" or "search", if that was asked for meanwhile
        self._goes_to_last = False
        self._first_valid_serial = 0  # earlier listings had another scope, place or order
        self._filled_serial = 0
        self._shown_since = self._fed_at = time.monotonic()

    def rows(self, request: Request) -> str:
        state, is_typed = self.state, request.query != self.state.listing.query
        state.geometry.columns, state.geometry.lines = request.columns, request.lines
        if is_typed:
            self.start_over(request.query)
        elif not self._is_prepared:
            state.search(request.query)
        self._is_prepared, self._fed_at = False, time.monotonic()
        return state.rows_text()

    def start_over(self, query: str) -> None:
        """Search for the next reload, which voids the rows on screen."""
        self._forget_cursor()
        self.state.notice, self._shown_since = "", time.monotonic()
        self._first_valid_serial, self._is_prepared = self.state.search(query).serial, True

    def reload_in_place(self, request: Request, search: bool = True) -> str:
        """fzf alone would keep the cursor's position, and drop the selection."""
        found = self.state.locate(request.token)
        if self._returns_from:  # one at a time: of two, there is no telling which has loaded
            self._follow_up = "search" if search else self._follow_up or "reload"
            return "ignore"
        if not found or not self._is_valid(found[0], request):
            self._is_prepared = False
            return RELOAD
        self.note_cursor(request)
        self._returns_from = found[0]
        return self._reload(found[0], search)

    def _reload(self, shown: Listing, search: bool) -> str:
        self.state.search(shown.query, None if search else self.state.listing.results).reach(shown.shown)
        self._is_prepared = True
        return f"{RETURNING}+{RELOAD}"

    def loaded(self, request: Request) -> str:
        state, found = self.state, self.state.locate(request.token)
        if found and found[0] is not state.listing:
            return ""  # that of an earlier search
        is_unseen = request.position <= 1 and time.monotonic() - self._shown_since < _UNSEEN_SECONDS
        if self._returns_from and is_unseen and not state.selection:
            state.cursor = None  # it belongs on the first row, whichever that is
        elif self._returns_from and not self._goes_to_last:
            # The cursor may have moved while the rows were loading.
            state.cursor = self._returns_from.results.rows[: max(request.position, 1)][-1].key
        if follow_up := self._follow_up:
            self._follow_up = ""
            return self._reload(state.listing, search=follow_up == "search")
        moves = [f"pos({at})+select" for key in state.selection if (at := state.listing.position_of(key))]
        if state.cursor:
            moves.append(f"pos({state.listing.position_of(state.cursor) or request.position})")
        self._forget_cursor()
        return "+".join([*moves, RETURNED])

    def refreshed(self, request: Request) -> str:
        return self.reload_in_place(request)

    def note_seen(self) -> None:
        """From now on the cursor follows its conversation, even from the first row."""
        self._shown_since = 0

    def moved(self, request: Request) -> str:
        if self._is_near_the_end(request):  # fzf 0.67 drops a reload that is the answer to a background request
            self.wire.send(transform("extend"))
        return ""

    def extend(self, request: Request) -> str:
        if not self._is_near_the_end(request):
            return ""
        reload, listing = self.reload_in_place(request, search=False), self.state.listing
        if request.position == request.count:  # only a jump gets here: to the last row, or around from the first
            self.state.cursor, self._goes_to_last = listing.results.rows[-1].key, True
            listing.reach(len(listing.results.rows))
        listing.reach(3 * listing.shown)
        return reload

    @property
    def wants_filling(self) -> bool:
        listing = self.state.listing
        is_short = listing.shown < min(len(listing.results.rows), _FILLED_ROWS)
        return is_short and listing.serial != self._filled_serial and not self.state.library.refresh

    def fill_when_quiet(self) -> None:
        """A flick of the wheel or a run of keys can pass the first rows before `extend` has added any."""
        if self.wants_filling and time.monotonic() - self._fed_at > _FILL_SECONDS:
            self._filled_serial = self.state.listing.serial
            self.wire.send(transform("fill"))

    def fill(self, request: Request) -> str:
        if request.query != self.state.listing.query or not self.state.locate(request.token):
            return ""
        reload = self.reload_in_place(request, search=False)
        self.state.listing.reach(_FILLED_ROWS)
        return reload

    def toggle(self, request: Request) -> str:
        if self._is_settled(request):
            return "toggle+down"
        for row in self._row_at_cursor(request):
            keys = self.state.selection
            self.state.selection = [key for key in keys if key != row.key] if row.key in keys else [*keys, row.key]
        return f"{RETURNING}+down"

    def meant_rows(self, request: Request) -> list[Row]:
        """The selection, or else the row under the cursor."""
        state, under_cursor = self.state, self._row_at_cursor(request)
        if state.selection:
            return [row for row in state.listing.results.rows if row.key in state.selection]
        if request.selection and self._is_settled(request):
            return state.rows_of(request.selection)
        if state.listing.results.notes and request.position <= 1:
            # A guess at a typo is no answer while the word itself may yet be indexed.
            results = state.searcher.search(request.query, state.view)
            return [] if state.library.refresh and results.notes else results.rows[:1]
        return under_cursor

    def note_cursor(self, request: Request) -> None:
        """For when fzf has loaded the rows again."""
        state = self.state
        state.cursor = next((row.key for row in self._row_at_cursor(request)), None)
        state.selection = state.selection or [row.key for row in state.rows_of(request.selection)]

    def _row_at_cursor(self, request: Request) -> list[Row]:
        """If fzf still shows an earlier search, the row that will be there once it has caught up."""
        state, found = self.state, self.state.locate(request.token)
        if found and self._is_valid(found[0], request):
            # Until `loaded`, fzf's cursor has the position that it had in the rows before.
            listing = self._returns_from or found[0]
            index = min(max(request.position, 1), len(listing.results.rows)) - 1
            return [listing.results.rows[-1 if index == listing.shown - 1 else index]]  # see `extend`
        if request.query != state.listing.query:
            self.start_over(request.query)
        elif state.listing.searcher is not state.searcher:
            state.search(request.query)
        return state.listing.results.rows[: max(request.position, 1)][-1:]

    def _is_settled(self, request: Request) -> bool:
        found = self.state.locate(request.token)
        return bool(found and self._is_valid(found[0], request) and not self._returns_from and not self.state.selection)

    def _is_valid(self, listing: Listing, request: Request) -> bool:
        return listing.query == request.query and listing.serial >= self._first_valid_serial

    def _is_near_the_end(self, request: Request) -> bool:
        listing = self.state.listing
        has_more = request.count == listing.shown < len(listing.results.rows) and request.query == listing.query
        return has_more and request.position > request.count - request.lines

    def _forget_cursor(self) -> None:
        self.state.cursor, self.state.selection = None, []
        self._returns_from, self._follow_up, self._goes_to_last = None, "", False
