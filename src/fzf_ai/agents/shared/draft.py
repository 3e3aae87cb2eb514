"""Holds events back, for logs whose later records continue or withdraw earlier ones."""

from __future__ import annotations

from fzf_ai.agents.reading import USER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from fzf_ai.agents.reader import Time
    from fzf_ai.agents.reading import Reading

REASONING = "reasoning"


class Draft:
    def __init__(self, reading: Reading, typed: Callable[[str], str] = str) -> None:
        self.reading = reading
        self.typed = typed  # the person's own part of a whole user message
        self.position: Any = 0  # noted with each event, for `withdraw`
        self._events: list[tuple[Any, Callable[[], None]]] = []
        self._pieces: list[str] = []
        self._open: object = None

    def say(self, role: str, text: str | None, time: Time = None, part_of: object = None) -> None:
        """A message or REASONING. Consecutive pieces with the same role and `part_of` are joined."""
        if not isinstance(text, str | None):
            raise TypeError
        if part_of is None or self._open != (role, part_of):
            pieces = self._pieces = []
            self._hold(lambda: self._report(role, "".join(pieces), time))
            self._open = role, part_of
        self._pieces.append(text or "")

    def tool(self, name: str, arguments: Any, time: Time = None) -> None:
        self._hold(lambda: self.reading.tool(name, arguments, time))

    def end_message(self) -> None:
        self._open = None

    def withdraw(self, is_withdrawn: Callable[[Any], bool]) -> None:
        """Drop events by their position."""
        self._events = [event for event in self._events if not is_withdrawn(event[0])]
        self.end_message()

    def publish(self) -> None:
        self.reading.each(self._events, lambda event: event[1]())

    def _hold(self, report: Callable[[], None]) -> None:
        self._events.append((self.position, report))
        self.end_message()

    def _report(self, role: str, text: str, time: Time) -> None:
        if role == REASONING:
            self.reading.reasoning(text)
        else:
            self.reading.message(role, self.typed(text) if role == USER else text, time)
