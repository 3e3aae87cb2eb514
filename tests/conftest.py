import os

import pytest
from running import BIN

from fzf_ai import config


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test runs in an empty home with a clean environment, so no real store or agent is in reach."""
    home = tmp_path / "home"
    home.mkdir()
    for name in list(os.environ):
        if not name.startswith("PYTEST_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{BIN}")
    monkeypatch.setenv("LANG", "C.UTF-8")
    monkeypatch.chdir(home)
    config.forget()
    return home
