"""fzf-ai delete"""

import os
import sys

from fzf_ai.cli.arguments import Arguments, Command, Option
from fzf_ai.errors import UserError
from fzf_ai.index.background import look_up
from fzf_ai.index.snapshot import Row, Snapshot
from fzf_ai.search.find import find
from fzf_ai.text import clean_line, plural
from fzf_ai.trash import CONSEQUENCES, files_to_trash, trash


def run(arguments: Arguments) -> None:
    def choose(snapshot: Snapshot) -> tuple[Row, list[str]]:
        row = find(snapshot, arguments.operands[0])
        return row, files_to_trash(snapshot, row)

    row, paths = look_up(choose)
    listing = "".join(f"  {clean_line(path)}\n" for path in paths)
    if not arguments.yes:
        sys.stderr.write(f"{row.agent} {clean_line(row.id)}: {row.title}\n{listing}{CONSEQUENCES}\n")
        if not os.isatty(0):
            raise UserError("there is no terminal to confirm on; add --yes")
        print("Move to the trash? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise UserError("nothing was deleted")
    trash(row.key, paths)
    print(f"moved {plural(len(paths), 'item')} to the trash:\n{listing}", end="")


COMMAND = Command(
    "Move a conversation's files to the system trash. Its kept copy, mark and summary go too.",
    run,
    "ID",
    Option("-y --yes", "do not ask"),
)
