"""The order of the matches."""

from __future__ import annotations

import time
from functools import partial, reduce
from itertools import islice, repeat
from math import log
from operator import add, attrgetter, mul

from fzf_ai.index.segment import TEXT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    from fzf_ai.index.snapshot import Outline, Row, Snapshot
    from fzf_ai.search.filters import Verdicts
    from fzf_ai.search.term import Term

    Ranked = TypeVar("Ranked", bound=Outline)

# Together these three stay below the step from one kind of match to the next.
_RECENCY, _THIS_REPOSITORY, _REPETITION = 0.35, 0.2, 0.2
_AS_TYPED, _CLOSE_TOGETHER = 2.6, 1.3
_CLOSE_BYTES = 160
_MONTH = 30 * 86_400
_READ_CLOSELY = 100


def combine(groups: list[dict[int, float]], numbers: list[int], total: int) -> dict[int, float]:
    """The mean of the groups' weights, in which a rarer group counts for more."""
    if len(groups) == 1:
        return groups[0]
    rarities = [log(2 + total / (len(group) + 1)) for group in groups]
    shares = [
        map(mul, map(group.get, numbers, repeat(0.0)), repeat(rarity / sum(rarities)))
        for group, rarity in zip(groups, rarities, strict=True)
    ]
    return dict(zip(numbers, reduce(partial(map, add), shares), strict=True))


def contenders(rows: list[Outline], scores: dict[int, float], here: Verdicts, count: int) -> list[Outline]:
    """Of these, `by_relevance` puts the same `count` first as of all the `rows`."""
    newest = rows[:1]  # recency is measured from it
    _sort_roughly(rows, scores, here)
    return rows[: max(count, _READ_CLOSELY)] + newest


def by_relevance(
    snapshot: Snapshot,
    rows: list[Row],
    scores: dict[int, float],
    here: Verdicts,
    terms: list[Term],
    phrase: Term | None,
) -> list[Row]:
    """`rows` come newest first and `terms` rarest first. The best are then read, to see how the terms stand."""
    ranks = _sort_roughly(rows, scores, here)
    if terms:
        best = rows[:_READ_CLOSELY]
        for row in best:
            ranks[row] += max([_closeness(part, terms, phrase) for part in snapshot.read(row.number, TEXT)], default=0)
        rows[:_READ_CLOSELY] = sorted(best, key=ranks.__getitem__, reverse=True)
    return rows


def _sort_roughly(rows: list[Ranked], scores: dict[int, float], here: Verdicts) -> dict[Ranked, float]:
    newest = max(map(attrgetter("updated"), rows), default=0.0) + _MONTH
    ranks = {
        row: scores.get(row.number, 0.0) + _RECENCY * _MONTH / (newest - row.updated) + _THIS_REPOSITORY * here[row.cwd]
        for row in rows
    }
    rows.sort(key=ranks.__getitem__, reverse=True)
    return ranks


def _closeness(text: memoryview, terms: list[Term], phrase: Term | None) -> float:
    rarest, *others = terms
    normal = rarest.normalise(text)
    bonus = _REPETITION * min(rarest.count(normal), 8) / 8
    if phrase and phrase.occurs(text):
        return bonus + _AS_TYPED
    for at in islice(rarest.positions(normal), 4 if others else 0):
        around = text[max(at - _CLOSE_BYTES, 0) : at + _CLOSE_BYTES]
        if all(term.occurs(around) for term in others):
            return bonus + _CLOSE_TOGETHER
    return bonus


def in_order(rows: list[Row], sort: str) -> list[Row]:
    """`rows` come newest first, which also breaks ties."""
    now = time.time()
    if sort == "resumable":
        rows.sort(key=lambda row: -row.prompts / (1 + max(now - row.updated, 0) / 86_400))
    elif sort == "messages":
        rows.sort(key=lambda row: -row.messages)
    elif sort == "project":
        rows.sort(key=lambda row: (not row.cwd, row.cwd))
    return rows
