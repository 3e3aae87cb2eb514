"""Where Codex's rollout files are, and what their names say."""

import os

from fzf_ai.agents.reader import Source
from fzf_ai.agents.scan import Scan

_SUFFIXES = (".jsonl", ".jsonl.zst", ".json")
_ID_START = len("rollout-2027-01-02T09-15-11-")
_UUID_LENGTH = 36
_paths_by_rollout: dict[tuple[str, str], str] = {}


def rollouts(scan: Scan) -> list[Source]:
    sessions = scan.path("sessions")
    days = [day for year in scan.folders(sessions) for month in scan.folders(year) for day in scan.folders(month)]
    folders = [scan.path("archived_sessions"), sessions, *days]
    return [source for folder in folders for source in scan.files(folder, _SUFFIXES, "rollout-")]


def ids_of(path: str) -> tuple[str, str]:
    """The thread's id and the rollout's own, which differ after a rewind."""
    name = path[path.rfind("/") + 1 : path.rfind(".json")]
    ids = name[_ID_START:] if name[18:19] == "T" else name[-_UUID_LENGTH:]
    if len(ids) == _UUID_LENGTH:
        return ids, ids
    thread, _, rollout = ids.partition("_")
    return (thread, rollout) if len(thread) == _UUID_LENGTH and rollout else (ids or name, ids)


def age_order(source: Source) -> tuple[bool, str, bool]:
    """By id, which is ordered by time: the time in the name is local, and can go backwards."""
    thread, rollout = ids_of(source.path)
    return rollout != thread, rollout, not source.path.endswith(".zst")


def find_rollout(root: str, rollout: str) -> str | None:
    if not os.path.exists(_paths_by_rollout.get((root, rollout), "")):
        _paths_by_rollout.pop((root, rollout), None)
        _paths_by_rollout.update({(root, ids_of(source.path)[1]): source.path for source in rollouts(Scan(root))})
    return _paths_by_rollout.get((root, rollout))
