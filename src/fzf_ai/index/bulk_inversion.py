"""Groups the words of many texts without making a Python object for each occurrence, in a third of the time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from fzf_ai.words import spaced_words

if TYPE_CHECKING:
    from numpy.typing import NDArray

_MARGIN = b" " * 8
_POSITION_BITS = np.uint64((1 << 24) - 1)
_BITS_BEYOND = np.arange(64, -8, -8, dtype=np.uint64)  # of eight bytes, by the length of the word at their start
_ODD = np.array([0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB], np.uint64)


def group_words(texts: Sequence[bytes], first_cell: int) -> Iterator[tuple[bytes, bytes]]:
    """Words with their packed cells. A word may come more than once."""
    data = spaced_words(b" ".join([_MARGIN, *texts, _MARGIN]))
    in_word = np.frombuffer(data, np.uint8) != 32
    edges = np.flatnonzero(in_word[1:] != in_word[:-1])
    starts, ends = edges[::2] + 1, edges[1::2] + 1
    del in_word, edges
    hashes = _hashes(data, starts, ends)

    # Sorting plain numbers is several times quicker than argsort, so each carries its position in its low bits.
    keys = hashes & ~_POSITION_BITS
    keys |= np.arange(len(keys), dtype=np.uint64)
    keys.sort()
    keys &= _POSITION_BITS
    order = keys.view(np.int64)

    text_starts = np.cumsum([len(_MARGIN) + 1, *(len(text) + 1 for text in texts)])
    numbers = np.arange(first_cell, first_cell + len(texts)).astype(np.uint16)
    cells = np.repeat(numbers, np.diff(np.searchsorted(starts, text_starts))).take(order)
    is_new_word = _differs(hashes.take(order))
    kept = np.flatnonzero(is_new_word | _differs(cells))
    packed, firsts = cells.take(kept).tobytes(), np.flatnonzero(is_new_word.take(kept))
    examples = order[kept[firsts]]
    words = [data[start:end] for start, end in zip(starts[examples].tolist(), ends[examples].tolist(), strict=True)]
    lists = [packed[start:end] for start, end in pairwise([*(2 * firsts).tolist(), len(packed)])]
    return zip(words, lists, strict=True)


def _hashes(data: bytes, starts: NDArray[np.intp], ends: NDArray[np.intp]) -> NDArray[np.uint64]:
    """64 bits of a word's first and last eight bytes. A word that is longer than both gets a hash of its own."""
    eight_bytes_at: NDArray[np.uint64] = np.ndarray(len(data) - 7, "<u8", data, strides=1)
    lengths = ends - starts
    hashes = eight_bytes_at[starts]
    hashes <<= _BITS_BEYOND.take(lengths, mode="clip")
    hashes *= _ODD[0]
    long = np.flatnonzero(lengths > 8)
    mixed = hashes[long]
    mixed = ((mixed ^ mixed >> np.uint64(29)) + eight_bytes_at[ends[long] - 8]) * _ODD[1]
    distinction = np.where(lengths[long] > 16, long + 17, lengths[long]).astype(np.uint64)
    hashes[long] = ((mixed ^ mixed >> np.uint64(32)) + distinction) * _ODD[2]
    return hashes


def _differs(values: NDArray[np.integer]) -> NDArray[np.bool_]:
    """From the value before."""
    differs = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=differs[1:])
    return differs
