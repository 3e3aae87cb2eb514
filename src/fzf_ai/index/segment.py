"""Segments: immutable files of conversation text, each with its own table of words.

A segment has numbered slots. A slot holds one part of one conversation, as one cell of text for each field; the cells
are numbered field by field. Workers write segments side by side, and searches map them into memory. The catalog says
which slots are still in use.
"""

from __future__ import annotations

import mmap
import os
from bisect import bisect_right

from stringzilla import Str, find, rfind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# The fields. In TEXT and PROMPTS a mark opens each message. In TOOLS, one line a call, an empty line stands for one.
TEXT, PROMPTS, FILES, TITLE, PLACE, TOOLS, COMMANDS, LAST_REPLY = FIELDS = range(8)
USER_MARK, REPLY_MARK = b"\x01", b"\x02"
WITH_WORDS = (TEXT, PROMPTS, FILES, TITLE, PLACE)  # of TEXT, the table has the replies' words only
LATEST_ONLY = (TITLE, PLACE, LAST_REPLY)  # a conversation's last part overrides the earlier ones

SECTIONS = 6  # the text, where its cells start, and the four of the word table
SUFFIX = ".segment"


class DamagedIndexError(Exception):
    """The cache is not as it was written."""


class CacheWriteError(Exception):
    """Kept apart from OSError, so that a full disk is not blamed on the file being read."""


def segment_path(directory: str, number: int) -> str:
    return f"{directory}/{number:x}{SUFFIX}"


def segment_stamp(info: os.stat_result) -> str:
    return f"{info.st_size}:{info.st_mtime_ns}"


class WordTable:
    """Words, each between two newlines, and the cells in which each occurs, as 16-bit numbers in no order.

    The words are sorted by their first eight bytes. One that is longer may come more than once.
    """

    __slots__ = ("_list_starts", "_lists", "_word_starts", "_words")

    def __init__(self, words: memoryview, word_starts: memoryview, list_starts: memoryview, lists: memoryview) -> None:
        self._words = Str(words)
        self._word_starts = word_starts.cast("I")
        self._list_starts = list_starts.cast("I")
        self._lists = lists

    def cells(self, pattern: bytes) -> set[int]:
        """The cells of every word that holds `pattern`, in which a newline stands for a word's start or end."""
        starts, lists = self._list_starts, self._lists
        if _is_sorted_by(pattern):
            run = self._starting_with(pattern)
            return set(lists[starts[run.start] : starts[run.stop]].cast("H"))
        packed = b"".join([lists[starts[word] : starts[word + 1]] for word in self._holding(pattern)])
        return set(memoryview(packed).cast("H"))

    def count(self, pattern: bytes) -> int:
        return int(self._words.count(pattern))

    def words(self, pattern: bytes) -> list[bytes]:
        starts = self._word_starts
        if _is_sorted_by(pattern):
            run = self._starting_with(pattern)
            return bytes(self._words[starts[run.start] : starts[run.stop]]).split()
        return [bytes(self._words[starts[word] + 1 : starts[word + 1]]) for word in self._holding(pattern)]

    def _starting_with(self, pattern: bytes) -> range:
        first = self._words.find(pattern)
        if first < 0:
            return range(0)
        last = first if pattern[-1] == 10 else self._words.rfind(pattern)
        return range(bisect_right(self._word_starts, first) - 1, bisect_right(self._word_starts, last))

    def _holding(self, pattern: bytes) -> Iterator[int]:
        search, starts, following = self._words.find, self._word_starts, 0
        while (at := search(pattern, starts[following])) >= 0:
            following = bisect_right(starts, at, following)
            yield following - 1


def _is_sorted_by(pattern: bytes) -> bool:
    """Whether the words that hold it are side by side."""
    return pattern[0] == 10 and len(pattern) <= 9


class Segment:
    __slots__ = ("_starts", "_text", "slot_count", "table")

    def __init__(self, path: str, stamp: str) -> None:
        with open(path, "rb", 0) as file:
            if segment_stamp(os.fstat(file.fileno())) != stamp:
                raise DamagedIndexError(path)
            data = memoryview(mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ))
        bounds = data[-8 * (SECTIONS + 1) :].cast("Q")
        self._text, starts, *table = (data[bounds[section] : bounds[section + 1]] for section in range(SECTIONS))
        self._starts = starts.cast("I")
        self.table = WordTable(*table)
        self.slot_count = len(self._starts) // len(FIELDS)

    def cells(self, field: int) -> range:
        return range(field * self.slot_count, (field + 1) * self.slot_count)

    def whole(self, field: int) -> memoryview:
        """Its cells, end to end."""
        cells = self.cells(field)
        return self._text[self._starts[cells.start] : self._starts[cells.stop]]

    def cell(self, number: int) -> memoryview:
        text = self._text[self._starts[number] : self._starts[number + 1]]
        return text if text or number < LAST_REPLY * self.slot_count else self._last_reply(number % self.slot_count)

    def _last_reply(self, slot: int) -> memoryview:
        """Stored apart only if it is not in the slot's own text."""
        text = self.cell(TEXT * self.slot_count + slot)
        start = rfind(text, REPLY_MARK)
        end = find(text, USER_MARK, max(start, 0))
        return text[start : end if end > 0 else len(text)] if start >= 0 else text[:0]

    def read(self, field: int, slot: int) -> memoryview:
        return self.cell(field * self.slot_count + slot)
