"""The conversation from inside which we were started. It is never guessed."""

import json
import os
import select
import time
from dataclasses import dataclass

from fzf_ai import live, processes
from fzf_ai.agents.registry import agents
from fzf_ai.errors import UserError
from fzf_ai.index.snapshot import Snapshot
from fzf_ai.text import clean_line

Key = tuple[str, str]

_PATIENCE = 0.5  # seconds; agents leave their commands' stdin open
_INPUT_LIMIT = 16 << 20


@dataclass(frozen=True)
class Hook:
    """What an agent tells a hook on its stdin."""

    id: str
    transcript: str

    def conversation(self, snapshot: Snapshot) -> Key:
        rows = [row for row in snapshot.with_id(self.id) if row.id == self.id] if self.id else []
        if len(rows) != 1 and self.transcript:
            name, real = os.path.basename(self.transcript), os.path.realpath(self.transcript)
            candidates = [row for row in rows or snapshot.rows() if row.source.endswith(f"/{name}")]
            rows = [row for row in candidates if os.path.realpath(row.source) == real]
        if len(rows) != 1:
            raise UserError(f"the hook's conversation, {self.id or self.transcript}, is not listed")
        return rows[0].key


def read_hook() -> Hook | None:
    data, deadline = b"", time.monotonic() + 10 * _PATIENCE
    try:
        while not os.isatty(0) and select.select([0], [], [], _PATIENCE)[0] and (chunk := os.read(0, 1 << 20)):
            data += chunk
            if data.rstrip().endswith(b"}") and (hook := _parse(data)):
                return hook
            if len(data) > _INPUT_LIMIT or time.monotonic() > deadline:
                break
    except OSError:  # there is no stdin
        pass
    return None


def _parse(data: bytes) -> Hook | None:
    try:
        fields = json.loads(data.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return None
    id, path = (
        value if isinstance(value := fields.get(name), str) else "" for name in ("session_id", "transcript_path")
    )
    return Hook(id, os.path.expanduser(path.replace("\0", ""))) if id or path else None


def conversation(snapshot: Snapshot) -> Key:
    """One agent may run inside another and inherit its variables, so the nearest agent process decides."""
    named = {
        name: id
        for name, agent in agents().items()
        if (id := clean_line(os.environ.get(agent.id_variable, "")).strip())
    }
    running, programs = live.running_conversations(), live.programs_of(agents())
    for pid in processes.ancestors(os.getpid()):
        own = [key for key, owner in running.items() if owner == pid]
        agent = own[0][0] if own else live.agent_of(pid, programs)[0]
        if agent in named:
            return agent, named[agent]
        if len(rows := snapshot.with_keys(own)) == 1:
            return rows[0].key
        if agent:
            raise UserError(f"cannot tell which {agent} conversation this is; give its ID")
    if len(named) != 1:
        where = f"inside {' and '.join(named)} at once" if named else "not inside an agent"
        raise UserError(f"{where}, so give the conversation's ID")
    return named.popitem()
