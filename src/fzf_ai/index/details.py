"""All that the index remembers of a source, beyond its row and its text."""

from __future__ import annotations

import marshal

from fzf_ai.agents.reader import Facts, Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Tally:
    """Counts over a conversation's events, carried on when its file grows."""

    def __init__(self) -> None:
        self.messages = 0
        self.prompts = 0
        self.prompt_characters = 0
        self.tokens = [0, 0, 0]  # input, output, read from the cache
        self.tools: dict[str, int] = {}
        self.activity: dict[int, int] = {}  # prompts by the quarter of an hour since the epoch
        self.created = 0.0
        self.updated = 0.0
        self.opening = ""  # the first prompt that could be a title
        self.last_prompt = ""
        self.ended_with = ""  # "user", "assistant" or "tool"
        self.problems: dict[str, int] = {}
        self.ends_torn = False  # in half a line
        self.unknown_types: dict[str, int] = {}


class Details:
    def __init__(self, agent: str, root: str, source: Source, facts: Facts, tally: Tally, bookmark: Any = None) -> None:
        self.agent = agent  # the store's, which differs from the conversation's for a kept copy
        self.root = root
        self.source = source
        self.facts = facts
        self.tally = tally
        self.bookmark = bookmark  # how to carry on reading: offset, checksum, reader state, last reply

    def pack(self) -> bytes:
        fields, counts = self.source.fields(), tuple(vars(self.tally).values())
        return marshal.dumps((self.agent, self.root, fields, vars(self.facts), counts, self.bookmark))

    @staticmethod
    def unpack(data: bytes) -> Details:
        facts, tally = Facts(), Tally()
        agent, root, fields, facts.__dict__, counts, bookmark = marshal.loads(data)
        vars(tally).update(zip(list(vars(tally)), counts, strict=True))
        return Details(agent, root, Source(*fields), facts, tally, bookmark)
