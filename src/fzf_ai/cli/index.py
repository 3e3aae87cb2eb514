"""fzf-ai-index"""

from __future__ import annotations

import fcntl
import os
import sys

from fzf_ai.agents.registry import agents
from fzf_ai.cli.arguments import Arguments, Command, Option
from fzf_ai.cli.searching import SEARCH_OPTIONS, query_and_view
from fzf_ai.index.background import with_index

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from fzf_ai.index.snapshot import Snapshot
    from fzf_ai.search.view import View


def run(arguments: Arguments) -> None:
    options = arguments.content, arguments.json, arguments.limit, not arguments.no_refresh, arguments.rebuild
    print_matches(*query_and_view(arguments), *options)


def print_matches(
    query: str,
    view: View,
    content: str | None,
    json: bool = False,
    limit: int | None = None,
    refresh: bool = True,
    rebuild: bool = False,
) -> None:
    def search(snapshot: Snapshot) -> tuple[Iterable[bytes | bytearray], list[str]]:
        # Imported here, where it overlaps with the check of the stores.
        from fzf_ai.render import listing
        from fzf_ai.search.searcher import Searcher

        searcher = Searcher(snapshot)
        newest = None if query or limit is None else searcher.newest(view, limit)
        results = newest or searcher.search(query, view, limit)
        notes = [*results.notes, searcher.annotations.fault]
        if not results.rows and not snapshot.select("SELECT 1 FROM stores LIMIT 1"):
            from fzf_ai.index.stores import nothing_found

            notes = [nothing_found()]
        if json:
            records = listing.records(searcher, results, content == "match")
            return [listing.json_lines(records, len(results.rows))], notes
        if sys.stdout.isatty() and not content:
            return listing.table(searcher, results, os.get_terminal_size().columns or 80), notes
        return listing.tsv(searcher, results, content or "all"), notes

    output, notes = with_index(search, refresh, rebuild)
    for note in filter(None, notes):
        print(f"fzf-ai: {note}", file=sys.stderr)
    _widen_pipe(sys.stdout.fileno())
    with open(sys.stdout.fileno(), "wb", 1 << 16, closefd=False) as stdout:
        stdout.writelines(output)


def _widen_pipe(fd: int) -> None:
    """So that we and the reader can work at the same time."""
    if sys.platform == "linux":
        try:
            fcntl.fcntl(fd, fcntl.F_SETPIPE_SZ, 1 << 20)
        except OSError:  # not a pipe
            pass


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
    operand_choices=agents,
)
