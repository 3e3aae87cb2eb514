"""Huge files and lines, with each process's heap capped at 500 MB."""

import resource
import shutil
import sys

import pytest
from inspecting import append, doctor, limited
from running import run
from stores import Chat, claude, codex, json_line

from fzf_ai.agents.files import RECORD_LIMIT

pytestmark = [pytest.mark.stress, pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")]

MB = 1 << 20
CHAT = Chat(1)
LAST = claude.record(CHAT, "user", "afterwards")
PROSE = "Words that someone pasted, with “quotes”, an 🎉 and\na second line. "
IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "BULK"}}


@pytest.fixture(autouse=True)
def tidy(home):
    yield
    shutil.rmtree(home)


def capped(*command):
    return run(*command, timeout=600, **limited(resource.RLIMIT_DATA, 500 * MB)).stdout


def finds(query):
    return capped("fzf-ai-index", "--content", "match", "-q", query).count(CHAT.id + "\t") == 1


def append_huge(path, record, filler, size):
    """With about `size` bytes of `filler` in place of BULK."""
    before, after = json_line(record).split("BULK")
    block = json_line(filler)[1:-2]
    block *= MB // len(block.encode())
    append(path, before, *[block] * (size // MB), after)


def test_a_huge_transcript_is_indexed_kept_and_read_from_its_copy(home, scale):
    path = claude.write(home, CHAT)
    output = [{"tool_use_id": "1", "type": "tool_result", "content": "line of output\n" * 3000}]
    turn = [claude.record(CHAT, "user", output), claude.record(CHAT, "assistant", "A reply of some length. " * 80)]
    block = "".join(map(json_line, turn)) * 20
    append(path, *[block] * (scale(30, 2048) * MB // len(block)), LAST)
    assert finds("afterwards")
    capped("fzf-ai", "keep", CHAT.id)
    append(path, claude.record(CHAT, "user", "postscript"))
    assert finds("postscript")
    path.unlink()
    assert finds("afterwards postscript is:kept")


@pytest.mark.parametrize(
    ("content", "filler", "query"),
    [
        ([{"tool_use_id": "1", "type": "tool_result", "content": "BULK"}], PROSE, "!pasted"),
        ([{"content": "BULK", "type": "tool_result", "tool_use_id": "1"}], PROSE, "!pasted"),
        ([{"type": "text", "text": "before it"}, IMAGE, {"type": "text", "text": "zeppelin"}], "QUJD+/9x", "zeppelin"),
        ("BULK zeppelin", "Plain words that someone pasted. ", "pasted zeppelin"),
        ("BULK zeppelin", PROSE, "pasted zeppelin"),
    ],
    ids=["tool output", "tool output that must be parsed", "image", "prose", "prose with emoji"],
)
def test_a_huge_line(home, scale, content, filler, query):
    path = claude.write(home, CHAT)
    append_huge(path, claude.record(CHAT, "user", content, parentUuid="1"), filler, scale(12, 100) * MB)
    append(path, LAST)
    assert finds(f"afterwards {query}")
    assert doctor()["warnings"] == []


def test_a_huge_codex_prompt(home, scale):
    path = codex.write(home, CHAT)
    prompt = codex.record(CHAT.start, "event_msg", type="user_message", message="BULK zeppelin")
    append_huge(path, prompt, PROSE, scale(12, 100) * MB)
    assert finds("pasted zeppelin")
    assert doctor()["warnings"] == []


def test_a_line_past_the_limit_costs_only_itself(home):
    path = claude.write(home, CHAT)
    with path.open("r+b") as file:
        file.truncate(RECORD_LIMIT + 2 * MB)
    append(path, "\n", LAST)
    assert finds("afterwards")
    assert f"longer than {RECORD_LIMIT // MB} MB" in run("fzf-ai", "doctor").stdout
