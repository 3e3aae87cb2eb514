"""Answers queries over one snapshot of the index."""

from __future__ import annotations

from itertools import chain

from fzf_ai import places, repository
from fzf_ai.index.segment import PROMPTS, TITLE
from fzf_ai.search import filters, lookup, ranking
from fzf_ai.search.evaluation import FIELDS, Evaluation
from fzf_ai.search.query import parse
from fzf_ai.search.term import Term
from fzf_ai.search.view import Results, View
from fzf_ai.userdata.annotations import Annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from fzf_ai.index.snapshot import Outline, Row, Snapshot
    from fzf_ai.search.evaluation import Weights

_REMEMBERED_TERMS = 64
_FEW_MATCHES = 2500  # their rows load as quickly as the outlines of all


class Searcher:
    def __init__(self, snapshot: Snapshot, annotations: Annotations | None = None) -> None:
        self.snapshot = snapshot
        self.annotations = annotations or Annotations()
        self.gone = filters.Verdicts(lambda directory: bool(directory) and not places.is_there(directory))
        self._live: dict[tuple[str, str], int] | None = None
        self._weights: dict[object, Weights] = {}
        self._places: dict[str, filters.Verdicts] = {}

    @property
    def live(self) -> dict[tuple[str, str], int]:
        if self._live is None:
            from fzf_ai.live import running_conversations

            self._live = running_conversations()
        return self._live

    @live.setter
    def live(self, running: dict[tuple[str, str], int]) -> None:
        self._live = running

    def search(self, query: str, view: View, limit: int | None = None) -> Results:
        """With a `limit`, the counts of hidden rows are not to be relied on."""
        results, evaluation = Results([]), Evaluation(self, view.scope)
        groups = parse(query)
        numbers = evaluation.run(groups, results)
        automated = view.automated or any(map(filters.asks_for_automated, chain.from_iterable(groups)))
        scored = evaluation.scored if view.sort == "relevance" else []
        if limit is not None and (numbers is None or len(numbers) > _FEW_MATCHES):
            numbers = self._contenders(numbers, scored, view, automated, limit)
        rows = self.snapshot.rows(numbers)
        if view.only is not None:
            by_key = {row.key: row for row in rows}
            rows = [by_key[key] for key in view.only if key in by_key]
        rows = self._narrow(rows, view, automated, results)
        if scored:
            scores, terms = self._scores(scored, rows), evaluation.closeness_terms()
            rows = ranking.by_relevance(self.snapshot, rows, scores, self.place("checkout"), terms, evaluation.phrase)
        else:
            rows = ranking.in_order(rows, view.sort)
        if view.pins_first and not evaluation.scored and self.annotations.marks:
            rows.sort(key=lambda row: not self.annotations.mark(row).pinned)
        results.rows = rows if limit is None else rows[:limit]
        return results

    def _contenders(
        self, numbers: set[int] | None, scored: list[Weights], view: View, automated: bool, limit: int
    ) -> set[int] | None:
        """Those of `numbers` that may be among the first `limit`, so that the other rows need not be loaded."""
        if not view.is_plain or view.pins_first:
            return numbers
        rows = [
            row
            for row in self.snapshot.outlines()
            if (numbers is None or row.number in numbers) and (automated or not row.automated)
            if not view.agents or row.agent in view.agents
        ]
        if scored:
            rows = ranking.contenders(rows, self._scores(scored, rows), self.place("checkout"), limit)
        return {row.number for row in (rows if scored else rows[:limit])}

    def _scores(self, scored: list[Weights], rows: Sequence[Outline]) -> Weights:
        total = sum(segment.slot_count for segment in self.snapshot.segments.values())
        return ranking.combine(scored, [row.number for row in rows], total)

    def newest(self, view: View, count: int) -> Results | None:
        """The start of what an empty query gives, if that can be had without loading every row."""
        if not view.is_plain or view.agents or view.automated:
            return None
        keys = [key for key, mark in self.annotations.marks.items() if mark.pinned and view.pins_first]
        pinned = [row for row in self.snapshot.with_keys(keys) if not row.automated]
        pinned.sort(key=lambda row: (row.updated, row.id), reverse=True)
        results = Results([*pinned, *(row for row in self.snapshot.newest(count) if row.key not in keys)])
        results.is_partial = True
        return results

    def terms(self, query: str) -> Results:
        """What to highlight for `query`, without its matches."""
        results = Results([])
        Evaluation(self, "all").run(parse(query), results)
        return results

    def _narrow(self, rows: list[Row], view: View, automated: bool, results: Results) -> list[Row]:
        """Apply the view, counting what each part of it hides."""
        if view.directory.startswith("/"):
            rows = list(filter(filters.in_any_directory(filters.under([view.directory])), rows))
        elif view.directory:
            rows = list(filter(filters.row_test(self, "dir", view.directory), rows))
        wanted = rows if automated else [row for row in rows if not row.automated]
        hidden = [] if len(wanted) == len(rows) else [row for row in rows if row.automated]
        if view.agents:
            results.other_agents = len(wanted)
            wanted, hidden = ([row for row in group if row.agent in view.agents] for group in (wanted, hidden))
            results.other_agents -= len(wanted)
        if view.place != "everywhere":
            results.outside_place, is_here = len(wanted), filters.in_any_directory(self.place(view.place))
            wanted, hidden = list(filter(is_here, wanted)), list(filter(is_here, hidden))
            results.outside_place -= len(wanted)
        results.hidden_automated = len(hidden)
        return wanted

    def place(self, name: str) -> filters.Verdicts:
        """Whether a directory is in the current "repository" or "directory", or a "checkout" of a real repository."""
        if name not in self._places:
            here = places.current_directory()
            checkouts = [] if name == "directory" else repository.worktrees(here)
            self._places[name] = filters.under(checkouts if checkouts or name == "checkout" else [here])
        return self._places[name]

    def weigh(self, term: Term, scope: str) -> Weights:
        """Remembered, because each key in the picker changes one term at most."""
        key = term.key, scope
        if key not in self._weights:
            if len(self._weights) >= _REMEMBERED_TERMS:
                del self._weights[next(iter(self._weights))]
            self._weights[key] = weights = lookup.weigh(self.snapshot, term, FIELDS[scope])
            if scope in ("all", "title"):
                self._weigh_annotations(term, scope, weights)
        return self._weights[key]

    def _weigh_annotations(self, term: Term, scope: str, weights: Weights) -> None:
        notes = self.annotations
        texts = {key: f"{mark.name}\1{mark.state}\1{mark.note}" for key, mark in notes.marks.items()}
        keys = {key for key, text in texts.items() if term.matches(text)}
        keys |= {key for key, (*_, text) in notes.summaries.items() if term.matches(text)}
        for row in self.snapshot.with_keys(keys):
            if term.matches(notes.mark(row).name):
                weights[row.number] = lookup.WEIGHTS[TITLE][2]
            elif scope == "all" and term.matches(f"{texts.get(row.key, '')}\1{notes.summary(row)}"):
                weights[row.number] = max(weights.get(row.number, 0), lookup.WEIGHTS[PROMPTS][2])
