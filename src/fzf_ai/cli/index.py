"""fzf-ai-index"""

from __future__ import annotations

import os
import sys

from fzf_ai.cli.arguments import Arguments, Command, Option
from fzf_ai.cli.searching import SEARCH_OPTIONS, query_and_view
from fzf_ai.index.background import with_index

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from fzf_ai.index.snapshot import Snapshot


def run(arguments: Arguments) -> None:
    query, view = query_and_view(arguments)

    def search(snapshot: Snapshot) -> tuple[Iterable[bytes | memoryview], list[str]]:
        # Imported here, where it overlaps with the check of the stores.
        from fzf_ai.render import listing
        from fzf_ai.search.searcher import Searcher

        searcher = Searcher(snapshot)
        results = searcher.search(query, view)
        notes = [*results.notes, searcher.annotations.fault]
        if not results.rows and not snapshot.select("SELECT 1 FROM stores LIMIT 1"):
            from fzf_ai.index.stores import nothing_found

            notes = [nothing_found()]
        results.rows = results.rows[: arguments.limit]
        if arguments.json:
            return [listing.json_lines(listing.records(searcher, results, arguments.content == "match"))], notes
        if sys.stdout.isatty() and not arguments.content:
            return listing.table(searcher, results, os.get_terminal_size().columns or 80), notes
        return listing.tsv(searcher, results, arguments.content or "all"), notes

    output, notes = with_index(search, not arguments.no_refresh, arguments.rebuild)
    for note in filter(None, notes):
        print(f"fzf-ai: {note}", file=sys.stderr)
    with open(sys.stdout.fileno(), "wb", 1 << 16, closefd=False) as stdout:
        stdout.writelines(output)


COMMAND = Command(
    "Refresh the index and print every match, best first, or newest first with no query.",
    run,
    "[WORD...]",
    *SEARCH_OPTIONS,
    Option("--json", "print one JSON object a line instead of TSV"),
    Option("--limit", "print at most N conversations", "N"),
    Option("--content", "the last column: all (default), match or none", "KIND", lambda: ("all", "match", "none")),
    Option("--no-refresh", "search the index as it is"),
    Option("--rebuild", "read every store again"),
)
