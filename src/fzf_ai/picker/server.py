"""Runs fzf once, and answers it until it ends."""

from __future__ import annotations

import os
from select import select

from fzf_ai.errors import UserError
from fzf_ai.picker import fzf_program, invocation
from fzf_ai.picker.wire import Wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fzf_ai.picker.actions import Actions, Outcome
    from fzf_ai.picker.state import State

_SIGTERM = 15
_QUIET_SECONDS = 0.06  # before work that nobody has asked for yet


class NoPopupError(Exception):
    """tmux has no client to show a popup on."""


class Server:
    def __init__(self, state: State, popup: bool, needs_agent: bool) -> None:
        self.state = state
        self.popup = popup
        self.needs_agent = needs_agent  # False if the command is only to be printed
        self.on_screen: dict[str, str] = {}

    def run(self) -> Outcome | None:
        """What the user chose, if anything."""
        self.state.first_listing()
        self.wire = Wire()
        try:
            pid, output = self._start_fzf()
            try:
                return self._serve(output)
            except BaseException:
                os.kill(pid, _SIGTERM)
                raise
            finally:
                self.status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
                os.close(output)
        finally:
            self.state.stop_refresh()
            self.wire.close()

    def _start_fzf(self) -> tuple[int, int]:
        state, wire = self.state, self.wire
        self.on_screen = state.texts()
        command = invocation.picker_command(
            query=state.listing.query,
            scope=state.view.scope,
            texts=self.on_screen,
            preview_window=state.geometry.preview_window,
            socket=wire.socket,
            popup=self.popup,
            returning=state.cursor is not None,
        )
        rows = wire.open_input(state.rows_text().encode(errors="replace"))
        output, sink = os.pipe()
        # On one thread fzf reads its input before it first polls for it, which saves a 15 ms wait.
        environment = fzf_program.environment() | wire.variables | {"GOMAXPROCS": "1"}
        streams = [(os.POSIX_SPAWN_DUP2, fd, number) for number, fd in enumerate((rows, sink, sink))]
        try:
            return os.posix_spawn(command[0], command, environment, file_actions=streams), output
        finally:
            os.close(rows)
            os.close(sink)

    def _serve(self, output: int) -> Outcome | None:
        from fzf_ai.picker.actions import Actions

        _exit_on_signals()
        state, said = self.state, b""
        actions = Actions(state, self.wire, self.needs_agent)
        state.settle()
        state.start_refresh()
        while True:
            is_behind = not self._update_texts()
            waiting = [output, self.wire.bell, *([state.refresh.child.fd] if state.refresh else [])]
            ready = select(waiting, [], [], _QUIET_SECONDS if is_behind or actions.has_chores else None)[0]
            if output in ready:
                if not (data := os.read(output, 1 << 16)):
                    break
                said += data
            elif self.wire.bell in ready:
                self._answer(actions)
            elif ready:
                actions.follow_refresh()
            else:
                actions.do_a_chore()
        self.said = said.decode(errors="replace").strip()
        return actions.outcome

    def _answer(self, actions: Actions) -> None:
        for request in self.wire.requests():
            self.wire.answer(request, actions.answer(request))
            if request.name == "rows":
                self._update_texts()
                actions.prepare_first_preview()

    def _update_texts(self) -> bool:
        for name, text in self.state.texts().items():
            if text != self.on_screen[name] and self.wire.send(f"change-{name}:{text}"):
                self.on_screen[name] = text
        return self.state.texts() == self.on_screen


def _exit_on_signals() -> None:
    """So that a closed terminal leaves nothing behind."""
    import signal

    def leave(number: int, _: object) -> None:
        for repeated in (signal.SIGHUP, signal.SIGTERM):
            signal.signal(repeated, lambda *_: None)
        raise SystemExit(128 + number)

    signal.signal(signal.SIGHUP, leave)
    signal.signal(signal.SIGTERM, leave)


def pick(state: State, popup: bool, needs_agent: bool) -> Outcome | None:
    server = Server(state, popup, needs_agent)
    outcome = server.run()
    if server.status == 1 and popup:
        raise NoPopupError
    if server.status not in (0, 1, 130, 129, -1, -2) and not outcome:
        raise UserError(f"fzf failed: {server.said or f'exit status {server.status}'}")
    return outcome
