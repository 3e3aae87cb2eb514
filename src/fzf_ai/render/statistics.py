"""The report that `stats` prints."""

from __future__ import annotations

from datetime import datetime

from fzf_ai.render import cells, charts, phrases
from fzf_ai.render.style import BOLD, DIM, agent_colour
from fzf_ai.text import clean_line, plural

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from fzf_ai.render.style import Style

_BYTES = (" B", " kB", " MB", " GB", " TB")


def report(numbers: dict[str, Any], style: Style, width: int) -> str:
    if not numbers["conversations"]:
        return "No conversations.\n"

    def bars(counts: dict[str, int], label: Callable[[str], str] = clean_line) -> list[str]:
        return charts.bars([(label(name), count) for name, count in counts.items()], style, width) if counts else []

    hours, days, habits = numbers["prompts_by_hour"], numbers["prompts_by_day"], numbers["habits"]
    sections = {
        "Totals": _labelled(_totals(numbers), style, width),
        "Agents": _agents(numbers["agents"], style, width),
        "Prompts by weekday": bars(numbers["prompts_by_weekday"]),
        f"Prompts by hour (peak {max(hours):,} at {hours.index(max(hours))}h)": charts.columns(hours, style, width),
        f"Prompts by day, up to {max(days)}": charts.calendar(days, style, width),
        "Top directories, by conversations": bars(numbers["directories"], phrases.directory),
        "Top models, by conversations": bars(numbers["models"]),
        "Top tools, by calls": bars(numbers["tools"]),
        "Habits": _labelled(_habits(habits, numbers["prompts"], len(days)), style, width),
        "Conversations by turns": bars(habits["conversations_by_turns"]),
    }
    return "\n".join("\n".join([style(title, BOLD), *lines, ""]) for title, lines in sections.items() if lines)


def _totals(numbers: dict[str, Any]) -> dict[str, str]:
    first, last = (datetime.fromisoformat(numbers[end]).astimezone().date() for end in ("first", "last"))
    tokens = ", ".join(f"{count:,} {kind}" for kind, count in numbers["tokens"].items() if count)
    return {
        "conversations": f"{numbers['conversations']:,}",
        "messages": f"{numbers['messages']:,}, of which {numbers['prompts']:,} yours",
        "tokens": tokens or "not recorded",
        "dates": f"{first} to {last}",
        "index": _short(numbers["index_bytes"], _BYTES),
    }


def _habits(habits: dict[str, Any], prompts: int, days: int) -> dict[str, str]:
    return {
        "prompt length": f"{plural(habits['mean_prompt_characters'], 'character')} on average",
        "turns": "{mean_turns:g} a conversation on average, median {median_turns:g}, most {most_turns:,}".format(
            **habits
        ),
        "tool calls": f"{habits['tool_calls_per_prompt']:g} a prompt",
        "active days": f"{days:,}, with {round(prompts / days, 1):g} prompts on average",
    }


def _labelled(values: dict[str, str], style: Style, width: int) -> list[str]:
    return [
        f"  {style(label.ljust(15), DIM) if not start else ' ' * 15}{value[start:end]}"
        for label, value in values.items()
        for start, end in cells.wrap(value, width - 17)
    ]


def _agents(agents: dict[str, dict[str, Any]], style: Style, width: int) -> list[str]:
    table = [["", "conversations", "messages", "tokens", "files", "disk"]]
    for name, share in agents.items():
        tokens = sum(share["tokens"].values())
        counts = f"{share['conversations']:,}", f"{share['messages']:,}", _short(tokens) if tokens else "-"
        table.append([name, *counts, f"{share['files']:,}", _short(share["bytes"], _BYTES)])
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    while sum(widths) + 2 * len(widths) > width:
        widths.pop()
    lines = []
    for name, *values in table:
        rest = "".join(value.rjust(room + 2) for value, room in zip(values, widths[1:], strict=False))
        lines.append(f"  {style(name.ljust(widths[0]), agent_colour(name))}{style(rest, '' if name else DIM)}")
    return lines


def _short(count: float, units: tuple[str, ...] = ("", "k", "M", "B", "T")) -> str:
    power = 0
    while count >= 999.95 and power < len(units) - 1:
        count, power = count / 1000, power + 1
    return f"{count:.{1 if power else 0}f}{units[power]}"
