"""What an agent's settings and lock files say about its store."""

from __future__ import annotations

import os

from fzf_ai import places
from fzf_ai.agents.files import read_settings
from fzf_ai.agents.reader import Running

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from fzf_ai.agents.scan import Scan


def with_configured(scan: Scan, default: str, settings: str, read_folder: Callable[[str], str]) -> list[str]:
    """The default folder, which keeps what was written before, and the one that `settings` moves the store to."""
    moved = places.expand(scan.remember(settings, lambda: read_folder(settings), ""))
    return list(dict.fromkeys([default, os.path.normpath(moved)])) if os.path.isabs(moved) else [default]


def json_locks(scan: Scan, folder: str, id_key: str, pid_key: str) -> Iterator[Running]:
    """Nothing else in the files is kept: they may hold access tokens."""
    for file in scan.files(folder, ".json"):
        lock = read_settings(file.path)
        if isinstance(id := lock.get(id_key), str) and isinstance(pid := lock.get(pid_key), int):
            yield Running(id, pid, file.modified)
