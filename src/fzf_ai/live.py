"""Which conversations are open in an agent right now."""

from __future__ import annotations

import os

from fzf_ai.agents.scan import Scan
from fzf_ai.index import stores


def running_conversations() -> dict[tuple[str, str], int]:
    """The process id for each agent and conversation id."""
    return {
        (agent, entry.id): entry.pid
        for agent, root in stores.present()
        for entry in stores.reader_of(agent).running(Scan(root))
        if _is_alive(entry.pid)
    }


def _is_alive(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except (OSError, OverflowError):
        return False
    return pid > 0
