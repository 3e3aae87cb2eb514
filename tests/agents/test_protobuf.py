import pytest

from fzf_ai.agents.shared import protobuf

PROMPT = bytes.fromhex("08 0e 20 03 2a 08 0a 06 08 80 f7 c4 d5 06 9a 01 04 12 02 68 69")


def test_follows_paths():
    assert protobuf.text(PROMPT, 19, 2) == "hi"
    assert protobuf.number(PROMPT, 5, 1, 1) == 1_790_000_000
    assert (protobuf.text(PROMPT, 1), protobuf.number(PROMPT, 19), protobuf.blobs(PROMPT, 7, 1)) == ("", 0, [])


def test_passes_over_fixed_width_fields():
    assert protobuf.text(b"\x09" + bytes(8) + b"\x0d" + bytes(4) + PROMPT, 19, 2) == "hi"


@pytest.mark.parametrize("damage", [b"\x0a\x05ab", b"\x0b", b"\x0a\x80", b"\xff" * 40])
def test_keeps_what_precedes_damage(damage):
    assert protobuf.blobs(b"\x0a\x02ok" + damage, 1) == [b"ok"]
