"""One run of fzf, with the wire to it."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` imports `enum`, which takes a tenth of the start
import os
from select import select

from fzf_ai.picker import fzf_program, invocation
from fzf_ai.picker.wire import Wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fzf_ai.picker.first_screen import Screen
    from fzf_ai.picker.geometry import Geometry

_PAINT_SECONDS = 0.007


class Fzf:
    """Starts at once. Leaving the `with` block waits for it, or ends it if we failed, and removes the wire."""

    def __init__(self, screen: Screen, scope: str, geometry: Geometry, popup: bool) -> None:
        self.screen = screen
        self.is_popup = popup
        self.status = 0
        self.said = b""  # its output and errors
        _exit_on_signals()
        self.wire = Wire()
        try:
            self._spawn(invocation.picker_command(screen, scope, geometry, self.wire.socket, popup))
        except BaseException:
            self.wire.close()
            raise

    def _spawn(self, command: list[str]) -> None:
        rows = self.wire.open_input(self.screen.rows.encode(errors="replace"))
        self.output, sink = os.pipe()
        # On one thread fzf reads its input before it first polls for it, which saves a 15 ms wait.
        environment = fzf_program.environment() | self.wire.variables | {"GOMAXPROCS": "1"}
        streams = [(os.POSIX_SPAWN_DUP2, fd, number) for number, fd in enumerate((rows, sink, sink))]
        self.pid = os.posix_spawn(command[0], command, environment, file_actions=streams)
        os.close(rows)
        os.close(sink)

    def __enter__(self) -> Fzf:
        return self

    def wait_for_paint(self) -> None:
        """Work that begins sooner often shares a core with fzf's start, and holds back its rows."""
        if self.screen.rows:
            select([self.wire.bell, self.output], [], [], _PAINT_SECONDS)

    def has_ended(self) -> bool:
        """For when `output` can be read."""
        data = os.read(self.output, 1 << 16)
        self.said += data
        return not data

    def __exit__(self, failure: object, *_: object) -> None:
        if failure:
            self.wire.send("abort")  # in a popup, the fzf on screen is not our child
            os.kill(self.pid, _signal.SIGTERM)
        self.wire.close()  # first, since fzf may be waiting for an answer
        self.status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        os.close(self.output)


def _exit_on_signals() -> None:
    """So that a closed terminal leaves nothing behind."""

    def leave(number: int, _: object) -> None:
        for repeated in (_signal.SIGHUP, _signal.SIGTERM):
            _signal.signal(repeated, lambda *_: None)
        raise SystemExit(128 + number)

    _signal.signal(_signal.SIGHUP, leave)
    _signal.signal(_signal.SIGTERM, leave)
