"""fzf-ai summary"""

from __future__ import annotations

from fzf_ai.cli.arguments import JSON, Arguments, Command, Option, UsageError
from fzf_ai.cli.output import print_json, print_text
from fzf_ai.index.background import with_index

_LONGEST_TIMEOUT = 86_400


def run(arguments: Arguments) -> None:
    from fzf_ai.render.listing import record
    from fzf_ai.search.find import find
    from fzf_ai.search.searcher import Searcher
    from fzf_ai.views.summary import TIMEOUT_SECONDS, summarise

    timeout = TIMEOUT_SECONDS if arguments.timeout is None else arguments.timeout
    if not 1 <= timeout <= _LONGEST_TIMEOUT:
        raise UsageError(f"--timeout takes 1 to {_LONGEST_TIMEOUT} seconds, not {timeout}")
    searcher, row = with_index(lambda snapshot: (Searcher(snapshot), find(snapshot, arguments.operands[0])))
    summary = summarise(searcher, row, arguments.deep, arguments.again, timeout)
    if arguments.json:
        print_json([record(searcher, row) | {"summary": summary.text, "deep": summary.deep, "cached": summary.cached}])
    else:
        print_text(summary.text + "\n")


COMMAND = Command(
    "Have your agent summarise a conversation. The summary is kept until the conversation changes.",
    run,
    "ID",
    Option("--deep", "send more of the conversation, for a longer summary"),
    Option("--again", "write a new one even if one is kept"),
    Option("--timeout", "give up after N seconds (default 180)", "N"),
    JSON,
)
