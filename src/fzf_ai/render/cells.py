"""Measures, cuts and wraps text in terminal cells. `wcwidth` takes longer to import than the picker to open."""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate
from unicodedata import category, east_asian_width

_JOINER, _AS_EMOJI = "\u200d", "\ufe0f"
# These would turn the rest of a row around, or break it.
_HIDDEN = dict.fromkeys([*range(0x2028, 0x202F), *range(0x2066, 0x206A)], " ")


class _Widths(dict[str, int]):
    def __missing__(self, character: str) -> int:
        is_skin_tone = "\U0001f3fb" <= character <= "\U0001f3ff"
        if category(character) in ("Mn", "Me", "Cf") or is_skin_tone or "\u1160" <= character <= "\u11ff":
            self[character] = 0
        else:
            self[character] = 2 if east_asian_width(character) in "WF" else 1
        return self[character]


_WIDTHS = _Widths()


def _widths(text: str) -> list[int]:
    widths = list(map(_WIDTHS.__getitem__, text))
    if _JOINER in text or _AS_EMOJI in text:
        for at in range(1, len(text)):
            if text[at] == _AS_EMOJI and widths[at - 1] == 1:
                widths[at - 1] = 2
            elif text[at - 1] == _JOINER and category(text[at]) == "So":
                widths[at] = 0
    return widths


def displayable(text: str) -> str:
    return text if text.isprintable() else text.translate(_HIDDEN)


def width(text: str) -> int:
    return len(text) if text.isascii() else sum(_widths(text))


def _edges(text: str) -> list[int] | range:
    """The column at which each character starts, and the last ends."""
    return range(len(text) + 1) if text.isascii() else list(accumulate(_widths(text), initial=0))


def cut(text: str, cells: int) -> str:
    text = displayable(text[: 4 * cells + 4])
    if text[: cells + 1].isascii():
        text = text[: cells + 1]
    edges = _edges(text)
    if edges[-1] <= cells:
        return text
    return text[: bisect_right(edges, cells - 1) - 1] + "…" if cells > 0 else ""


def cut_start(text: str, cells: int) -> str:
    """For paths, whose end says the most."""
    text = displayable(text)
    edges = _edges(text)
    if edges[-1] <= cells:
        return text
    first_column = edges[bisect_right(edges, edges[-1] - cells)]
    return "…" + text[bisect_right(edges, first_column) - 1 :]


def padding(text: str, cells: int) -> str:
    return " " * (cells - width(text))


def wrap(text: str, cells: int) -> list[tuple[int, int]]:
    """The start and end of each line, broken at a space where there is one."""
    edges, lines, start = _edges(text), [], 0
    while edges[-1] - edges[start] > cells:
        end = max(bisect_right(edges, edges[start] + cells) - 1, start + 1)
        space = text.rfind(" ", (start + end) // 2 + 1, end + 1)
        lines.append((start, space if space > 0 else end))
        start = space + 1 if space > 0 else end
    return [*lines, (start, len(text))]
