"""A whole conversation as a list of events, for the views that need more than the index holds."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from fzf_ai.agents.reading import USER, Reading
from fzf_ai.agents.times import seconds
from fzf_ai.text import clean, clean_line

if TYPE_CHECKING:
    from fzf_ai.agents.reader import Source, Time


@dataclass(frozen=True, slots=True)
class Event:
    kind: Literal["user", "assistant", "reasoning", "tool", "command", "edit"]
    text: str  # for a tool its subject, for a command its command line, for an edit the path
    time: float = 0.0  # epoch seconds; 0 if the store has none
    tool: str = ""


class Transcript(Reading):
    wants_reasoning = True

    def __init__(self, agent: str, root: str, source: Source) -> None:
        super().__init__(agent, root, source)
        self.events: list[Event] = []

    def on_message(self, role: str, text: str, time: Time) -> None:
        self.events.append(Event("user" if role == USER else "assistant", clean(text), seconds(time)))

    def on_reasoning(self, text: str) -> None:
        self.events.append(Event("reasoning", clean(text)))

    def on_tool(self, name: str, subject: str, is_command: bool, time: Time) -> None:
        self.events.append(Event("command" if is_command else "tool", clean(subject), seconds(time), clean_line(name)))

    def on_edit(self, path: str, time: Time) -> None:
        self.events.append(Event("edit", clean_line(path), seconds(time)))
