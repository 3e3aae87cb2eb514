"""Builds segments."""

import os
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, filterfalse

from fzf_ai import places
from fzf_ai.index import segment
from fzf_ai.words import rough_words, unicode_words

SEGMENT_BYTES = 10 << 20  # bounds a worker's memory
_MOST_SLOTS = 1 << 16

Address = tuple[int, int]  # segment and slot


class SegmentWriter:
    def __init__(self, directory: str) -> None:
        self.directory = directory
        self.written: list[tuple[int, str, int, int]] = []  # number, stamp, slots and bytes
        self._begin()

    def _begin(self) -> None:
        self._number = int.from_bytes(os.urandom(6))
        self._parts: list[Sequence[bytes]] = []
        self._size = 0

    def add(self, fields: Sequence[bytes]) -> Address:
        if self._size >= SEGMENT_BYTES or len(self._parts) == _MOST_SLOTS:
            self.flush()
        self._parts.append(fields)
        self._size += sum(map(len, fields))
        return self._number, len(self._parts) - 1

    def flush(self) -> None:
        if not self._parts:
            return
        path = segment.segment_path(self.directory, self._number)
        try:
            with open(path, "wb", 1 << 20, opener=places.open_private) as file:
                bounds = array("Q", [0])
                for pieces in self._sections():
                    file.writelines(pieces)
                    bounds.append(file.tell())
                file.write(bounds)
            info = os.stat(path)
        except OSError as error:
            raise segment.CacheWriteError(error.strerror) from error
        self.written.append((self._number, segment.segment_stamp(info), len(self._parts), info.st_size))
        self._begin()

    def _sections(self) -> Iterator[Iterable[bytes]]:
        columns = list(zip(*self._parts, strict=True))
        for column in columns:
            yield column
            yield [_starts(map(len, column))]
        for field in segment.WITH_WORDS:
            slots = _slots_by_word(map(_replies, columns[field]) if field == segment.TEXT else columns[field])
            words = sorted(slots)
            lists = list(map(slots.__getitem__, words))
            yield [b"\n".join([b"", *words, b""])]
            yield [_starts(map((1).__add__, map(len, words)))]
            yield [_starts(map(len, lists))]
            yield [_packed(lists)]


def _packed(lists: list[list[int]]) -> bytes:
    packed = array("H")
    for slots in lists:
        packed.fromlist(slots)
    return packed.tobytes()


def _starts(lengths: Iterable[int]) -> bytes:
    return array("I", accumulate(lengths, initial=0)).tobytes()


def _replies(text: bytes) -> bytes:
    return b" ".join([turn.partition(segment.REPLY_MARK)[2] for turn in text.split(segment.USER_MARK)])


def _slots_by_word(texts: Iterable[bytes]) -> dict[bytes, list[int]]:
    slots: defaultdict[bytes, list[int]] = defaultdict(list)
    for slot, text in enumerate(texts):
        for word in rough_words(text):
            slots[word].append(slot)
    # Few words are not ASCII, so they are sorted out afterwards and not in the loop above.
    rough: defaultdict[int, list[bytes]] = defaultdict(list)
    for word in list(filterfalse(bytes.isascii, slots)):
        for slot in slots.pop(word):
            rough[slot].append(word)
    for slot, words in rough.items():
        for exact in set(unicode_words(b" ".join(words).decode())):
            slots[exact.encode()].append(slot)
    return slots
