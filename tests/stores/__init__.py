"""Writes small stores in each agent's own format.

Each agent has a module here, named like its reader, with `write(home, chat)`, which creates the conversation or
replaces it the way the agent would, and `delete(home, chat)`.
"""

import json
import os
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib import import_module
from uuid import UUID

from fzf_ai.agents.registry import agents
from fzf_ai.agents.scan import Scan
from fzf_ai.agents.transcript import Transcript

_RUN = os.getpid()


@dataclass
class Chat:
    number: int
    turns: list[tuple[str, str]] = field(default_factory=lambda: [("Why is the build slow?", "The cache is cold.")])
    cwd: str = "/work/shop"
    title: str = ""  # the user's own name for it, where the store has one
    start: float = 1_790_000_000  # a turn takes a minute
    automated: bool = False  # where the store can say so
    id: str = ""

    def __post_init__(self):
        # Tests that run side by side share the process table, where one's fake agent must not look like another's.
        self.id = self.id or str(UUID(int=(0xA0000000 + self.number) << 96 | _RUN << 24 | self.number, version=4))

    def messages(self):
        """(role, text, epoch seconds) for each message."""
        for turn, (prompt, reply) in enumerate(self.turns):
            yield "user", prompt, self.start + 60 * turn
            yield "assistant", reply, self.start + 60 * turn + 30


def store(agent):
    return import_module(f"stores.{agent.replace('-', '_')}")


def iso(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def write_text(path, text):
    """In place, so that a longer version of the same lines is an append."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def write_json(path, value):
    return write_text(path, json.dumps(value, ensure_ascii=False, indent=1))


def json_line(record):
    return json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n"


def write_lines(path, records):
    return write_text(path, "".join(map(json_line, records)))


def read_all(agent):
    """Every source of `agent` under $HOME, read: the reader alone, with no index."""
    entry, transcripts = agents()[agent], []
    for root in entry.default_roots():
        for source in entry.reader.discover(Scan(root)):
            transcripts.append(Transcript(agent, root, source))
            entry.reader.read(transcripts[-1])
    return transcripts


def said(transcript):
    return [(event.kind, event.text) for event in transcript.events if event.kind in ("user", "assistant")]
