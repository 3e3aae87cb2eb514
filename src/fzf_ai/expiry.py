"""Conversations that their agent is about to delete."""

from __future__ import annotations

import os
import time

from fzf_ai.agents.registry import agents
from fzf_ai.agents.scan import Scan
from fzf_ai.text import plural

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from fzf_ai.index.snapshot import Snapshot

NOTICE_DAYS = 7
_DAY = 86_400
_OLDER = """
    SELECT {} FROM conversations JOIN sources USING (number)
    WHERE store = ? AND modified < ? AND NOT automated AND NOT shadowed"""


def warnings(snapshot: Snapshot, kept_keys: Collection[tuple[str, str]]) -> list[str]:
    """Those past their time count too: the agent deletes them when it next starts."""
    counts: dict[tuple[str, str], int] = {}
    for store, agent, root in snapshot.select("SELECT number, agent, root FROM stores ORDER BY number"):
        if agent in agents() and (retention := agents()[agent].reader.retention_days(Scan(os.fsdecode(root)))):
            days, setting = retention
            cutoff = time.time() - (days - NOTICE_DAYS) * _DAY
            if kept_keys:
                count = sum(key not in kept_keys for key in snapshot.select(_OLDER.format("agent, id"), store, cutoff))
            else:
                count = sum(count for (count,) in snapshot.select(_OLDER.format("count(*)"), store, cutoff))
            counts[agent, setting] = counts.get((agent, setting), 0) + count
    return [
        f"{plural(count, f'{agent} conversation')} expire{'s' * (count == 1)} within {NOTICE_DAYS} days ({setting})"
        for (agent, setting), count in counts.items()
        if count
    ]
