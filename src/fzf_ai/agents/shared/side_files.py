"""What an agent's settings, indexes and lock files say about its store."""

from __future__ import annotations

import os

from fzf_ai import places
from fzf_ai.agents.files import read_settings
from fzf_ai.agents.reader import Running, Source
from fzf_ai.agents.reading import Reading

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any

    from fzf_ai.agents.scan import Scan


def each_line(path: str, handle: Callable[[Any], object]) -> None:
    """`Reading.json_lines` for a file that is no conversation, and whose faulty lines are not worth reporting."""
    Reading("", "", Source(path, "", 0)).json_lines(handle)


def setting(scan: Scan, name: str, *keys: str, load: Callable[[str], Any] = read_settings) -> str:
    """The text that `keys` lead to in a settings file of the store; empty if there is none."""

    def look_up() -> str:
        value = load(scan.path(name))
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value if isinstance(value, str) else ""

    return scan.remember(scan.path(name), look_up, "")


def with_configured(default: str, configured: str) -> list[str]:
    """The default folder, which keeps what was written before, and the one that a setting moves the store to.

    A relative setting names a folder in each project, and nothing lists the projects.
    """
    moved = places.expand(configured)
    return list(dict.fromkeys([default, os.path.normpath(moved)])) if os.path.isabs(moved) else [default]


def json_locks(scan: Scan, folder: str, id_key: str, pid_key: str) -> Iterator[Running]:
    """Nothing else in the files is kept: they may hold access tokens."""
    for file in scan.files(folder, ".json"):
        lock = read_settings(file.path)
        if isinstance(id := lock.get(id_key), str) and isinstance(pid := lock.get(pid_key), int):
            yield Running(id, pid, file.modified)


def lock_holders(lock_files: Iterable[tuple[str, str]]) -> Iterator[Running]:
    """The locked ones among these pairs of conversation id and path.

    Trying a lock could turn the agent away, so the kernel is asked. Only Linux tells.
    """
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
