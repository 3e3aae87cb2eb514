"""Filters that a conversation's row answers."""

from __future__ import annotations

import os
import time

from fzf_ai import places
from fzf_ai.agents.registry import agents
from fzf_ai.search import dates
from fzf_ai.search.query import Filter, Word
from fzf_ai.search.term import Term
from fzf_ai.userdata.annotations import STATES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable

    from fzf_ai.index.snapshot import Outline, Row
    from fzf_ai.search.searcher import Searcher

    Test = Callable[[Row], object]

OUTLINED = ("agent", "date")  # the filters that need no more than an outline
CONDITIONS = ("pinned", *STATES, "live", "kept", "fork", "gone", "automated")


class Verdicts(dict[str, bool]):
    """Thousands of conversations share a few directories, models and branches: each is judged once."""

    def __init__(self, judge: Callable[[str], bool]) -> None:
        self.judge = judge

    def __missing__(self, value: str) -> bool:
        self[value] = verdict = self.judge(value)
        return verdict


def outline_test(name: str, value: str) -> Callable[[Outline], bool] | None:
    """None if `value` means nothing to the filter `name`."""
    if name == "agent":
        chosen = _completions(value, agents())
        return lambda row: row.agent in chosen
    span = dates.interval(value, time.time())
    return span and (lambda row: span[0] <= row.updated < span[1])


def row_test(searcher: Searcher, name: str, value: str) -> Test | None:
    """Likewise, for the other filters."""
    if name == "is":
        tests = [_condition(searcher, condition) for condition in _completions(value, CONDITIONS)]
        return (lambda row: any(test(row) for test in tests)) if tests else None
    if name == "dir":
        term = Term(places.expand(value).rstrip("/") or "/")
        return in_any_directory(Verdicts(term.matches))
    verdicts = Verdicts(Term(value).matches)
    return lambda row: verdicts[getattr(row, name)]


def asks_for_automated(clause: Word | Filter) -> bool:
    values = clause.wanted if isinstance(clause, Filter) and clause.name == "is" else []
    return any("automated" in _completions(value, CONDITIONS) for value in values)


def _completions(start: str, names: Collection[str]) -> set[str]:
    start = start.lower()
    return {start} if start in names else {name for name in names if name.startswith(start)}


def _condition(searcher: Searcher, condition: str) -> Test:
    annotations = searcher.annotations
    if condition in STATES:
        return lambda row: annotations.mark(row).state == condition
    tests: dict[str, Test] = {
        "pinned": lambda row: annotations.mark(row).pinned,
        "live": lambda row: row.key in searcher.live,
        "kept": lambda row: row.key in annotations.kept,
        "fork": lambda row: row.parent,
        "gone": lambda row: searcher.gone[row.cwd],
        "automated": lambda row: row.automated,
    }
    return tests[condition]


def in_any_directory(verdicts: Verdicts) -> Test:
    return lambda row: verdicts[row.cwd] or any(map(verdicts.__getitem__, row.other_directories))


def under(tops: Iterable[str]) -> Verdicts:
    """Whether a directory is one of `tops` or inside one, with symbolic links resolved."""
    resolved = [os.path.realpath(top) for top in tops]

    def judge(directory: str) -> bool:
        if not resolved or not directory.startswith("/") or "\0" in directory:
            return False
        real = os.path.realpath(directory)
        return any(places.is_within(real, top) for top in resolved)

    return Verdicts(judge)
