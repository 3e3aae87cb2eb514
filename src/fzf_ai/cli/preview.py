"""fzf-ai-preview"""

from __future__ import annotations

import os
import sys

from fzf_ai.cli.arguments import Arguments, Command, Option
from fzf_ai.cli.searching import QUERY
from fzf_ai.index.background import with_index

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fzf_ai.index.snapshot import Snapshot


def run(arguments: Arguments) -> None:
    pane = [
        int(value) for name in ("COLUMNS", "LINES") if (value := os.environ.get(f"FZF_PREVIEW_{name}", "")).isdigit()
    ]
    on_screen = bool(pane) or sys.stdout.isatty()
    width = pane[0] if pane else os.get_terminal_size().columns if on_screen else 0
    height = arguments.lines or (pane[1] if pane[1:] else 0)

    def render(snapshot: Snapshot) -> str:
        from fzf_ai.render.code import Highlighter
        from fzf_ai.render.document import Layout
        from fzf_ai.render.preview import Preview
        from fzf_ai.render.style import Style, colour_allowed
        from fzf_ai.search.find import find
        from fzf_ai.search.searcher import Searcher

        searcher, row = Searcher(snapshot), find(snapshot, arguments.operands[0])
        layout = Layout(Style(on_screen and colour_allowed()), Highlighter(), width or 80 * bool(height))
        mode = "reasoning" if arguments.reasoning else "conversation"
        preview = Preview(searcher, row, searcher.terms(arguments.query or ""), layout, mode)
        return preview.page(height) + "\n" if height else preview.whole()

    sys.stdout.buffer.write(with_index(render).encode(errors="replace"))


COMMAND = Command(
    "Print a conversation's preview: all of it, or in an fzf preview pane the page at the first match.",
    run,
    "ID",
    QUERY,
    Option("--lines", "print one page of N lines, at the first match or else at the end", "N"),
    Option("--reasoning", "show the model's reasoning too"),
)
