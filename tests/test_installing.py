"""Installs the project as users do. This needs the package index, so it runs only with FZFAI_TEST_INSTALLS=1."""

import os
import subprocess
import sys

import pytest
from running import ORIGINAL_ENVIRONMENT, calls, fake_agent, own_bin
from stores import Chat, claude
from terminal import Terminal
from tools import ROOT

from fzf_ai.cli import PROGRAMS

pytestmark = pytest.mark.skipif(
    "FZFAI_TEST_INSTALLS" not in ORIGINAL_ENVIRONMENT, reason="set FZFAI_TEST_INSTALLS=1 to install from the index"
)


def python(interpreter, *arguments):
    result = subprocess.run([interpreter, *arguments], env=ORIGINAL_ENVIRONMENT, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def wheel(folder):
    python(sys.executable, "-m", "build", "--outdir", folder, ROOT)  # by way of the source distribution
    return next(folder.glob("*.whl"))


def git_url(_):
    if not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize(("source", "folder"), [(wheel, "venv"), (git_url, "with a space")])
def test_it_installs_and_runs_outside_the_checkout(source, folder, tmp_path, home, monkeypatch):
    python(sys.executable, "-m", "venv", tmp_path / folder)
    installed = tmp_path / folder / "bin"
    python(installed / "python", "-m", "pip", "install", source(tmp_path / "dist"))
    monkeypatch.setenv("PATH", f"{own_bin()}{os.pathsep}{installed}")

    for program in PROGRAMS:
        assert subprocess.check_output([program, "--help"], text=True).startswith(f"usage: {program} ")
    assert "fzf-ai-widget" in subprocess.check_output(["fzf-ai", "init", "zsh"], text=True)

    chat = Chat(1, cwd=str(home))
    claude.write(home, chat)
    fake_agent("claude")
    with Terminal() as terminal:
        terminal.run("fzf-ai", "cold")
        terminal.wait_for("1 conversation")
        terminal.press("Enter")
        terminal.wait_for("fake claude started")
    assert calls()[0]["argv"] == ["claude", "--resume", chat.id]
