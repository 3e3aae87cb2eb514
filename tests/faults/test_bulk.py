import json

import pytest

from fzf_ai.agents import bulk


@pytest.mark.parametrize("ensure_ascii", [True, False])
@pytest.mark.parametrize("filler", ["word ", "設定", "🎉", '"', "\\", '\\"x', "a\n", 'é \\ "', "\\u0041"])
def test_a_shortened_line_gives_the_same_text(monkeypatch, filler, ensure_ascii):
    record = {"text": filler * 300, "numbers": list(range(200)), "more": ["short", "x" + filler * 300]}
    for size in range(20, 33):
        monkeypatch.setattr(bulk, "CHUNK", size)
        aside = bulk.Bulk()
        short = json.loads(aside.shorten(json.dumps(record, ensure_ascii=ensure_ascii).encode()))
        assert short["numbers"] == record["numbers"]
        assert "".join(aside.expand(short["text"])) == record["text"]
        assert ["".join(aside.expand(text)) for text in short["more"]] == record["more"]
        assert short["text"].count(filler) < 100 or filler == "\\"
