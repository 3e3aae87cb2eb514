"""What the keys do while fzf is open."""

from __future__ import annotations

from fzf_ai.config import CHOICES
from fzf_ai.picker.invocation import PREVIEW_STEPS, QUIT, RELOAD, SCOPE_FIELDS, follow_cursor
from fzf_ai.picker.keys import bound_keys
from fzf_ai.picker.status import scope_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from fzf_ai.index.snapshot import Row
    from fzf_ai.picker.feed import Feed
    from fzf_ai.picker.pane import Pane
    from fzf_ai.picker.state import State
    from fzf_ai.picker.wire import Request


class Outcome:
    """A key that needs the terminal, and the conversations that it is for."""

    def __init__(self, name: str, rows: list[Row]) -> None:
        self.name = name
        self.rows = rows


class Actions:
    """`needs_agent` is False if the command is only to be printed."""

    def __init__(self, state: State, feed: Feed, pane: Pane, needs_agent: bool) -> None:
        self.state = state
        self.feed = feed
        self.pane = pane
        self.needs_agent = needs_agent
        self.outcome: Outcome | None = None
        self.waiting: Request | None = None  # a key pressed before the index had an answer
        self.typed_ahead = "", ""  # the query that fzf opened with, and what was typed before it could see it

    def press(self, request: Request) -> str:
        """fzf's next actions. The key `move-preview` is `on_move_preview`; one without a method acts on rows."""
        if request.name.startswith("agent-"):
            return self._change_view(agents=(request.name.removeprefix("agent-"),))
        if request.name in PREVIEW_STEPS:
            self.pane.step(request.name, self.state.locate(request.token))
            return "refresh-preview"
        handler: Callable[[Request], str] = getattr(self, "on_" + request.name.replace("-", "_"), self._act_on_rows)
        return handler(request)

    def on_typed_ahead(self, request: Request) -> str:
        opening, text = self.typed_ahead
        return f"change-query:{opening}{text}{request.query.removeprefix(opening)}"

    def on_waited(self, request: Request) -> str:
        waiting, self.waiting = self.waiting, None
        if not waiting or waiting.query != request.query:
            return ""
        request.name = waiting.name
        return self.press(request)

    def on_refresh(self, request: Request) -> str:
        self.state.notice = ""
        self.state.library.use(self.state.searcher.snapshot)
        self.state.library.start_refresh()
        self.feed.note_seen()
        return self.feed.reload_in_place(request)

    def on_scope(self, request: Request) -> str:
        return self._cycle("scope")

    def on_place(self, request: Request) -> str:
        return self._cycle("place")

    def on_sort(self, request: Request) -> str:
        return self._cycle("sort")

    def on_click(self, request: Request) -> str:
        scope = scope_at(request.clicked_column)
        return scope and self._change_view(scope=scope)

    def on_automated(self, request: Request) -> str:
        return self._change_view(automated=not self.state.view.automated)

    def on_all_agents(self, request: Request) -> str:
        return self._change_view(agents=())

    def _cycle(self, setting: str) -> str:
        choices = CHOICES[setting]
        following = choices.index(getattr(self.state.view, setting)) + 1
        return self._change_view(**{setting: choices[following % len(choices)]})

    def _change_view(self, **changes: object) -> str:
        vars(self.state.view).update(changes)
        self.feed.start_over(self.state.listing.query)
        return f"first+change-nth({SCOPE_FIELDS[self.state.view.scope]})+{RELOAD}"

    def on_complete(self, request: Request) -> str:
        from fzf_ai.picker.completion import complete

        if not (completed := complete(request.query, self.state.searcher.snapshot.rows())):
            return self.feed.toggle(request)
        query, choices = completed
        self.feed.start_over(query)
        self.state.notice = "  ".join(choices[:12])
        return f"change-query:{query}"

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
        geometry, reload = self.state.geometry, self.feed.reload_in_place(request, search=False)
        return f"change-preview-window({geometry.preview_window})+{follow_cursor(geometry.hidden)}+{reload}"

    def on_wrap(self, request: Request) -> str:
        self.pane.wrap = not self.pane.wrap
        return "refresh-preview"

    def on_reasoning(self, request: Request) -> str:
        return self._switch_pane(request, "reasoning")

    def on_details(self, request: Request) -> str:
        return self._switch_pane(request, "details")

    def _switch_pane(self, request: Request, mode: str) -> str:
        self.pane.mode = "conversation" if self.pane.mode == mode else mode
        was_hidden, self.state.geometry.hidden = self.state.geometry.hidden, False
        return self._lay_out(request) if was_hidden else "refresh-preview"

    def _act_on_rows(self, request: Request) -> str:
        from fzf_ai.picker import row_keys

        state, rows = self.state, self.feed.meant_rows(request)
        state.notice, self.waiting = "", None
        if not rows and request.name != "help":
            if state.library.refresh:
                self.waiting, state.notice = request, "waiting for the index…"
            return ""
        if request.name in row_keys.IN_PLACE:
            state.notice = row_keys.IN_PLACE[request.name](state, rows)
            state.library.use(state.searcher.snapshot)
            self.feed.note_seen()
            return self.feed.reload_in_place(request)
        row_keys.check(state, request.name, rows, self.needs_agent)
        self.outcome = Outcome(request.name, rows)
        self.feed.note_cursor(request)
        return QUIT
