"""Counts over many conversations. Imports are a large part of the time that `stats` takes, so there are few."""

from __future__ import annotations

import os
import time
from bisect import bisect_left
from collections import Counter
from itertools import pairwise
from operator import itemgetter

from fzf_ai.index.collector import QUARTER_HOUR
from fzf_ai.index.details import Details
from fzf_ai.render.phrases import iso_time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from fzf_ai.index.snapshot import Snapshot
    from fzf_ai.search.view import View

TOKEN_KINDS = ("input", "output", "cached")
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_TOP = 10
_TURN_BANDS = {"1": 1, "2-5": 2, "6-20": 6, "21+": 21}  # and where each starts
_CONVERSATIONS = """
    SELECT agent, cwd, model, created, updated, data FROM conversations JOIN details USING (number)
    WHERE NOT shadowed AND {}"""


def statistics(snapshot: Snapshot, query: str, view: View) -> dict[str, Any]:
    """Over the conversations that a search would list."""
    notes: list[str] = []
    condition = "1" if view.automated else "NOT automated"
    if query.strip() or view.agents or view.directory:
        from fzf_ai.search.searcher import Searcher

        view.sort = "recent"  # ranking would be wasted
        results = Searcher(snapshot).search(query, view)
        condition, notes = f"number IN ({','.join(str(row.number) for row in results.rows)})", results.notes
    counts = _Counts(snapshot.select(_CONVERSATIONS.format(condition)))
    agents = {name: share.fields() for name, share in counts.agents.items()}
    return {
        **{key: sum(share[key] for share in agents.values()) for key in ("conversations", "messages", "prompts")},
        "tokens": {kind: sum(share["tokens"][kind] for share in agents.values()) for kind in TOKEN_KINDS},
        "first": iso_time(counts.first) if agents else None,
        "last": iso_time(counts.last) if agents else None,
        "index_bytes": sum(_size(f"{snapshot.directory}/{name}") for name in os.listdir(snapshot.directory)),
        "agents": dict(sorted(agents.items(), key=lambda entry: -entry[1]["conversations"])),
        **_calendar(counts.activity),
        "directories": _top(counts.directories),
        "models": _top(counts.models),
        "tools": _top(counts.tools),
        "habits": counts.habits(),
        "notes": notes,
    }


class _Share:
    """One agent's part of the counts."""

    def __init__(self) -> None:
        self.conversations = self.messages = self.prompts = 0
        self.tokens: list[list[int]] = []
        self.sizes: dict[str, int] = {}  # a database holds many conversations, and counts once

    def fields(self) -> dict[str, Any]:
        return {
            "files": len(self.sizes),
            "bytes": sum(size or _size(path) for path, size in self.sizes.items()),
            "conversations": self.conversations,
            "messages": self.messages,
            "prompts": self.prompts,
            "tokens": dict(zip(TOKEN_KINDS, map(sum, zip(*self.tokens, strict=True)), strict=True)),
        }


class _Counts:
    def __init__(self, conversations: list[tuple[str, str, str, float, float, bytes]]) -> None:
        self.directories = Counter(map(itemgetter(1), conversations))
        self.models = Counter(map(itemgetter(2), conversations))
        self.first = min(map(itemgetter(3), conversations), default=0.0)
        self.last = max(map(itemgetter(4), conversations), default=0.0)
        self.agents: dict[str, _Share] = {}
        self.tools: dict[str, int] = {}
        self.activity: dict[int, int] = {}  # as in a tally
        self.turns: list[int] = []
        self.prompt_characters = 0
        tools, activity = self.tools, self.activity
        for agent, _, _, created, _, data in conversations:
            details = Details.unpack(data)
            tally, source = details.tally, details.source
            share = self.agents.get(agent) or self.agents.setdefault(agent, _Share())
            share.conversations += 1
            share.messages += tally.messages
            share.prompts += tally.prompts
            share.tokens.append(tally.tokens)
            share.sizes[source.path] = 0 if source.key else source.size
            self.turns.append(tally.prompts)
            self.prompt_characters += tally.prompt_characters
            for name, count in tally.tools.items():
                tools[name] = tools.get(name, 0) + count
            # Where a store gives prompts no times, they count at the conversation's start.
            for quarter, count in (tally.activity or {int(created // QUARTER_HOUR): tally.prompts}).items():
                activity[quarter] = activity.get(quarter, 0) + count

    def habits(self) -> dict[str, Any]:
        turns = sorted(self.turns)
        prompts, edges = sum(turns) or 1, [bisect_left(turns, start) for start in _TURN_BANDS.values()]
        bands = zip(_TURN_BANDS, pairwise([*edges, len(turns)]), strict=True)
        return {
            "mean_prompt_characters": round(self.prompt_characters / prompts),
            "mean_turns": round(sum(turns) / (len(turns) or 1), 1),
            "median_turns": (turns[(len(turns) - 1) // 2] + turns[len(turns) // 2]) / 2 if turns else 0,
            "most_turns": turns[-1] if turns else 0,
            "tool_calls_per_prompt": round(sum(self.tools.values()) / prompts, 1),
            "conversations_by_turns": {band: end - start for band, (start, end) in bands},
        }


def _calendar(activity: dict[int, int]) -> dict[str, Any]:
    """Prompts by local time."""
    weekdays, hours = [0] * 7, [0] * 24
    days: dict[tuple[int, ...], int] = {}
    for quarter, count in activity.items():
        local = time.localtime(quarter * QUARTER_HOUR)
        weekdays[local.tm_wday] += count
        hours[local.tm_hour] += count
        day = local[:3]
        days[day] = days.get(day, 0) + count
    return {
        "prompts_by_weekday": dict(zip(WEEKDAYS, weekdays, strict=True)),
        "prompts_by_hour": hours,
        "prompts_by_day": {"{:04}-{:02}-{:02}".format(*day): days[day] for day in sorted(days)},
    }


def _top(counts: dict[str, int]) -> dict[str, int]:
    named = ((name, count) for name, count in counts.items() if name)
    return dict(sorted(named, key=lambda entry: (-entry[1], entry[0]))[:_TOP])


def _size(path: str) -> int:
    try:
        return os.path.getsize(path)
    except OSError:
        return 0
