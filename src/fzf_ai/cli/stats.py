"""fzf-ai stats"""

from __future__ import annotations

from fzf_ai.cli.arguments import JSON, Arguments, Command
from fzf_ai.cli.output import print_json, print_notes, print_text, screen
from fzf_ai.cli.searching import SEARCH_OPTIONS, query_and_view
from fzf_ai.index.background import with_index

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from fzf_ai.index.snapshot import Snapshot


def run(arguments: Arguments) -> None:
    query, view = query_and_view(arguments)
    style, width = screen()

    def count(snapshot: Snapshot) -> tuple[dict[str, Any], str]:
        # Imported and laid out here, where it overlaps with the check of the stores.
        from fzf_ai.render.statistics import report
        from fzf_ai.views.statistics import statistics

        numbers = statistics(snapshot, query, view)
        return numbers, "" if arguments.json else report(numbers, style, width or 80)

    numbers, text = with_index(count)
    print_notes(numbers["notes"])
    if arguments.json:
        print_json([numbers])
    else:
        print_text(text)


COMMAND = Command("Count and chart all conversations, or those that match.", run, "[WORD...]", *SEARCH_OPTIONS, JSON)
