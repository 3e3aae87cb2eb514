"""The piece of a conversation that shows why it matched."""

from __future__ import annotations

from itertools import islice

from fzf_ai.index.segment import COMMANDS, FILES, REPLY_MARK, TEXT, USER_MARK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from fzf_ai.index.snapshot import Row, Snapshot
    from fzf_ai.search.term import Term

_LABELS = {FILES: "edited ", COMMANDS: "ran "}
_HITS_COMPARED = 6


def passages(snapshot: Snapshot, row: Row, sought: list[tuple[Term, int]], room: int) -> Iterator[str]:
    """One line for each term that occurs, with the term well within the first `room` characters."""
    for term, field in sought:
        for data in snapshot.read(row.number, field):
            normal = term.normalise(data)
            # The opening prompt is often the title too, and a word's start reads better than its middle.
            opening = len(row.title) if field == TEXT and data[1:9] == row.title[:8].encode()[:8] else 0
            flaws = {}
            for at in islice(term.positions(normal), _HITS_COMPARED):
                flaws[at] = 2 * normal[at - 1 : at].isalnum() + (at < opening)
                if not flaws[at]:
                    break
            if flaws:
                yield _LABELS.get(field, "") + _excerpt(data, min(flaws, key=flaws.__getitem__), room)
                break


def _excerpt(data: memoryview, at: int, room: int) -> str:
    after = bytes(data[at : at + 3 * room]).replace(REPLY_MARK, USER_MARK).partition(USER_MARK)[0]
    lead = max(room // 3, room - len(after) - 1)
    _, mark, before = bytes(data[max(at - lead, 0) : at]).replace(REPLY_MARK, USER_MARK).rpartition(USER_MARK)
    cut = not mark and at > lead
    if cut and b" " in before:
        before = before.partition(b" ")[2]
    return "…" * cut + " ".join((before + after).decode(errors="ignore").split())
