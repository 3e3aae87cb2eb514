"""A conversation's messages, or only those around the words of a query."""

from dataclasses import dataclass
from datetime import UTC, datetime

from fzf_ai.agents.transcript import Event
from fzf_ai.search.term import Term


@dataclass
class Message:
    number: int  # from 1
    role: str
    time: datetime | None
    text: str
    tool_calls: list[str]  # made after it


def moment(seconds: float) -> datetime | None:
    return datetime.fromtimestamp(seconds, UTC) if seconds else None


def messages(events: list[Event], with_tools: bool = False) -> list[Message]:
    found: list[Message] = []
    for event in events:
        if event.kind in ("user", "assistant"):
            found.append(Message(len(found) + 1, event.kind, moment(event.time), event.text, []))
        elif with_tools and event.tool and found:
            found[-1].tool_calls.append(f"{event.tool} {event.text}".strip())
    return found


def around(conversation: list[Message], terms: list[Term], context: int) -> list[Message]:
    """Those that hold any of `terms`, with `context` more on either side."""
    kept: list[Message] = []
    end = 0
    for at, message in enumerate(conversation):
        if any(term.matches(text) for text in (message.text, *message.tool_calls) for term in terms):
            kept += conversation[max(at - context, end) : at + context + 1]
            end = at + context + 1
    return kept
