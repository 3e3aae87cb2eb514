import io
import random

import pytest

from fzf_ai.agents import lines


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    for name, size in {"_BLOCK": 16, "CHUNK": 40, "HUGE_LINE": 200, "RECORD_LIMIT": 400}.items():
        monkeypatch.setattr(lines, name, size)


def split(data):
    found = lines.Lines(io.BytesIO(data), lambda line: line.startswith(b"-"), lambda line: b"huge:%d" % len(line))
    return [line.removesuffix(b"\n") for block in found for line in block], found.unfinished


@pytest.mark.parametrize("seed", range(20))
def test_lines_are_whole_wherever_the_blocks_end(seed):
    rng = random.Random(seed)
    written = [bytes(rng.choices(b" .,\r", k=rng.choice([0, 1, 15, 16, rng.randrange(200)]))) for _ in range(50)]
    assert split(b"\n".join(written) + b"\n") == (written, 0)
    last = b"." * rng.randrange(1, 200)
    assert split(b"\n".join([*written, last])) == ([*written, last], len(last))


def test_long_lines_cost_no_more_memory_than_their_use_needs():
    image = b'"' + b"A" * 380 + b'"'
    (skipped, huge, too_long, without_image, after), _ = split(
        b"\n".join([b"-" * 1000, b"." * 300, b"." * 1000, image, b"after\n"])
    )
    assert (huge, too_long, after) == (b"huge:300", b"", b"after")
    assert set(skipped) == {*b"-"} and len(skipped) < 100
    assert without_image.replace(b"A", b"") == b'""' and len(without_image) < 200
