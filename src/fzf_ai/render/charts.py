"""Bars, columns and a calendar in block characters. They read the same without colour."""

from __future__ import annotations

from datetime import date, timedelta

from fzf_ai.render import cells
from fzf_ai.render.style import BLUE, DIM, GREEN
from fzf_ai.views.statistics import WEEKDAYS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fzf_ai.render.style import Style

_PART_BARS, _PART_COLUMNS, _SHADES = " ▏▎▍▌▋▊▉", " ▁▂▃▄▅▆▇█", "·░▒▓█"
_COLUMN_ROWS = 4
_LONGEST_BAR = 40
_WEEKS = 53


def bars(counts: list[tuple[str, int]], style: Style, width: int) -> list[str]:
    most = max(count for _, count in counts)
    labels = [cells.cut_start(label, width // 2 - 4) for label, _ in counts]
    label_width, count_width = max(map(cells.width, labels)), len(f"{most:,}")
    room, lines = min(width - label_width - count_width - 5, _LONGEST_BAR), []
    for label, (_, count) in zip(labels, counts, strict=True):
        whole, part = divmod(_scaled(count, most, 8 * room), 8)
        bar = style(("█" * whole + _PART_BARS[part]).rstrip(), BLUE)
        lines.append(f"  {label}{cells.padding(label, label_width)}  {count:>{count_width},} {bar}".rstrip())
    return lines


def columns(counts: list[int], style: Style, width: int) -> list[str]:
    """Numbered from 0."""
    step = min((width - 2) // len(counts), 3)
    heights = [_scaled(count, max(counts), 8 * _COLUMN_ROWS) for count in counts]
    lines = []
    for floor in range(8 * _COLUMN_ROWS - 8, -1, -8):
        blocks = (_PART_COLUMNS[min(max(height - floor, 0), 8)] * max(step - 1, 1) for height in heights)
        lines.append("  " + style("".join(block.ljust(step) for block in blocks).rstrip(), BLUE))
    axis = "".join(str(number).ljust(3 * step) for number in range(0, len(counts), 3))
    return [*lines, "  " + style(axis.rstrip(), DIM)]


def calendar(counts: dict[str, int], style: Style, width: int) -> list[str]:
    """A column for each week, up to the last of the days, which are ISO dates."""
    last, weeks = date.fromisoformat(max(counts)), min(width - 8, _WEEKS)
    mondays = [last - timedelta(last.weekday() + 7 * back) for back in range(weeks - 1, -1, -1)]
    most = max(count for day, count in counts.items() if day >= mondays[0].isoformat())
    months = ""
    for week, monday in enumerate(mondays):
        if monday.day <= 7:
            months = months.ljust(week) + monday.strftime("%b")
    shades = [style(shade, GREEN if level else DIM) for level, shade in enumerate(_SHADES)]
    lines = ["      " + style(months, DIM)]
    for weekday, name in enumerate(WEEKDAYS):
        days = [day for monday in mondays if (day := monday + timedelta(weekday)) <= last]
        lines.append(f"  {name} " + "".join(shades[_scaled(counts.get(day.isoformat(), 0), most, 4)] for day in days))
    return [*lines, f"      0 {''.join(shades)} {most:,}"]


def _scaled(count: int, most: int, steps: int) -> int:
    """Rounded up, so that a little is not shown as nothing."""
    return -(-count * steps // most) if most else 0
