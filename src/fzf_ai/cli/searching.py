"""The arguments that every searching command takes."""

from __future__ import annotations

import os

from fzf_ai.agents.registry import agents
from fzf_ai.cli.arguments import Arguments, Option
from fzf_ai.search.view import View

QUERY = Option("-q --query", "the query; its words are never taken for commands or agents", "QUERY")
SEARCH_OPTIONS = (
    QUERY,
    Option("-a --agent", "only this agent; may be repeated", "AGENT", agents, repeats=True),
    Option("-d --directory", "only within this directory, or in those whose path has this text", "DIR"),
    Option("--all", "include automated runs"),
)


def query_and_view(arguments: Arguments) -> tuple[str, View]:
    view, words = View(), arguments.operands
    view.agents = (*arguments.agent, *(word for word in words if word in agents()))
    view.automated = arguments.all
    if directory := os.path.expanduser(arguments.directory or ""):
        is_path = directory.startswith(("/", "./", "../")) or os.path.isdir(directory)
        view.directory = os.path.abspath(directory) if is_path else directory
    return " ".join(filter(None, [*(word for word in words if word not in agents()), arguments.query])), view
