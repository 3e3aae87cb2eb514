"""Segments: immutable files of conversation text, each with its own word tables.

A segment has numbered slots. A slot holds one part of one conversation, as one string per field. Workers write
segments side by side; searches map them into memory. The catalog says which slots are still in use.
"""

from __future__ import annotations

import mmap
import os
from bisect import bisect_right

from stringzilla import Str

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# The fields. In TEXT and PROMPTS a mark opens each message. In TOOLS, one line a call, an empty line stands for one.
TEXT, PROMPTS, FILES, TITLE, PLACE, TOOLS, COMMANDS, LAST_REPLY = FIELDS = range(8)
USER_MARK, REPLY_MARK = b"\x01", b"\x02"
WITH_WORDS = (TEXT, PROMPTS, FILES, TITLE, PLACE)  # the table of TEXT has the replies' words only
LATEST_ONLY = (TITLE, PLACE, LAST_REPLY)  # a conversation's last part overrides the earlier ones

SECTIONS = 2 * len(FIELDS) + 4 * len(WITH_WORDS)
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
    """Sorted words, each between two newlines, and the slots in which each occurs."""

    __slots__ = ("_list_starts", "_lists", "_word_starts", "_words")

    def __init__(self, words: memoryview, word_starts: memoryview, list_starts: memoryview, lists: memoryview) -> None:
        self._words = Str(words)
        self._word_starts = word_starts.cast("I")
        self._list_starts = list_starts.cast("I")
        self._lists = lists.cast("H")

    def slots(self, pattern: bytes) -> set[int]:
        """The slots of every word that holds `pattern`, in which a newline stands for a word's start or end."""
        starts, lists = self._list_starts, self._lists
        found: set[int] = set()
        if pattern[0] == 10:
            run = self._starting_with(pattern)
            found.update(lists[starts[run.start] : starts[run.stop]])
        else:
            for word in self._holding(pattern):
                found.update(lists[starts[word] : starts[word + 1]])
        return found

    def words(self, pattern: bytes) -> list[bytes]:
        starts = self._word_starts
        if pattern[0] == 10:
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
        find, starts, following = self._words.find, self._word_starts, 0
        while (at := find(pattern, starts[following])) >= 0:
            following = bisect_right(starts, at, following)
            yield following - 1


class Segment:
    __slots__ = ("_sections", "size", "slot_count")

    def __init__(self, path: str, stamp: str) -> None:
        with open(path, "rb", 0) as file:
            if segment_stamp(os.fstat(file.fileno())) != stamp:
                raise DamagedIndexError(path)
            data = memoryview(mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ))
        bounds = data[-8 * (SECTIONS + 1) :].cast("Q")
        self._sections = [data[bounds[section] : bounds[section + 1]] for section in range(SECTIONS)]
        for field in FIELDS:
            self._sections[2 * field + 1] = self._sections[2 * field + 1].cast("I")
        self.size = len(data)
        self.slot_count = len(self._sections[1]) - 1

    def read(self, field: int, slot: int) -> memoryview:
        starts = self._sections[2 * field + 1]
        return self._sections[2 * field][starts[slot] : starts[slot + 1]]

    def table(self, field: int) -> WordTable:
        first = 2 * len(FIELDS) + 4 * field
        return WordTable(*self._sections[first : first + 4])
