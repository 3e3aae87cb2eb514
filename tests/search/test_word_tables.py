"""Small and large segments get their tables from different code, which must agree."""

import random

import pytest

from fzf_ai.index import bulk_inversion, inversion
from fzf_ai.index.segment import WordTable


def table(texts, size):
    """With all of its words."""
    sections = inversion.word_table([text.encode() for text in texts], size)
    return WordTable(*map(memoryview, sections)), set(sections[0].split())


def random_word(rng):
    stem = rng.choice(["", "", "abcdefg", "abcdefgh", "a" * 16, "Привет", "b" * 126, "b" * 300])
    return stem + "".join(rng.choices("abB1éİΣ設🎉—", k=rng.randrange(4)))


@pytest.mark.parametrize("seed", range(10))
def test_both_tables_find_the_same_cells(monkeypatch, seed):
    rng = random.Random(seed)
    monkeypatch.setattr(bulk_inversion, "_CHUNK_BYTES", 2000)
    monkeypatch.setattr(bulk_inversion, "_RUNS_AT_ONCE", 50)
    texts = [rng.choice(" \n.").join(random_word(rng) for _ in range(rng.randrange(12))) for _ in range(100)]
    (small, words), (large, same_words) = table(texts, 0), table(texts, 1 << 30)
    assert len(words) > 100 and same_words == words
    for word in words:
        for pattern in (b"\n%s\n" % word, b"\n" + word[:7], b"\n" + word[:8], b"\n" + word[:9], word[-3:] + b"\n"):
            expected = {other for other in words if pattern in b"\n%s\n" % other}
            assert set(large.words(pattern)) == set(small.words(pattern)) == expected
            assert large.cells(pattern) == small.cells(pattern) != set()


@pytest.mark.parametrize("size", [0, 1 << 30])
def test_texts_without_a_word(size):
    assert table(["", "... --"], size)[0].cells(b"a") == set()
    assert table(["", "設"], size)[0].cells("\n設\n".encode()) == {1}
