"""fzf-ai export"""

from __future__ import annotations

from fzf_ai.cli.arguments import JSON, Arguments, Command, Option
from fzf_ai.cli.output import print_json, print_text
from fzf_ai.index.background import with_index
from fzf_ai.render.briefing import DEFAULT_BUDGET, PARTS, briefing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from fzf_ai.index.snapshot import Snapshot


def run(arguments: Arguments) -> None:
    from fzf_ai.render.listing import record
    from fzf_ai.search.find import find
    from fzf_ai.search.searcher import Searcher

    budget = DEFAULT_BUDGET if arguments.budget is None else arguments.budget

    def export(snapshot: Snapshot) -> dict[str, Any]:
        searcher, rows = Searcher(snapshot), [find(snapshot, id) for id in arguments.operands]
        text = briefing(searcher, rows, budget, arguments.parts or "both")
        return {"conversations": [record(searcher, row) for row in rows], "briefing": text}

    exported = with_index(export)
    if arguments.json:
        print_json([exported])
    else:
        print_text(exported["briefing"])


COMMAND = Command(
    "Print one Markdown briefing of some conversations.",
    run,
    "ID...",
    Option("--budget", f"at most N characters in all (default {DEFAULT_BUDGET})", "N"),
    Option("--parts", "summary, messages or both (default)", "PARTS", lambda: PARTS),
    JSON,
)
