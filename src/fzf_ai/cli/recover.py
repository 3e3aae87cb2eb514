"""fzf-ai recover"""

from __future__ import annotations

import time

from fzf_ai.cli.arguments import JSON, Arguments, Command, Option, UsageError
from fzf_ai.cli.output import print_json, print_notes, print_text, screen
from fzf_ai.index.background import with_index
from fzf_ai.search.view import View

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fzf_ai.index.snapshot import Snapshot
    from fzf_ai.search.searcher import Searcher


def run(arguments: Arguments) -> int:
    hours = _hours(arguments.operands[0]) if arguments.operands else None
    if arguments.pick and arguments.json:
        raise UsageError("--pick and --json cannot be combined")
    searcher = with_index(with_rows_loaded)

    from fzf_ai.recovery.unfinished import DEFAULT_HOURS, Recovery
    from fzf_ai.render.recovery import recovery_list

    recovery = Recovery(searcher, DEFAULT_HOURS if hours is None else hours, time.time())
    print_notes([searcher.annotations.fault])
    if arguments.pick and recovery.items:
        from fzf_ai.cli.pick import open_picker

        view = View()
        view.only = [item.row.key for item in recovery.items]
        view.automated = any(item.row.automated for item in recovery.items)
        searcher.snapshot.close()  # the picker forks
        return open_picker("", view)
    if arguments.json:
        print_json([recovery.overview() | {"items": list(map(recovery.record, recovery.items))}])
    else:
        print_text(recovery_list(recovery, *screen()))
    return 0


def with_rows_loaded(snapshot: Snapshot) -> Searcher:
    """The slow start, done while the stores are checked. Git runs afterwards, so that it runs only once."""
    import fzf_ai.render.recovery  # noqa: F401
    from fzf_ai.search.searcher import Searcher

    snapshot.rows()
    return Searcher(snapshot)


def _hours(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or len(text) > 12:
        raise UsageError(f"HOURS takes a number, such as 48, not {text!r}")
    return float(text)


COMMAND = Command(
    "List what to pick up after a crash. That is interrupted conversations, those active in the last HOURS "
    "(default 24), and uncommitted changes.",
    run,
    "[HOURS]",
    Option("--pick", "open the list in the picker"),
    JSON,
)
