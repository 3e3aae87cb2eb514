"""Answers fzf until it ends."""

from __future__ import annotations

from select import select

from fzf_ai.picker.actions import Actions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fzf_ai.picker.actions import Outcome
    from fzf_ai.picker.fzf_process import Fzf
    from fzf_ai.picker.state import State

_QUIET_SECONDS = 0.06  # before work that nobody has asked for yet


class Server:
    """`needs_agent` is False if the command is only to be printed."""

    def __init__(self, fzf: Fzf, state: State, needs_agent: bool) -> None:
        self.fzf = fzf
        self.state = state
        self.actions = Actions(state, fzf.wire, needs_agent)
        self.on_screen = fzf.screen.texts.copy()

    def run(self) -> Outcome | None:
        """What the user chose, if anything."""
        if not self.state.settle(self.fzf.screen):
            self.actions.announce_refresh()
        self.state.start_refresh()
        try:
            while self._step():
                pass
        finally:
            self.state.stop_refresh()
        return self.actions.outcome

    def _step(self) -> bool:
        fzf, actions, refresh = self.fzf, self.actions, self.state.refresh
        is_behind = not self._update_texts()
        waiting = [fzf.output, fzf.wire.bell, *([refresh.child.fd] if refresh else [])]
        ready = select(waiting, [], [], _QUIET_SECONDS if is_behind or actions.has_chores else None)[0]
        if fzf.output in ready:
            return not fzf.has_ended()
        if fzf.wire.bell in ready:
            for request in fzf.wire.requests():
                fzf.wire.answer(request, actions.answer(request))
                if request.name == "rows":
                    self._update_texts()
                    actions.prepare_first_preview()
        elif ready:
            actions.follow_refresh()
        else:
            actions.do_a_chore()
        return True

    def _update_texts(self) -> bool:
        texts = self.state.texts()
        for name, text in texts.items():
            if text != self.on_screen[name] and self.fzf.wire.send(f"change-{name}:{text}"):
                self.on_screen[name] = text
        return texts == self.on_screen
