import os
import sys
import tomllib
from xml.etree import ElementTree

from running import calls, fake_agent, listed, run
from stores import Chat, claude
from terminal import Terminal
from tools import ROOT, demo, svg


def test_every_invented_conversation_is_read_without_a_fault(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", demo.prepare(tmp_path / "demo")["HOME"])
    written = tomllib.loads((ROOT / "tests/tools/demo_history.toml").read_text())["conversation"]
    assert not run("fzf-ai-index").stderr
    rows = listed("--all")
    assert sorted(row["agent"] for row in rows) == sorted(entry["agent"] for entry in written)
    assert all(os.path.isdir(row["cwd"]) and row["resume"] for row in rows)
    for query in "file:.", "cmd:e":
        assert {row["agent"] for row in listed("-q", query)} >= {"claude", "codex", "copilot", "droid", "opencode"}


def test_the_demo_leaves_the_users_own_stores_and_agents_alone(tmp_path, home, monkeypatch):
    claude.write(home, Chat(1, [("My own webhook", "Private.")]))
    fake_agent("claude")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / ".claude"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / "cache"))
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests"))
    before = sorted(home.rglob("*"))
    start = f"import pathlib, tools.demo; tools.demo.main(pathlib.Path({str(tmp_path / 'demo')!r}))"
    with Terminal() as terminal:
        terminal.run(sys.executable, "-c", start, "claude", "webhook")
        terminal.wait_for("2 conversations", "[fork]", absent=["My own"])
        terminal.press("Enter")
        terminal.wait_for("stand-in", "claude --resume", "demo/home/code/storefront")
    assert not calls()
    assert sorted(home.rglob("*")) == before


def test_a_screenshot_places_words_by_their_cells():
    picture = ElementTree.fromstring(svg.draw("設定 \x1b[1m<b>\x1b[0m\n", 10))
    words = {text.text: float(text.get("x")) / svg.CELL_WIDTH for text in picture.findall(".//{*}text")}
    assert words == {"設": 0, "定": 2, "<b>": 5}
