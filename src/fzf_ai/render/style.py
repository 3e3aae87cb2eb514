"""Colours, chosen to be readable on light and dark terminals."""

from __future__ import annotations

import os
from bisect import bisect_left
from itertools import pairwise

from fzf_ai.agents.registry import agents
from fzf_ai.render import cells

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from fzf_ai.search.term import Term

    Span = tuple[int, int, str]

BOLD, DIM, REVERSE = "1", "2", "7"
RED, GREEN, AMBER, BLUE, MAGENTA, CYAN = "31", "32", "38;5;136", "38;5;32", "35", "38;5;30"
MATCH = "38;5;16;48;5;221"


def colour_allowed() -> bool:
    return not os.environ.get("NO_COLOR")


def agent_colour(name: str) -> str:
    agent = agents().get(name)
    return f"38;5;{agent.colour}" if agent else ""


class Style:
    def __init__(self, enabled: bool) -> None:
        self.enabled = enabled

    def __call__(self, text: str, code: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if self.enabled and code and text else text

    def spans(self, text: str, spans: list[Span], base: str = "", start: int = 0, end: int | None = None) -> str:
        """`text[start:end]` with each span in its style; a later span wins."""
        end = len(text) if end is None else end
        spans = [span for span in spans if span[0] < end and span[1] > start] if self.enabled else []
        if not spans:
            return self(text[start:end], base)
        edges = sorted({start, end, *(edge for span in spans for edge in span[:2] if start < edge < end)})
        codes = dict.fromkeys(edges, base)
        for first, last, code in spans:
            for edge in edges[bisect_left(edges, first) : bisect_left(edges, last)]:
                codes[edge] = code
        return "".join([self(text[first:last], codes[first]) for first, last in pairwise(edges)])

    def matches(self, text: str, terms: Iterable[Term], base: str = "") -> str:
        return self.spans(text, match_spans(text, terms), base) if self.enabled and text else text

    def flow(self, items: Iterable[tuple[str, str]], width: int) -> list[str]:
        """Items and their colours, on as few lines as fit. A width of 0 has room for all."""
        lines: list[list[str]] = []
        room, width = 0, width or 1 << 20
        for text, colour in items:
            if text := cells.cut(text, width):
                if cells.width(text) + 3 > room:
                    lines.append([])
                    room = width + 3
                lines[-1].append(self(text, colour))
                room -= cells.width(text) + 3
        return [self(" · ", DIM).join(line) for line in lines]


def match_spans(text: str, terms: Iterable[Term]) -> list[Span]:
    return [(start, end, MATCH) for term in terms for start, end in term.spans(text)]
