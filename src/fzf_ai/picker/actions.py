"""The picker's answers to fzf: rows, previews, and the keys that act in place."""

from __future__ import annotations

import time

from fzf_ai.config import CHOICES
from fzf_ai.errors import UserError, describe
from fzf_ai.picker import invocation
from fzf_ai.picker.invocation import PREVIEW_STEPS, QUIT, RELOAD, RELOAD_AND_RETURN, RETURNED
from fzf_ai.picker.keys import bound_keys
from fzf_ai.picker.pane import Pane
from fzf_ai.picker.status import scope_at
from fzf_ai.text import clean_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from fzf_ai.index.snapshot import Row
    from fzf_ai.picker.listing import Listing
    from fzf_ai.picker.state import State
    from fzf_ai.picker.wire import Request, Wire

_UNSEEN_SECONDS = 0.7  # rows that are replaced sooner than this have not been looked at


class Outcome:
    """A key that needs the terminal, and the conversations that it is for."""

    def __init__(self, name: str, rows: list[Row]) -> None:
        self.name = name
        self.rows = rows


class Actions:
    """A request or key called `copy-id` is answered by `on_copy_id`; one without a method acts on rows."""

    def __init__(self, state: State, wire: Wire, needs_agent: bool) -> None:
        self.state = state
        self.wire = wire
        self.needs_agent = needs_agent
        self.pane = Pane(state.style)
        self.outcome: Outcome | None = None
        self._keeps_listing = False  # the next reload shows the listing that is already made
        self._returns_from: Listing | None = None  # set while a reload in place is under way
        self._goes_to_last = False
        self._first_valid_serial = 0  # earlier listings had another scope, place or order
        self._waiting: Request | None = None  # a key pressed before the index had an answer
        self._shown_since = time.monotonic()
        self._chores: list[Callable[[], object]] = [wire.sweep, state.warm_up]
        self._neighbours: list[tuple[Listing, int]] = []  # whose previews may be asked for next

    def answer(self, request: Request) -> str:
        is_page = request.name == "page" or request.name in PREVIEW_STEPS
        try:
            if is_page:
                return self._page(request)
            if request.name.startswith("agent-"):
                return self._show_agents(request.name.removeprefix("agent-"))
            handler: Callable[[Request], str] = getattr(self, "on_" + request.name.replace("-", "_"), self._on_rows)
            return handler(request)
        except (UserError, OSError) as error:
            if is_page:
                return clean_line(describe(error))
            self.state.notice = describe(error)
            return ""

    def on_rows(self, request: Request) -> str:
        state, is_typed = self.state, request.query != self.state.listing.query
        if is_typed:
            self._forget_cursor()
            state.notice, self._waiting, self._shown_since = "", None, time.monotonic()
        # A popup's size is known only once it is open.
        state.geometry.columns, state.geometry.lines = request.columns, request.lines
        if is_typed or not self._keeps_listing:
            state.search(request.query)
        self._keeps_listing = False
        return state.rows_text()

    def _reload_in_place(self, request: Request, search: bool = True) -> str:
        """The cursor and the selection stay with their conversations, which fzf alone would not see to."""
        state, found = self.state, self.state.locate(request.token)
        if not found or found[0].query != request.query:
            return RELOAD
        if not self._returns_from:  # else one is under way, and fzf may have dropped the selection already
            state.selection = [row.key for row in state.rows_of(request.selection)]
        self._returns_from, state.cursor = found[0], found[0].results.rows[found[1]].key
        state.search(request.query, None if search else state.listing.results).reach(found[0].shown)
        self._keeps_listing = True
        return RELOAD_AND_RETURN

    def on_loaded(self, request: Request) -> str:
        state, found = self.state, self.state.locate(request.token)
        if found and found[0] is not state.listing:
            return ""  # another reload is to follow
        if self._returns_from and state.cursor and not self._goes_to_last:
            # The cursor may have moved while the rows were loading.
            state.cursor = self._returns_from.results.rows[: max(request.position, 1)][-1].key
        moves = [f"pos({at})+select" for key in state.selection if (at := state.listing.position_of(key))]
        if state.cursor:
            moves.append(f"pos({state.listing.position_of(state.cursor) or request.position})")
        self._forget_cursor()
        return "+".join([*moves, RETURNED])

    def _forget_cursor(self) -> None:
        self.state.cursor, self.state.selection, self._returns_from, self._goes_to_last = None, [], None, False

    def on_moved(self, request: Request) -> str:
        if self._is_short(request):  # fzf 0.67 drops a reload that is the answer to a background request
            self.wire.send(invocation.transform("extend"))
        return ""

    def _is_short(self, request: Request) -> bool:
        listing = self.state.listing
        has_more = request.count == listing.shown < len(listing.results.rows) and request.query == listing.query
        return has_more and request.position > request.count - request.lines

    def on_extend(self, request: Request) -> str:
        if not self._is_short(request):
            return ""
        reload, listing = self._reload_in_place(request, search=False), self.state.listing
        if request.position == request.count:  # only a jump gets here: to the last row, or around from the first
            self.state.cursor, self._goes_to_last = listing.results.rows[-1].key, True
            listing.reach(len(listing.results.rows))
        listing.reach(3 * listing.shown)
        return reload

    def follow_refresh(self) -> None:
        state = self.state
        changed = state.follow_refresh()
        if self._waiting:
            self.wire.send(invocation.transform(self._waiting.name))
        if changed:
            self.announce_refresh()
        if not state.refresh:
            self._chores.append(state.remember_first_screen)

    def announce_refresh(self) -> None:
        if not self.wire.send(invocation.transform("refreshed")):
            self._chores.append(self.announce_refresh)

    def on_refreshed(self, request: Request) -> str:
        is_untouched = request.position <= 1 and not request.selection and not self._returns_from
        if is_untouched and time.monotonic() - self._shown_since < _UNSEEN_SECONDS:
            return RELOAD
        return self._reload_in_place(request)

    def on_refresh(self, request: Request) -> str:
        self._shown_since = 0
        self.state.notice = ""
        self.state.reload_annotations()
        self.state.start_refresh()
        return self._reload_in_place(request)

    def _page(self, request: Request) -> str:
        self.pane.size = request.pane_columns, request.pane_lines
        if not (found := self.state.locate(request.token)):
            return ""
        self.on_moved(request)
        listing, index = found
        self._neighbours = [(listing, index - 1), (listing, index + 1)]
        return self.pane.page(listing, index, *PREVIEW_STEPS.get(request.name, (0, 0)))

    def prepare_first_preview(self) -> None:
        """fzf will ask for it once it has noticed the new rows."""
        self._prepare(self.state.listing, 0)

    def _prepare(self, listing: Listing, index: int) -> None:
        is_cheap = self.pane.size[0] and self.pane.mode != "reasoning" and not self.state.geometry.hidden
        if is_cheap and 0 <= index < len(listing.results.rows):
            try:
                self.pane.page(listing, index)
            except UserError:
                pass

    @property
    def has_chores(self) -> bool:
        return bool(self._chores or self._neighbours or self.pane.highlighter.wanted)

    def do_a_chore(self) -> None:
        if self._chores:
            self._chores.pop()()
        elif self._neighbours:
            self._prepare(*self._neighbours.pop())
        elif self.pane.highlighter.wanted:
            self.pane.load_language()
            self.wire.send("refresh-preview")

    def _cycle(self, setting: str) -> str:
        choices = CHOICES[setting]
        setattr(
            self.state.view, setting, choices[(choices.index(getattr(self.state.view, setting)) + 1) % len(choices)]
        )
        return self._start_over()

    def _start_over(self) -> str:
        self._forget_cursor()
        self.state.notice = ""
        self._first_valid_serial, self._keeps_listing = self.state.search(self.state.listing.query).serial, True
        return f"first+change-nth({invocation.SCOPE_FIELDS[self.state.view.scope]})+{RELOAD}"

    def on_scope(self, request: Request) -> str:
        return self._cycle("scope")

    def on_place(self, request: Request) -> str:
        return self._cycle("place")

    def on_sort(self, request: Request) -> str:
        return self._cycle("sort")

    def on_click(self, request: Request) -> str:
        if not (scope := scope_at(request.clicked_column)):
            return ""
        self.state.view.scope = scope
        return self._start_over()

    def on_automated(self, request: Request) -> str:
        self.state.view.automated = not self.state.view.automated
        return self._start_over()

    def on_all_agents(self, request: Request) -> str:
        return self._show_agents()

    def _show_agents(self, *names: str) -> str:
        self.state.view.agents = names
        return self._start_over()

    def on_complete(self, request: Request) -> str:
        from fzf_ai.picker.completion import complete

        if not (completed := complete(request.query, self.state.searcher.snapshot.rows())):
            return self._toggle(request)
        query, choices = completed
        self.state.search(query)
        self.state.notice, self._keeps_listing = "  ".join(choices[:12]), True
        return f"change-query:{query}"

    def _toggle(self, request: Request) -> str:
        if not self._returns_from:
            return "toggle+down"
        selection = self.state.selection
        for row in self.state.rows_of([request.token]):
            selection.remove(row.key) if row.key in selection else selection.append(row.key)
        return "down"

    def on_preview(self, request: Request) -> str:
        if request.query and len(key := bound_keys()["preview"].key) == 1:
            return f"put:{key}"
        self.state.geometry.hidden = not self.state.geometry.hidden
        return self._lay_out(request)

    def on_move_preview(self, request: Request) -> str:
        self.state.geometry.move_preview()
        return self._lay_out(request)

    def on_resize(self, request: Request) -> str:
        self.state.geometry.columns, self.state.geometry.lines = request.columns, request.lines
        return self._lay_out(request)

    def _lay_out(self, request: Request) -> str:
        geometry, reload = self.state.geometry, self._reload_in_place(request, search=False)
        return f"change-preview-window({geometry.preview_window})+{invocation.follow_cursor(geometry.hidden)}+{reload}"

    def on_wrap(self, request: Request) -> str:
        self.pane.wrap = not self.pane.wrap
        return "refresh-preview"

    def on_reasoning(self, request: Request) -> str:
        return self._switch_pane(request, "reasoning")

    def on_details(self, request: Request) -> str:
        return self._switch_pane(request, "details")

    def _switch_pane(self, request: Request, mode: str) -> str:
        self.pane.toggle(mode)
        was_hidden, self.state.geometry.hidden = self.state.geometry.hidden, False
        return self._lay_out(request) if was_hidden else "refresh-preview"

    def _on_rows(self, request: Request) -> str:
        from fzf_ai.picker import row_keys

        state, self._waiting = self.state, None
        rows = self._meant_rows(request)
        if not rows and request.name != "help":
            if state.refresh:
                self._waiting, state.notice = request, "waiting for the index…"
                if request.query != state.listing.query:
                    state.search(request.query)
            else:
                state.notice = ""
            return ""
        state.notice = ""
        if request.name in row_keys.IN_PLACE:
            state.notice = row_keys.IN_PLACE[request.name](state, rows)
            state.reload_annotations()
            return self._reload_in_place(request)
        row_keys.check(state, request.name, rows, self.needs_agent)
        self.outcome = Outcome(request.name, rows)
        state.cursor = rows[0].key if rows else None
        return QUIT

    def _meant_rows(self, request: Request) -> list[Row]:
        """The selection, or the row under the cursor; but if fzf still shows an earlier search, the best match."""
        state, found = self.state, self.state.locate(request.token)
        if self._returns_from and state.selection:
            return [row for row in state.listing.results.rows if row.key in state.selection]
        is_current = found and found[0].query == request.query and found[0].serial >= self._first_valid_serial
        # A guess at a typo is no answer while the word itself may yet be indexed.
        is_guess = found and found[0].results.notes and request.position <= 1 and not request.selection
        if is_current and not is_guess:
            return state.rows_of(request.selection or [request.token])
        results = state.searcher.search(request.query, state.view)
        return [] if state.refresh and results.notes else results.rows[:1]
