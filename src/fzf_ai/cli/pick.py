"""fzf-ai"""

from __future__ import annotations

import sys

from fzf_ai import config
from fzf_ai.agents.registry import agents
from fzf_ai.cli.arguments import Arguments, Command, Option, UsageError
from fzf_ai.cli.searching import SEARCH_OPTIONS, query_and_view

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fzf_ai.search.view import View


def run(arguments: Arguments) -> int:
    query, view = query_and_view(arguments)
    ways = [
        how
        for how, chosen in (("wait", arguments.loop), ("print", arguments.print), ("window", arguments.window))
        if chosen
    ]
    if len(ways) > 1:
        raise UsageError("--loop, --print and --window exclude each other")
    settings = config.load()
    view.scope, view.sort = settings.scope, settings.sort
    view.place = "everywhere" if getattr(arguments, "global") else "repository" if arguments.local else settings.place
    if not sys.stdout.isatty() and not arguments.print:
        from fzf_ai.cli.index import print_matches

        print_matches(query, view, content="match")
        return 0
    return open_picker(query, view, arguments.passed_on, *ways)


def open_picker(query: str, view: View, flags: list[str] | None = None, how: str = "exec") -> int:
    from fzf_ai.picker import session

    view.pins_first = view.only is None
    return session.run(query, view, flags or [], how)


COMMAND = Command(
    "Find a coding-agent conversation by anything said in it, and resume it. A word that names an agent filters.",
    run,
    "[WORD...]",
    *SEARCH_OPTIONS,
    Option("--local", "start with this repository and its worktrees, or else this directory"),
    Option("--global", "start with everywhere, whatever the config says"),
    Option("--loop", "come back to the picker when the agent exits"),
    Option("--print", "print the command instead of running it"),
    Option("--window", "run the agent in a new tmux window"),
    passes_on=True,
    operand_choices=agents,
)
