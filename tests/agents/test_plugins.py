"""Runs the example in the docs."""

import re
import shutil
import tomllib
from pathlib import Path

import pytest
from running import calls, fake_agent, found, listed, run
from stores import Chat, claude, write_text

DOC = (Path(__file__).parents[2] / "docs/adding-an-agent.md").read_text()
FILES = dict(re.findall(r"```\w+\n# (\S+)\n(.*?)```", DOC, re.DOTALL))


@pytest.fixture
def site(home, monkeypatch):
    """The example as an installer leaves it, beside a Claude conversation."""
    site, project = home.parent / "site", tomllib.loads(FILES["pyproject.toml"])["project"]
    for name, text in FILES.items():
        write_text(site / name, text)
    [(group, points)] = project["entry-points"].items()
    lines = [f"[{group}]", *(f"{name} = {target}" for name, target in points.items())]
    write_text(site / "fzf_ai_parrot-1.0.dist-info/entry_points.txt", "\n".join(lines))
    write_text(site / "fzf_ai_parrot-1.0.dist-info/METADATA", f"Name: {project['name']}\nVersion: 1.0\n")
    monkeypatch.setenv("PYTHONPATH", str(site))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    write_text(home / ".parrot/polly.jsonl", re.search(r"```jsonl\n(.*?)```", DOC, re.DOTALL)[1])
    claude.write(home, Chat(1, id="one", cwd=str(home)))
    return site


def assert_claude_works():
    fake_agent("claude")
    assert found("build") == ["one"]
    run("fzf-ai-resume", "one")
    assert calls()[-1]["argv"] == ["claude", "--resume", "one"]
    assert "cache is cold" in run("fzf-ai-preview", "one").stdout
    assert "claude" in run("fzf-ai", "doctor", check=False).stdout


def test_the_example_is_found_previewed_and_resumed(site):
    fake_agent("parrot")
    assert found("cracker", "-a", "parrot") == ["polly"]
    assert "Polly does." in run("fzf-ai-preview", "polly").stdout
    run("fzf-ai-resume", "polly")
    assert [(call["argv"], call["cwd"]) for call in calls()] == [
        (["parrot", "--continue", "polly"], str(Path("/tmp").resolve()))
    ]


@pytest.mark.parametrize(
    ("file", "fault"),
    [
        ("__init__.py", "import no_such_module"),
        ("__init__.py", "AGENT = 'parrot'"),
        ("reader.py", "import no_such_module"),
        ("reader.py", "del READER"),
        ("reader.py", "Parrot.discover = lambda *_: 1 / 0"),
        ("reader.py", "Parrot.read = lambda *_: 1 / 0"),
        ("reader.py", "Parrot.resume = lambda *_: 1 / 0"),
    ],
)
def test_a_broken_plugin_costs_only_itself(site, file, fault):
    write_text(site / "fzf_ai_parrot" / file, FILES[f"fzf_ai_parrot/{file}"] + fault)
    assert re.search("parrot is left out|skipped 1", run("fzf-ai-index").stderr)
    assert_claude_works()


def test_what_a_plugin_indexed_before_it_broke_stays_searchable(site):
    assert found("cracker") == ["polly"]
    write_text(site / "fzf_ai_parrot/reader.py", "import no_such_module")
    assert found("cracker") == ["polly"]
    assert "no_such_module" in run("fzf-ai-resume", "polly", check=False).stderr


def test_removing_a_plugin_leaves_a_working_index(site):
    assert len(listed()) == 2
    for folder in site.glob("fzf_ai_parrot*"):
        shutil.rmtree(folder)
    assert len(listed("--no-refresh")) == 2
    assert "no conversation" in run("fzf-ai-resume", "polly", check=False).stderr
    assert [row["id"] for row in listed()] == ["one"]
    assert_claude_works()
