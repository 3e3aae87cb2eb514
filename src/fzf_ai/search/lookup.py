"""Which conversations hold a term: the word tables narrow it down, and the text settles what they cannot."""

from __future__ import annotations

from bisect import bisect_left
from itertools import repeat
from math import inf

from fzf_ai.index.segment import FILES, PLACE, PROMPTS, TEXT, TITLE, WITH_WORDS
from fzf_ai.search.term import Term
from fzf_ai.words import fold

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from fzf_ai.index.segment import Segment
    from fzf_ai.index.snapshot import Snapshot

EVERYWHERE = (TITLE, PROMPTS, PLACE, FILES, TEXT)
# For a match inside a word, at its start, and of the whole word. Other fields only filter.
WEIGHTS = {
    TITLE: (3.6, 7.6, 9.0),
    PROMPTS: (2.0, 5.2, 6.4),
    PLACE: (1.2, 3.0, 4.4),
    FILES: (1.2, 3.0, 4.4),
    TEXT: (1.0, 2.8, 4.0),
}
SHORTEST_TYPO = 4
_SHORT = (TITLE, PLACE, FILES)  # quicker to search end to end than cell by cell


def weigh(snapshot: Snapshot, term: Term, fields: Sequence[int]) -> dict[int, float]:
    """The weight of each conversation's best match."""
    # Each level's patterns, where they differ from the next one's. Several words, or one letter, count as whole.
    steps = {tuple(term.patterns(level > 0, level > 1)): level for level in range(3)}
    levels = sorted((level, patterns) for patterns, level in steps.items())
    if len(levels[0][1]) > 1 or len(term.text) == 1 or fields[0] not in WITH_WORDS:
        levels = [(2, ())]
    certain: dict[float, list[int]] = {}  # conversations
    doubtful: dict[float, list[tuple[int, Sequence[int]]]] = {}  # segments and cells
    for number, owners in snapshot.owners().items():
        segment = snapshot.segments[number]
        cells, is_certain = _candidates(segment, term, fields)
        for (level, _), (_, stricter) in zip(levels, [*levels[1:], (0, ())], strict=True):
            better = cells & _cells(segment, stricter) if cells and stricter else set()
            for field, chosen in _by_field(segment, cells - better, fields):
                weight = WEIGHTS.get(field, WEIGHTS[TEXT])[level]
                if is_certain:
                    certain.setdefault(weight, []).extend(map(owners.__getitem__, chosen))
                else:
                    doubtful.setdefault(weight, []).append((number, chosen))
            cells = better
    best: dict[int, float] = {}
    for weight in sorted(certain):
        best.update(zip(certain[weight], repeat(weight)))
    best[0] = inf  # the owner of the cells that are no longer in use
    # Best first: a conversation's text is read only while that can raise its weight.
    for weight in sorted(doubtful, reverse=True):
        for number, chosen in doubtful[weight]:
            owners, read, occurs = snapshot.owners()[number], snapshot.segments[number].cell, term.occurs
            for cell in chosen:
                if best.get(owners[cell], 0.0) < weight and occurs(read(cell)):
                    best[owners[cell]] = weight
    del best[0]
    return best


def _candidates(segment: Segment, term: Term, fields: Sequence[int]) -> tuple[set[int], bool]:
    """The cells that may hold `term`, some perhaps of other fields, and whether they all do."""
    patterns = term.patterns() if fields[0] in WITH_WORDS else []
    if patterns and term.is_one_word and not term.cased and not _is_in_most_words(segment, patterns[0]):
        return _cells(segment, patterns), True
    # The text is checked anyway, and the commonest patterns cost more than they rule out.
    if telling := [pattern for pattern in patterns if len(pattern) > 2]:
        return _cells(segment, telling), False
    anywhere = Term(term.text)
    possible = [field for field in fields if field not in _SHORT or anywhere.occurs(segment.whole(field))]
    return set().union(*map(segment.cells, possible)), False


def _is_in_most_words(segment: Segment, pattern: bytes) -> bool:
    """Then it is quicker to find it near the start of each text than to gather all those words."""
    return len(pattern) < 3 and pattern[0] != 10 and segment.table.count(pattern) > 4 * segment.slot_count


def _cells(segment: Segment, patterns: Sequence[bytes]) -> set[int]:
    cells = segment.table.cells(patterns[0])
    for pattern in patterns[1:]:
        if cells:
            cells &= segment.table.cells(pattern)
    return cells


def _by_field(segment: Segment, cells: set[int], fields: Sequence[int]) -> Iterator[tuple[int, Sequence[int]]]:
    ordered = sorted(cells)
    for field in fields if cells else ():
        span = segment.cells(field)
        yield field, ordered[bisect_left(ordered, span.start) : bisect_left(ordered, span.stop)]


def near_words(snapshot: Snapshot, word: str) -> list[str]:
    """The indexed words that are one typo away from `word`."""
    word = fold(word)
    if len(word) < SHORTEST_TYPO or not word.isalnum():
        return []
    # One typo spoils the first half, or the second, or swaps the letters where they meet.
    half = len(word) // 2
    swapped = word[: half - 1] + word[half] + word[half - 1] + word[half + 1 :]
    patterns = [f"\n{word[:half]}".encode(), f"{word[half:]}\n".encode(), f"\n{swapped}\n".encode()]
    candidates: set[bytes] = set()
    for segment in snapshot.segments.values():
        candidates.update(*map(segment.table.words, patterns))
    return sorted(other for other in map(bytes.decode, candidates) if one_typo_apart(word, other))


def one_typo_apart(first: str, second: str) -> bool:
    """A letter added, dropped, changed or swapped with its neighbour."""
    if len(first) < len(second):
        first, second = second, first
    if len(first) - len(second) > 1 or first == second:
        return False
    at = next((at for at, pair in enumerate(zip(first, second, strict=False)) if pair[0] != pair[1]), len(second))
    if len(first) > len(second):
        return first[at + 1 :] == second[at:]
    swapped = first[at : at + 2] == second[at : at + 2][::-1] and first[at + 2 :] == second[at + 2 :]
    return swapped or first[at + 1 :] == second[at + 1 :]
