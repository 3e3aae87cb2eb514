"""The conversations that one was forked or handed over from, and those that came of it."""

from dataclasses import dataclass

from fzf_ai.index.snapshot import Row
from fzf_ai.resume import handoff
from fzf_ai.search.searcher import Searcher
from fzf_ai.search.term import Term

Key = tuple[str, str]


@dataclass
class Link:
    key: Key
    row: Row | None  # None if it has left its store
    depth: int
    relation: str | None  # to the link above: "fork", "hand-off" or "same start"


def thread(searcher: Searcher, row: Row) -> list[Link]:
    """The whole family, each parent before its children and the older child first."""
    rows = {other.key: other for other in sorted(searcher.snapshot.rows(), key=lambda other: other.updated)}
    parents = _parents(searcher, list(rows.values()))
    root, climbed = row.key, {row.key}
    while root in parents and parents[root][0] not in climbed:
        root = parents[root][0]
        climbed.add(root)
    children: dict[Key, list[Key]] = {}
    for key in rows:
        if key in parents and key != root:
            children.setdefault(parents[key][0], []).append(key)
    links, waiting = [], [(root, 0)]
    while waiting:
        key, depth = waiting.pop()
        links.append(Link(key, rows.get(key), depth, parents[key][1] if depth else None))
        waiting += [(child, depth + 1) for child in reversed(children.get(key, ()))]
    return links


def _parents(searcher: Searcher, rows: list[Row]) -> dict[Key, tuple[Key, str]]:
    """`rows` come oldest first."""
    snapshot = searcher.snapshot
    parents = {row.key: ((row.agent, row.parent), "fork") for row in rows if row.parent}
    # Some forks name no parent, but they copy its first prompt with its time.
    starts: dict[tuple[str, str, float], list[Row]] = {}
    for row in rows:
        if not row.parent:
            starts.setdefault((row.agent, row.cwd, row.created), []).append(row)
    for namesakes in (group for group in starts.values() if len(group) > 1):
        first_with: dict[str, Row] = {}
        for row in namesakes:
            if (first := first_with.setdefault(snapshot.details(row).tally.opening, row)) is not row:
                parents[row.key] = first.key, "same start"
    for row in snapshot.rows(searcher.weigh(Term(handoff.OPENING), "me")):
        if origin := handoff.origin_of(snapshot.details(row).tally.opening):
            parents.setdefault(row.key, (origin, "hand-off"))
    return parents
