"""fzf-ai show"""

from __future__ import annotations

from fzf_ai.cli.arguments import JSON, Arguments, Command, Option, UsageError
from fzf_ai.cli.output import print_json, print_text
from fzf_ai.index.background import with_index

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fzf_ai.index.snapshot import Snapshot
    from fzf_ai.views.showing import Showing

_REPORTS = ("timeline", "xray", "thread")


def run(arguments: Arguments) -> None:
    reports = [name for name in _REPORTS if getattr(arguments, name)]
    if reports and (arguments.query is not None or arguments.tools):
        raise UsageError(f"--query and --tools choose among messages, which --{reports[0]} does not show")
    if len(reports) > 1:
        raise UsageError(f"--{reports[0]} and --{reports[1]} cannot be combined")
    if arguments.context is not None and arguments.query is None:
        raise UsageError("--context needs --query")

    def look_up(snapshot: Snapshot) -> Showing:
        from fzf_ai.search.find import find
        from fzf_ai.search.searcher import Searcher
        from fzf_ai.views.showing import Showing

        return Showing(Searcher(snapshot), find(snapshot, arguments.operands[0]))

    showing = with_index(look_up)
    if reports:
        shown = getattr(showing, reports[0])()
    else:
        shown = showing.conversation(arguments.query or "", arguments.context, arguments.tools)
    if arguments.json:
        print_json([shown.data])
    else:
        print_text(shown.markdown)


COMMAND = Command(
    "Print a conversation as Markdown.",
    run,
    "ID",
    Option("-q --query", "only the messages around these words", "QUERY"),
    Option("-C --context", "with --query, N messages on either side of a match (default 1)", "N"),
    Option("--tools", "list the tool calls too"),
    Option("--timeline", "instructions, file edits and commits, in order"),
    Option("--xray", "duration, tokens, tool counts and branches"),
    Option("--thread", "its chain of forks and continuations"),
    JSON,
)
