"""Which conversations hold a term: the word tables narrow it down, and the text settles what they cannot."""

from __future__ import annotations

from fzf_ai.index.segment import FILES, PLACE, PROMPTS, TEXT, TITLE, WITH_WORDS
from fzf_ai.words import fold

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from fzf_ai.index.segment import Segment, WordTable
    from fzf_ai.index.snapshot import Snapshot
    from fzf_ai.search.term import Term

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


def weigh(snapshot: Snapshot, term: Term, fields: Iterable[int]) -> dict[int, float]:
    """The weight of each conversation's best match. TEXT, if wanted, comes after PROMPTS."""
    # Each level's patterns, where they differ from the next one's. Text of several words counts as whole.
    steps = {tuple(term.patterns(level > 0, level > 1)): level for level in range(3)}
    first_level, *stricter = sorted((level, list(patterns)) for patterns, level in steps.items())
    if len(first_level[1]) > 1:
        first_level, stricter = (2, first_level[1]), []
    found: dict[float, set[int]] = {}
    prompted: dict[int, set[int]] = {}
    for field in fields:
        weights = WEIGHTS.get(field, WEIGHTS[TEXT])
        for number, owners in snapshot.owners(field).items():
            segment = snapshot.segments[number]
            # TEXT holds the prompts too, so it says nothing new about a slot whose prompts match.
            slots = _occurrences(segment, field, term, owners, prompted.get(number) if field == TEXT else None)
            if field == PROMPTS:
                prompted[number] = slots
            found.setdefault(weights[first_level[0]], set()).update(map(owners.__getitem__, slots))
            for level, patterns in stricter if field in WITH_WORDS else ():
                if slots:
                    slots = slots & _slots(segment.table(field), patterns)
                    found.setdefault(weights[level], set()).update(map(owners.__getitem__, slots))
    best: dict[int, float] = {}
    for weight in sorted(found):
        best.update(dict.fromkeys(found[weight], weight))
    best.pop(0, None)
    return best


def _occurrences(segment: Segment, field: int, term: Term, owners: list[int], settled: set[int] | None) -> set[int]:
    if field in WITH_WORDS and term.is_one_word and not term.cased:
        return _slots(segment.table(field), term.patterns())
    # The text is checked anyway, and the commonest patterns cost more than they rule out.
    patterns = [pattern for pattern in term.patterns() if len(pattern) > 3 or pattern.count(10) == 2]
    slots = _slots(segment.table(field), patterns) if field in WITH_WORDS and patterns else range(segment.slot_count)
    read, occurs, settled = segment.read, term.occurs, settled or set()
    return {slot for slot in slots if owners[slot] and slot not in settled and occurs(read(field, slot))}


def _slots(table: WordTable, patterns: list[bytes]) -> set[int]:
    slots = table.slots(patterns[0])
    for pattern in patterns[1:]:
        if slots:
            slots &= table.slots(pattern)
    return slots


def near_words(snapshot: Snapshot, word: str, fields: Iterable[int]) -> list[str]:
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
        for table in (segment.table(field) for field in fields if field in WITH_WORDS):
            candidates.update(*map(table.words, patterns))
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
