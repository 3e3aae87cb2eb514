"""From texts to the table of their words, with the cells in which each occurs."""

import os
from array import array
from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate, filterfalse

from fzf_ai.words import spaced_unicode_words, spaced_words

_BULK_BYTES = 1 << 20  # from here on, NumPy saves more than its import costs
_NUMPY_SETTINGS = {"OPENBLAS_NUM_THREADS": "1", "NUMPY_MADVISE_HUGEPAGE": "0"}  # else both only cost memory


def word_table(texts: Iterable[bytes], size: int) -> list[bytes]:
    """The four sections of a `WordTable`. A text's cell is its position."""
    return _in_bulk(texts) if size > _BULK_BYTES else _word_by_word(texts)


def packed_starts(lengths: Iterable[int]) -> bytes:
    return array("I", accumulate(lengths, initial=0)).tobytes()


def _word_by_word(texts: Iterable[bytes]) -> list[bytes]:
    cells: defaultdict[bytes, list[int]] = defaultdict(list)
    for cell, text in enumerate(texts):
        found = set(spaced_words(text).split())
        if not text.isascii():
            found.difference_update(rough := list(filterfalse(bytes.isascii, found)))
            found.update(spaced_unicode_words(b" ".join(rough).decode()).encode().split())
        for word in found:
            cells[word].append(cell)
    words = sorted(cells)
    lists = [array("H", cells[word]).tobytes() for word in words]
    word_starts = packed_starts(len(word) + 1 for word in words)
    return [b"\n".join([b"", *words, b""]), word_starts, packed_starts(map(len, lists)), b"".join(lists)]


def _in_bulk(texts: Iterable[bytes]) -> list[bytes]:
    added = _NUMPY_SETTINGS.keys() - os.environ.keys()
    os.environ.update({name: _NUMPY_SETTINGS[name] for name in added})
    from fzf_ai.index import bulk_inversion

    for name in added:  # this process may go on to start an agent
        del os.environ[name]
    return bulk_inversion.word_table(texts)
