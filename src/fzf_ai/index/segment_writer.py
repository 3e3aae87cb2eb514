"""Builds segments."""

import os
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from fzf_ai import places
from fzf_ai.index import segment
from fzf_ai.index.inversion import packed_starts, word_table

SEGMENT_BYTES = 14 << 20  # bounds a worker's memory
_MOST_SLOTS = (1 << 16) // len(segment.WITH_WORDS)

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
        cells, count = list(chain.from_iterable(zip(*self._parts, strict=True))), len(self._parts)
        yield cells
        yield [packed_starts(map(len, cells))]
        texts = chain(map(_replies, cells[:count]), cells[count : len(segment.WITH_WORDS) * count])
        yield from zip(word_table(texts, self._size))


def _replies(text: bytes) -> bytes:
    """Found with `find`, which is several times quicker than `split`."""
    replies, end = [], 0
    while (start := text.find(segment.REPLY_MARK, end)) >= 0:
        end = text.find(segment.USER_MARK, start) + 1 or len(text)
        replies.append(text[start:end])
    return b"".join(replies)
