"""One conversation in numbers."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from fzf_ai.agents.transcript import Transcript
from fzf_ai.index.snapshot import Row
from fzf_ai.views.messages import moment
from fzf_ai.views.outline import relative
from fzf_ai.views.statistics import TOKEN_KINDS
from fzf_ai.views.timeline import timeline

PAUSE_SECONDS = 15 * 60  # a longer silence is not counted as active


@dataclass
class Xray:
    started: datetime | None
    ended: datetime | None
    duration_seconds: int
    active_seconds: int
    prompts: int
    replies: int
    tokens: dict[str, int]
    cost_usd: float | None
    model: str | None
    branches: list[str]
    commits: int
    tools: dict[str, int]  # calls, most first
    edits: dict[str, int]  # by file, most first


def xray(row: Row, transcript: Transcript) -> Xray:
    events, facts = transcript.events, transcript.facts
    times = sorted(event.time for event in events if event.time) or [row.created, row.updated]
    kinds = Counter(event.kind for event in events)
    return Xray(
        started=moment(times[0]),
        ended=moment(times[-1]),
        duration_seconds=round(times[-1] - times[0]),
        active_seconds=round(sum(end - start for start, end in pairwise(times) if 0 < end - start <= PAUSE_SECONDS)),
        prompts=kinds["user"],
        replies=kinds["assistant"],
        tokens=dict(zip(TOKEN_KINDS, transcript.tokens, strict=True)),
        cost_usd=facts.cost if facts.cost and isinstance(facts.cost, int | float) else None,
        model=row.model or None,
        branches=list(facts.branches or filter(None, [row.branch])),
        commits=sum(step.kind == "commit" for step in timeline(row, events)),
        tools=dict(Counter(event.tool for event in events if event.tool).most_common()),
        edits=dict(Counter(relative(event.text, row) for event in events if event.kind == "edit").most_common()),
    )
