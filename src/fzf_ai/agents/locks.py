"""Finds who holds a file lock without taking it, which could turn the agent away. Only Linux tells."""

from __future__ import annotations

import os

from fzf_ai.agents.reader import Running

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator


def holders(lock_files: Iterable[tuple[str, str]]) -> Iterator[Running]:
    """The locked ones among these pairs of conversation id and path."""
    try:
        with open("/proc/locks") as table:
            rows = [line.split() for line in table if "->" not in line]  # an arrow marks a process that waits
    except OSError:
        return
    # The device is not compared: btrfs and overlayfs give `stat` another one.
    pids = {row[5].rpartition(":")[2]: int(row[4]) for row in rows}
    for id, path in lock_files:
        try:
            pid = pids.get(str(os.stat(path).st_ino), 0)
        except OSError:
            continue
        if pid > 0:
            yield Running(id, pid)
