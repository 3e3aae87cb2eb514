"""The state of every checkout in which a conversation has been."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from math import log2
from typing import Any

from fzf_ai.index.snapshot import Row
from fzf_ai.recovery import git
from fzf_ai.repository import checkout_of
from fzf_ai.resume.command import find_program
from fzf_ai.views.messages import moment

DAY = 86_400


@dataclass
class Repository:
    path: str
    rows: list[Row]  # the conversations that have been in it, newest first
    status: git.Status

    @property
    def change_times(self) -> list[float]:
        """Oldest first. Deleted files have no time, so the last conversation's stands in if there are no others."""
        return sorted(change.modified for change in self.status.changes if change.modified) or [self.rows[0].updated]

    def urgency(self, now: float) -> float:
        """From 1 to 5: more for many files, and for a recent change."""
        return 1 + min(log2(len(self.status.changes)) / 3, 2) + 2 * freshness(self.change_times[-1], now)

    def record(self) -> dict[str, Any]:
        changes = self.status.changes
        return {
            "path": git.readable(self.path),
            "branch": self.status.branch or None,
            "changed": len(changes),
            "oldest_change": moment(self.change_times[0]),
            "newest_change": moment(self.change_times[-1]),
            "files": [{"status": change.status, "path": change.path} for change in changes],
            "conversation": ":".join(self.rows[0].key),
        }


@dataclass
class Survey:
    dirty: list[Repository]  # most urgent first
    clean: int
    unchecked: list[Repository]

    def counts(self) -> dict[str, Any]:
        unchecked = [{"path": git.readable(entry.path), "error": entry.status.error} for entry in self.unchecked]
        return {"dirty": len(self.dirty), "clean": self.clean, "unchecked": unchecked}


def freshness(time: float, now: float) -> float:
    """1 now, a half after a day, and ever less."""
    return DAY / (DAY + max(now - time, 0))


def survey(rows: list[Row], now: float) -> Survey:
    """`rows` come newest first."""
    checkouts, program = _checkouts(rows), find_program("git")

    def check(path: str) -> Repository:
        status = git.status(os.path.abspath(program), path) if program else git.Status(error="git is not on PATH")
        return Repository(path, checkouts[path], status)

    with ThreadPoolExecutor(2 * (os.cpu_count() or 1)) as pool:  # some of them wait for the disk
        repositories = list(pool.map(check, checkouts))
    dirty = sorted((entry for entry in repositories if entry.status.changes), key=lambda entry: -entry.urgency(now))
    unchecked = [entry for entry in repositories if entry.status.error]
    return Survey(dirty, len(repositories) - len(dirty) - len(unchecked), unchecked)


def _checkouts(rows: list[Row]) -> dict[str, list[Row]]:
    tops: dict[str, str] = {}
    found: dict[str, list[Row]] = {}
    for row in rows:
        for directory in row.directories:
            if directory not in tops:
                is_path = directory.startswith("/") and "\0" not in directory
                tops[directory] = checkout_of(os.path.realpath(directory)) if is_path else ""
        for top in filter(None, dict.fromkeys(map(tops.__getitem__, row.directories))):
            found.setdefault(top, []).append(row)
    return found
