"""Answers fzf until it ends, and uses the pauses to get ahead."""

from __future__ import annotations

from select import select

from fzf_ai.errors import UserError, describe
from fzf_ai.picker.actions import Actions
from fzf_ai.picker.feed import Feed
from fzf_ai.picker.invocation import transform
from fzf_ai.picker.pane import Pane

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from fzf_ai.picker.actions import Outcome
    from fzf_ai.picker.fzf_process import Fzf
    from fzf_ai.picker.state import State
    from fzf_ai.picker.wire import Request

_QUIET_SECONDS = 0.06  # before work that nobody has asked for yet


class Server:
    def __init__(self, fzf: Fzf, state: State, needs_agent: bool) -> None:
        self.fzf = fzf
        self.wire = fzf.wire
        self.state = state
        self.feed = feed = Feed(state, fzf.wire)
        self.pane = Pane(state.style)
        self.actions = Actions(state, feed, self.pane, needs_agent)
        self._events = {
            event.__name__: event
            for event in (feed.rows, feed.loaded, feed.refreshed, feed.moved, feed.extend, feed.fill)
        }
        self._on_screen = fzf.screen.texts.copy()
        self._chores: list[Callable[[], object]] = [self.wire.sweep, state.warm_up]
        if fzf.is_popup:
            self._chores.append(self._take_typeahead)
        self._has_ended = False

    def run(self) -> Outcome | None:
        """What the user chose, if anything."""
        step = self._begin
        try:
            while not self._has_ended:
                try:
                    step()
                except Exception as error:
                    self.state.library.discard(error)
                    self.state.library.start_refresh()
                    self.feed.start_over(self.state.listing.query)
                    self._announce_rows()
                step = self._wait_and_answer
        finally:
            self.state.library.stop_refresh()
        return self.actions.outcome

    def _begin(self) -> None:
        if not self.state.settle(self.fzf.screen):
            self._announce_rows()
        self.state.library.start_refresh()

    def _wait_and_answer(self) -> None:
        refresh = self.state.library.refresh
        has_work = not self._update_texts() or self._chores or self.pane.has_work or self.feed.wants_filling
        waiting = [self.fzf.output, self.wire.bell, *([refresh.child.fd] if refresh else [])]
        ready = select(waiting, [], [], _QUIET_SECONDS if has_work else None)[0]
        if self.fzf.output in ready:
            self._has_ended = self.fzf.has_ended()
        elif self.wire.bell in ready:
            self._answer(self.wire.next_request())
        elif refresh and ready:
            self._after_news(self.state.library.follow(refresh))
        elif self._chores:
            self._chores.pop()()
        elif self.pane.work_ahead():
            self.wire.send("refresh-preview")
        else:
            self.feed.fill_when_quiet()

    def _answer(self, request: Request | None) -> None:
        if not request:
            return
        answer = ""
        try:
            if request.name == "page":
                self.feed.moved(request)
                answer = self.pane.answer(request, self.state.locate(request.token))
            else:
                answer = self._events.get(request.name, self.actions.press)(request)
        except (UserError, OSError) as error:
            self.state.notice = describe(error)
        finally:
            self.wire.answer(request, answer)
        if request.name == "rows":  # fzf takes a while to notice them, and will then ask for a preview
            self._update_texts()
            self.pane.prepare(self.state.listing, 0)

    def _after_news(self, rows_changed: bool) -> None:
        if self.actions.waiting:
            self.wire.send(transform("waited"))
        if rows_changed:
            self._announce_rows()
        if not self.state.library.refresh:
            self._chores.append(self.state.remember_first_screen)

    def _announce_rows(self) -> None:
        if not self.wire.send(transform("refreshed")):
            self._chores.append(self._announce_rows)

    def _take_typeahead(self) -> None:
        from fzf_ai.picker import typeahead

        if not self.wire.send("ignore"):  # the popup is not open yet
            self._chores.append(self._take_typeahead)
            return
        text, entered = typeahead.take()
        if text:
            self.actions.typed_ahead = self.fzf.screen.query, text
            self.wire.send(transform("typed-ahead"))
        if entered:
            self.wire.send(transform("resume"))

    def _update_texts(self) -> bool:
        texts = self.state.texts()
        for name, text in texts.items():
            if text != self._on_screen[name] and self.wire.send(f"change-{name}:{text}"):
                self._on_screen[name] = text
        return texts == self._on_screen
