"""What the index knows to be missing from the list, in lines short enough for the picker's footer."""

from __future__ import annotations

import marshal
import time

from fzf_ai.index.details import Details
from fzf_ai.text import plural
from fzf_ai.userdata import kept

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fzf_ai.index.snapshot import Snapshot

_BEING_WRITTEN = 120  # seconds within which half a line at the end of a file is no loss
_FOREIGN_RECORDS = 4  # of unknown types in one file; a new kind of bookkeeping gives fewer
_LOST = "SELECT store, sum(lost) FROM sources WHERE lost AND (lost > 1 OR modified < ?) GROUP BY +store"
_WITHOUT_PROMPT = """
    SELECT store, count(*), max(modified), number FROM sources WHERE unlisted = 'no prompt' GROUP BY store"""
_LISTED_SINCE = "SELECT 1 FROM sources WHERE store = ? AND unlisted = '' AND modified > ? LIMIT 1"


def warnings(snapshot: Snapshot) -> list[str]:
    lost = dict(snapshot.select(_LOST, time.time() - _BEING_WRITTEN))
    silent = {store: rest for store, *rest in snapshot.select(_WITHOUT_PROMPT)}
    lines = []
    for store, agent, packed in snapshot.select("SELECT number, agent, problems FROM stores ORDER BY number"):
        faults = [
            _silence(snapshot, store, *silent[store]) if store in silent else "",
            _unreadable(agent, marshal.loads(packed)) if packed else "",
            f"skipped {plural(lost[store], 'damaged record')}" if store in lost else "",
        ]
        if any(faults):
            lines.append(f"{agent}: {', '.join(filter(None, faults))}; see fzf-ai doctor")
    return lines


def _silence(snapshot: Snapshot, store: int, count: int, modified: float, newest: int) -> str:
    """An agent that changes its format leaves files in which no prompt is found."""
    if not snapshot.select(_LISTED_SINCE, store, float("-inf")):
        return f"no conversation found in its {plural(count, 'file')}"
    for (data,) in snapshot.select("SELECT data FROM details WHERE number = ?", newest):
        foreign = sum(Details.unpack(data).tally.unknown_types.values()) >= _FOREIGN_RECORDS
        if foreign and not snapshot.select(_LISTED_SINCE, store, modified):
            return "its newest file is in an unknown format"
    return ""


def _unreadable(agent: str, problems: list[tuple[str, str]]) -> str:
    if not problems:
        return ""
    if agent == kept.STORE:
        return plural(len(problems), "problem") + " with your copies"
    return f"cannot read {plural(len(problems), 'path')}"
