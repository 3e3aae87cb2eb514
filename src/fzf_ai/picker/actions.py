"""The picker's answers to fzf: rows, previews, and the keys that act in place."""

from __future__ import annotations

import time

from fzf_ai.config import CHOICES
from fzf_ai.errors import UserError, describe
from fzf_ai.picker import invocation
from fzf_ai.picker.invocation import PREVIEW_STEPS, QUIT, RELOAD, RELOAD_AND_RETURN
from fzf_ai.picker.keys import bound_keys
from fzf_ai.picker.pane import Pane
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
        self._returns_from: tuple[Listing, int] | None = None
        self._waiting_key = ""  # pressed before the index had an answer
        self._shown_since = time.monotonic()
        self._chores: list[Callable[[], object]] = [wire.sweep]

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
            state.notice, state.cursor, state.selection = "", None, []
            self._waiting_key, self._shown_since = "", time.monotonic()
        # A popup's size is known only once it is open.
        state.geometry.columns, state.geometry.lines = request.columns, request.lines
        if is_typed or not self._keeps_listing:
            state.search(request.query)
        self._keeps_listing = False
        return state.rows_text()

    def _reload_in_place(self, request: Request, search: bool = True) -> str:
        """The cursor and the selection stay with their conversations."""
        state = self.state
        self._returns_from = state.locate(request.tokens[0]) if request.tokens else None
        if not self._returns_from or self._returns_from[0].query != request.query:
            return RELOAD
        state.cursor, *selected = [row.key for row in state.rows_of(request.tokens)]
        state.selection = selected if request.selected else []
        if search:
            state.search(request.query)
        self._keeps_listing = True
        return RELOAD_AND_RETURN

    def on_loaded(self, request: Request) -> str:
        state = self.state
        if self._returns_from and state.cursor and request.position < request.count:
            # The cursor may have moved while the rows were loading.
            state.cursor = self._returns_from[0].results.rows[: max(request.position, 1)][-1].key
        moves = [f"pos({at})+select" for key in state.selection if (at := state.listing.position_of(key))]
        if state.cursor:
            moves.append(f"pos({state.listing.position_of(state.cursor) or request.position})")
        state.cursor, state.selection, self._returns_from = None, [], None
        return "+".join([*moves, "unbind(load)"])

    def on_more(self, request: Request) -> str:
        listing = self.state.listing
        is_short = request.count == listing.shown < len(listing.results.rows) and request.query == listing.query
        return invocation.transform("extend") if is_short else ""

    def on_extend(self, request: Request) -> str:
        state, listing = self.state, self.state.listing
        if not self.on_more(request):
            return ""
        reload = self._reload_in_place(request, search=False)
        if request.position == request.count:  # only a jump gets here: to the last row, or around from the first
            state.cursor, self._returns_from = listing.results.rows[-1].key, None
            listing.reach(len(listing.results.rows))
        listing.reach(3 * listing.shown)
        return reload

    def follow_refresh(self) -> None:
        state = self.state
        changed = state.follow_refresh()
        if self._waiting_key:
            self.wire.send(invocation.transform(self._waiting_key))
        if changed:
            self._chores.append(self._announce_refresh)
            self.do_a_chore()

    def _announce_refresh(self) -> None:
        if not self.wire.send(invocation.transform("refreshed")):
            self._chores.append(self._announce_refresh)

    def on_refreshed(self, request: Request) -> str:
        if request.position <= 1 and not request.selected and time.monotonic() - self._shown_since < _UNSEEN_SECONDS:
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
        if not (found := self.state.locate(request.tokens[0]) if request.tokens else None):
            return ""
        listing, index = found
        self._chores = [chore for chore in self._chores if chore in (self.wire.sweep, self._announce_refresh)]
        self._chores += [lambda: self._prepare(listing, index - 1), lambda: self._prepare(listing, index + 1)]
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
        return bool(self._chores or self.pane.highlighter.wanted)

    def do_a_chore(self) -> None:
        if self._chores:
            self._chores.pop()()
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
        """Searched now, so that a key pressed before the reload acts on the new rows."""
        self.state.notice, self.state.cursor, self.state.selection = "", None, []
        self.state.search(self.state.listing.query).is_a_fresh_start = self._keeps_listing = True
        return f"first+change-nth({invocation.SCOPE_FIELDS[self.state.view.scope]})+{RELOAD}"

    def on_scope(self, request: Request) -> str:
        return self._cycle("scope")

    def on_place(self, request: Request) -> str:
        return self._cycle("place")

    def on_sort(self, request: Request) -> str:
        return self._cycle("sort")

    def on_click(self, request: Request) -> str:
        if request.clicked not in CHOICES["scope"]:
            return ""
        self.state.view.scope = request.clicked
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
            return "toggle+down"
        query, choices = completed
        self.state.search(query)
        self.state.notice, self._keeps_listing = "  ".join(choices[:12]), True
        return f"change-query:{query}"

    def on_preview(self, request: Request) -> str:
        if request.query and len(bound_keys()["preview"].key) == 1:
            return "put"
        self.state.geometry.hidden = not self.state.geometry.hidden
        return self._lay_out(request)

    def on_move_preview(self, request: Request) -> str:
        self.state.geometry.move_preview()
        return self._lay_out(request)

    def on_resize(self, request: Request) -> str:
        self.state.geometry.columns, self.state.geometry.lines = request.columns, request.lines
        return self._lay_out(request)

    def _lay_out(self, request: Request) -> str:
        window = self.state.geometry.preview_window
        return f"change-preview-window({window})+{self._reload_in_place(request, search=False)}"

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

        state, self._waiting_key = self.state, ""
        rows = self._meant_rows(request)
        if not rows and request.name != "help":
            if state.refresh:
                self._waiting_key, state.notice = request.name, "waiting for the index…"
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
        state = self.state
        found = state.locate(request.tokens[0]) if request.tokens else None
        if (
            found
            and found[0].query == request.query
            and (found[0] is state.listing or not state.listing.is_a_fresh_start)
        ):
            return state.rows_of(request.tokens[1:])
        results = state.search(request.query).results
        # A guess at a typo is no answer while the word itself may yet be indexed.
        return [] if state.refresh and results.notes else results.rows[:1]
