"""The user's settings. Parsing TOML is slow to start, so the checked result is remembered until the file changes."""

from __future__ import annotations

import os

from fzf_ai import memo, places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The first of each is the default.
CHOICES = {
    "scope": ("all", "cwd", "title", "content", "agent"),
    "place": ("everywhere", "repository", "directory"),
    "sort": ("relevance", "recent", "resumable", "messages", "project"),
    "yolo": ("never", "ask", "as-recorded", "always"),
    "keep": ("chosen", "all"),
}


class AgentConfig:
    def __init__(self, values: dict[str, list[str]]) -> None:
        self.command = values.get("command", [])  # stands for the agent's program
        self.flags = values.get("flags", [])
        self.roots = [os.path.normpath(places.expand(root)) for root in values.get("roots", ())]


class Config:
    def __init__(self, values: dict[str, Any]) -> None:
        chosen: dict[str, str] = {name: values.get(name, choices[0]) for name, choices in CHOICES.items()}
        self.scope, self.place, self.sort, self.yolo, self.keep = chosen.values()
        self.popup: bool = values.get("popup", True)
        self.summary_command: list[str] = values.get("summary_command", [])
        self.keys: dict[str, str] = values.get("keys", {})
        self._agents = {name: AgentConfig(table) for name, table in values.get("agents", {}).items()}
        self.has_agents = bool(self._agents)

    def agent(self, name: str) -> AgentConfig:
        return self._agents.get(name, _UNCONFIGURED)


_UNCONFIGURED = AgentConfig({})
_loaded: list[Config] = []


def config_path() -> str:
    return os.path.join(places.user_directory("config"), "config.toml")


def load() -> Config:
    """Read once in each process."""
    if not _loaded:
        path = config_path()

        def parse() -> dict[str, Any]:
            from fzf_ai.config_file import read_checked

            return read_checked(path)

        stamp = memo.file_stamp(path)
        _loaded.append(Config(memo.remembered("config", (path, stamp), parse) if stamp else {}))
    return _loaded[0]


def use_defaults() -> None:
    _loaded[:] = [Config({})]


def forget() -> None:
    _loaded.clear()
