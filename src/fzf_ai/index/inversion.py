"""From texts to the cells in which each word occurs."""

import os
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import filterfalse

from fzf_ai.words import spaced_words, unicode_words

_BULK_BYTES = 1 << 20  # from here on, NumPy saves more than its import costs
_NUMPY_SETTINGS = {"OPENBLAS_NUM_THREADS": "1", "NUMPY_MADVISE_HUGEPAGE": "0"}  # else both only cost memory
_CHUNK_BYTES = 3 << 19


def cells_by_word(texts: Iterable[bytes], size: int) -> dict[bytes, bytes]:
    """The cells are packed as unsigned 16-bit numbers, in no order and perhaps repeated."""
    cells = _group_in_bulk(texts) if size > _BULK_BYTES else _group(texts)
    # Few words are not ASCII, so they are sorted out afterwards.
    rough: defaultdict[int, list[bytes]] = defaultdict(list)
    for word in list(filterfalse(bytes.isascii, cells)):
        for cell in memoryview(cells.pop(word)).cast("H"):
            rough[cell].append(word)
    exact: defaultdict[str, list[int]] = defaultdict(list)
    for cell, words in rough.items():
        for text in set(unicode_words(b" ".join(words).decode())):
            exact[text].append(cell)
    for text, more in exact.items():
        cells[text.encode()] = cells.get(text.encode(), b"") + array("H", more).tobytes()
    return cells


def _group(texts: Iterable[bytes]) -> dict[bytes, bytes]:
    cells: defaultdict[bytes, list[int]] = defaultdict(list)
    for cell, text in enumerate(texts):
        for word in set(spaced_words(text).split()):
            cells[word].append(cell)
    return {word: array("H", found).tobytes() for word, found in cells.items()}


def _group_in_bulk(texts: Iterable[bytes]) -> dict[bytes, bytes]:
    added = _NUMPY_SETTINGS.keys() - os.environ.keys()
    os.environ.update({name: _NUMPY_SETTINGS[name] for name in added})
    from fzf_ai.index.bulk_inversion import group_words

    for name in added:  # this process may go on to start an agent
        del os.environ[name]

    cells: defaultdict[bytes, bytes] = defaultdict(bytes)
    first = 0
    for chunk in _chunks(texts):
        for word, found in group_words(chunk, first):
            cells[word] += found
        first += len(chunk)
    return cells


def _chunks(texts: Iterable[bytes]) -> Iterator[list[bytes]]:
    chunk, size = [], 0
    for text in texts:
        chunk.append(text)
        size += len(text)
        if size >= _CHUNK_BYTES:
            yield chunk
            chunk, size = [], 0
    yield chunk
