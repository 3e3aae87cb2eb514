"""What to pick up after a crash, most urgent first."""

import os
from dataclasses import dataclass, field
from typing import Any

from fzf_ai.index.snapshot import Row
from fzf_ai.live import recorded_as_open
from fzf_ai.recovery.repositories import DAY, Repository, freshness, survey
from fzf_ai.render.listing import record
from fzf_ai.resume.command import Launch, resume_line
from fzf_ai.search.searcher import Searcher
from fzf_ai.text import clean_line
from fzf_ai.userdata import kept
from fzf_ai.views.outline import INTERRUPTIONS, outline

DEFAULT_HOURS = 24
RECENT, STALE, UNCOMMITTED = "recently active", "stale pid file", "uncommitted changes"
_INTERRUPTED_SECONDS = 7 * DAY  # by then, a prompt that is still unanswered has been given up
_RECENCY, _INTERRUPTED, _PINNED = 4.0, 3.0, 1.0
_STATES = {"blocked": 2.0, "handoff": 2.0, "paused": 1.0}


@dataclass
class Item:
    row: Row
    reasons: list[str]
    repositories: list[Repository] = field(default_factory=list)  # dirty, and last worked on in this conversation


class Recovery:
    def __init__(self, searcher: Searcher, hours: float, now: float) -> None:
        self.searcher = searcher
        self.hours = hours
        self.now = now
        rows = searcher.snapshot.rows()
        self.running = sum(row.key in searcher.live for row in rows)
        self.survey = survey(rows, now)
        abandoned = recorded_as_open() - searcher.live.keys()
        items = {row: Item(row, reasons) for row in rows if (reasons := self._reasons(row, abandoned))}
        for repository in self.survey.dirty:
            row = min(repository.rows, key=lambda row: (row not in items, row.automated))
            item = items.setdefault(row, Item(row, []))
            item.reasons += [UNCOMMITTED] * (not item.repositories)
            item.repositories.append(repository)
        self.items = sorted(items.values(), key=self.urgency, reverse=True)

    def _reasons(self, row: Row, abandoned: set[tuple[str, str]]) -> list[str]:
        age, window = self.now - row.updated, self.hours * 3600
        if age > max(window, _INTERRUPTED_SECONDS) and row.key not in abandoned:
            return []
        if row.automated or row.key in self.searcher.live or self.searcher.annotations.mark(row).state == "done":
            return []
        interruption = INTERRUPTIONS.get(self.searcher.snapshot.details(row).tally.ended_with, "")
        return list(filter(None, [interruption, STALE * (row.key in abandoned), RECENT * (age <= window)]))

    def urgency(self, item: Item) -> float:
        mark, fresh = self.searcher.annotations.mark(item.row), freshness(item.row.updated, self.now)
        interrupted = not {RECENT, UNCOMMITTED}.issuperset(item.reasons)
        return (
            _RECENCY * fresh
            + _INTERRUPTED * interrupted * (1 + fresh) / 2
            + max((repository.urgency(self.now) for repository in item.repositories), default=0)
            + _STATES.get(mark.state, 0)
            + _PINNED * mark.pinned
        )

    def stopped(self, item: Item) -> str:
        return outline(self.searcher.snapshot, item.row).stopped

    def command(self, item: Item) -> str:
        """To paste into a shell, so it has no control characters."""
        row = item.row
        if not row.resume:
            words = ["fzf-ai", "show"]
        else:
            details = self.searcher.snapshot.details(row)
            # Otherwise fzf-ai-resume has something to settle first.
            is_ready = os.path.isdir(row.cwd) and row.key not in self.searcher.live and not kept.is_copy(details)
            if is_ready and (line := resume_line(details)).isprintable():
                return line
            words = ["fzf-ai-resume"]
        return clean_line(Launch([*words, ":".join(row.key)], "").shell_line())

    def record(self, item: Item) -> dict[str, Any]:
        return record(self.searcher, item.row) | {
            "urgency": round(self.urgency(item), 2),
            "reasons": item.reasons,
            "stopped": self.stopped(item),
            "command": self.command(item),
            "repositories": [repository.record() for repository in item.repositories],
        }

    def overview(self) -> dict[str, Any]:
        return {"hours": self.hours, "running": self.running, "repositories": self.survey.counts()}
