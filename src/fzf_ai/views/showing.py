"""The ways to show one conversation, each as data and as Markdown."""

from dataclasses import dataclass
from typing import Any

from fzf_ai.index.replay import replay
from fzf_ai.index.snapshot import Row
from fzf_ai.render import reports
from fzf_ai.render.listing import record
from fzf_ai.render.markdown import heading
from fzf_ai.search.searcher import Searcher
from fzf_ai.views.messages import around, messages
from fzf_ai.views.thread import Link, thread
from fzf_ai.views.timeline import timeline
from fzf_ai.views.xray import xray

_CONTEXT = 1


@dataclass
class Shown:
    data: dict[str, Any]
    markdown: str


class Showing:
    def __init__(self, searcher: Searcher, row: Row) -> None:
        self.searcher = searcher
        self.row = row
        self.details = searcher.snapshot.details(row)

    def conversation(self, query: str = "", context: int | None = None, with_tools: bool = False) -> Shown:
        chosen = everything = messages(replay(self.details).events, with_tools)
        notes: list[str] = []
        if query.strip():
            results = self.searcher.terms(query)
            chosen = around(everything, results.terms, _CONTEXT if context is None else context)
            notes = results.notes
        return self._shown("transcript", chosen, reports.conversation(chosen, len(everything), notes))

    def timeline(self) -> Shown:
        steps = timeline(self.row, replay(self.details).events)
        return self._shown("timeline", steps, reports.timeline(steps))

    def xray(self) -> Shown:
        numbers = xray(self.row, replay(self.details))
        return self._shown("xray", numbers, reports.xray(numbers))

    def thread(self) -> Shown:
        links = thread(self.searcher, self.row)
        text = reports.thread(links, self.row, self.searcher.annotations)
        return self._shown("thread", list(map(self._link_record, links)), text)

    def _link_record(self, link: Link) -> dict[str, Any]:
        known = record(self.searcher, link.row) if link.row else dict(zip(("agent", "id"), link.key, strict=True))
        return known | {"depth": link.depth, "relation": link.relation, "missing": not link.row}

    def _shown(self, name: str, value: object, body: str) -> Shown:
        return Shown(record(self.searcher, self.row) | {name: value}, heading(self.searcher, self.row) + body)
