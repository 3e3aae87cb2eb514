"""How the reporting commands print."""

from __future__ import annotations

import os
import sys

from fzf_ai.render.style import Style, colour_allowed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


def print_text(text: str) -> None:
    sys.stdout.buffer.write(text.encode(errors="replace"))


def print_json(values: Iterable[object]) -> None:
    from fzf_ai.render.listing import json_lines

    sys.stdout.buffer.write(json_lines(values))


def print_notes(notes: Iterable[str]) -> None:
    for note in filter(None, notes):
        print(f"fzf-ai: {note}", file=sys.stderr)


def screen() -> tuple[Style, int]:
    """The style and the width of standard output. A pipe has no colour, and a width of 0."""
    if not sys.stdout.isatty():
        return Style(False), 0
    return Style(colour_allowed()), max(os.get_terminal_size().columns or 80, 40)
