"""Builds the word table of many texts without a Python object for any word."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fzf_ai.words import spaced_unicode_words, spaced_words

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Numbers = NDArray[Any]

_CHUNK_BYTES = 3 << 18
_RUNS_AT_ONCE = 1 << 13
_MARGIN = b" " * 8
_SPACE, _NEWLINE, _FIRST_LEAD_BYTE = 32, 10, 0xC0
_LONGEST_HASHED = 128
_POSITION_BITS = np.uint64((1 << 24) - 1)
_BITS_BEYOND = np.arange(64, -8, -8, dtype=np.uint64)  # of eight bytes, by the length of the word at their start
_ODD = np.uint64(0x9E3779B97F4A7C15)


class _Words(NamedTuple):
    """One entry of each of the first four for a word, which may come more than once."""

    hashes: Numbers
    heads: Numbers  # the first eight bytes, as a number that sorts as they do
    lengths: Numbers  # with the byte that follows the word
    cell_counts: Numbers
    letters: Numbers  # of all the words in turn
    cells: Numbers  # likewise


def word_table(texts: Iterable[bytes]) -> list[bytes]:
    """See `inversion.word_table`."""
    groups = [group for first, chunk in _chunks(texts) for group in _group_chunk(chunk, first)]
    words = _Words(*map(np.concatenate, zip(*groups, strict=True)))
    del groups
    by_hash = words.hashes.argsort()
    firsts = np.flatnonzero(_differs(words.hashes.take(by_hash)))
    repeats = np.diff(firsts, append=len(by_hash))
    ranked = words.heads.take(by_hash.take(firsts)).argsort()
    firsts, repeats = firsts.take(ranked), repeats.take(ranked)
    examples, entries = by_hash.take(firsts), _runs(by_hash, firsts, repeats)

    lengths, counts = words.lengths.take(examples), words.cell_counts.take(entries)
    letters = _runs(words.letters, _starts(words.lengths).take(examples), lengths)
    cells = _runs(words.cells, _starts(words.cell_counts).take(entries), counts)
    list_starts = _starts(counts).take(_starts(repeats)) * cells.itemsize
    starts = (numbers.astype(np.uint32).tobytes() for numbers in (_starts(lengths), list_starts))
    return [b"\n" + letters.tobytes().replace(b" ", b"\n"), *starts, cells.tobytes()]


def _chunks(texts: Iterable[bytes]) -> Iterator[tuple[int, list[bytes]]]:
    """Small enough for the processor's cache. Each comes with the cell of its first text."""
    first, chunk, size = 0, [], 0
    for text in texts:
        chunk.append(text)
        size += len(text)
        if size >= _CHUNK_BYTES:
            yield first, chunk
            first, chunk, size = first + len(chunk), [], 0
    yield first, chunk


def _group_chunk(texts: Sequence[bytes], first_cell: int) -> Iterator[_Words]:
    data = np.frombuffer(spaced_words(b" ".join([b"", *texts, _MARGIN])), np.uint8)
    starts, lengths = _find_words(data)
    text_starts = _starts(np.fromiter(map(len, texts), np.intp) + 1)
    numbers = np.arange(first_cell, first_cell + len(texts)).astype(np.uint16)
    cells = numbers.repeat(np.diff(starts.searchsorted(text_starts, "right")))

    # The words that are not ASCII are taken out, split further, and grouped on their own.
    rough = starts.searchsorted(np.flatnonzero(data >= _FIRST_LEAD_BYTE), "right") - 1
    rough = rough[_differs(rough)]
    lines = _runs(data, starts.take(rough), lengths.take(rough) + 1).tobytes().replace(b" ", b"\n")
    lengths[rough] = 0
    yield _group(data, starts, lengths, cells)

    exact = spaced_unicode_words(lines.decode()).encode()
    data = np.frombuffer(b" ".join([b"", exact, _MARGIN]), np.uint8)
    starts, lengths = _find_words(data)
    origins = rough.take(np.flatnonzero(data == _NEWLINE).searchsorted(starts))
    yield _group(np.maximum(data, _SPACE), starts, lengths, cells.take(origins))


def _find_words(data: Numbers) -> tuple[Numbers, Numbers]:
    """Their starts and lengths. `data` starts and ends with a space."""
    in_word = data > _SPACE
    edges = np.flatnonzero(in_word[1:] != in_word[:-1])
    return edges[::2] + 1, edges[1::2] - edges[::2]


def _group(data: Numbers, starts: Numbers, lengths: Numbers, cells: Numbers) -> _Words:
    """Words of no length are left out."""
    eight_bytes_at: Numbers = np.ndarray(len(data) - 7, "<u8", data, strides=1)
    hashes = _hashes(eight_bytes_at, starts, lengths)

    # Sorting plain numbers is several times quicker than argsort, so each carries its position in its low bits.
    keys = hashes & ~_POSITION_BITS
    keys |= np.arange(len(keys), dtype=np.uint64)
    keys.sort()
    keys &= _POSITION_BITS
    order = keys.view(np.int64)

    hashes, cells = hashes.take(order), cells.take(order)
    is_new_word = _differs(hashes)
    kept = np.flatnonzero((is_new_word | _differs(cells)) & (hashes != 0))
    firsts = np.flatnonzero(is_new_word.take(kept))
    places = kept.take(firsts)
    starts, lengths = starts.take(examples := order.take(places)), lengths.take(examples)
    beyond = _BITS_BEYOND.take(lengths, mode="clip")
    heads = (eight_bytes_at[starts] << beyond >> beyond).byteswap()
    counts, letters = np.diff(firsts, append=len(kept)), _runs(data, starts, lengths + 1)
    return _Words(hashes.take(places), heads, lengths + 1, counts, letters, cells.take(kept))


def _hashes(eight_bytes_at: Numbers, starts: Numbers, lengths: Numbers) -> Numbers:
    """64 bits, which for up to eight bytes tell the word exactly. An overlong word gets a random hash."""
    hashes: Numbers = eight_bytes_at[starts]
    hashes <<= _BITS_BEYOND.take(lengths, mode="clip")
    hashes *= _ODD
    long = np.flatnonzero(lengths > 8)
    for done in range(8, _LONGEST_HASHED, 8):
        if not len(long):
            return hashes
        left, mixed = lengths.take(long) - done, hashes.take(long)
        mixed = (mixed ^ mixed >> np.uint64(29)) * _ODD
        more = eight_bytes_at[starts.take(long) + done] << _BITS_BEYOND.take(left, mode="clip")
        hashes[long] = ((mixed ^ mixed >> np.uint64(32)) + more) * _ODD
        long = long[left > 8]
    hashes[long] = np.frombuffer(os.urandom(8 * len(long)), np.uint64)
    return hashes


def _differs(values: Numbers) -> Numbers:
    """From the value before."""
    differs = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=differs[1:])
    return differs


def _starts(lengths: Numbers) -> Numbers:
    """Where each of a row of runs starts, and where the last one ends."""
    starts = np.zeros(len(lengths) + 1, np.intp)
    lengths.cumsum(out=starts[1:])
    return starts


def _runs(values: Numbers, starts: Numbers, lengths: Numbers) -> Numbers:
    """The slices of `values`, end to end."""
    if len(starts) > _RUNS_AT_ONCE:  # the place of each value takes eight bytes
        shares = (slice(at, at + _RUNS_AT_ONCE) for at in range(0, len(starts), _RUNS_AT_ONCE))
        return np.concatenate([_runs(values, starts[share], lengths[share]) for share in shares])
    places = (starts - _starts(lengths)[:-1]).repeat(lengths)
    places += np.arange(len(places))
    return values.take(places)
