"""fzf-ai dirty"""

from __future__ import annotations

import time

from fzf_ai.cli.arguments import JSON, Arguments, Command
from fzf_ai.cli.output import print_json, print_text, screen
from fzf_ai.cli.recover import with_rows_loaded
from fzf_ai.index.background import with_index


def run(arguments: Arguments) -> None:
    rows, now = with_index(with_rows_loaded).snapshot.rows(), time.time()

    from fzf_ai.recovery.repositories import survey
    from fzf_ai.render.recovery import dirty_list

    found = survey(rows, now)
    if arguments.json:
        print_json([{"repositories": found.counts(), "items": [entry.record() for entry in found.dirty]}])
    else:
        print_text(dirty_list(found, now, *screen()))


COMMAND = Command("List the conversations' repositories that have uncommitted changes.", run, "", JSON)
