"""Questions to the user, each a small fzf of its own."""

import os
import subprocess
from collections.abc import Sequence

from fzf_ai.picker import fzf_program
from fzf_ai.picker.invocation import POPUP_OPTION, base_command
from fzf_ai.render import cells
from fzf_ai.text import clean_line

popup_columns = 0  # set if the picker is a tmux popup, so that its questions are too


def _run(question: str, lines: Sequence[str], *options: str) -> str | None:
    with open("/dev/tty", "rb", 0) as terminal:
        width = (popup_columns or os.get_terminal_size(terminal.fileno()).columns or 80) - 4
    texts = map(clean_line, question.split("\n"))
    header = "\n".join(text[start:end] for text in texts for start, end in cells.wrap(text, width))
    result = subprocess.run(
        [*base_command(), f"--header={header}", "--header-first", *[POPUP_OPTION] * bool(popup_columns), *options],
        input="".join(f"{line}\n" for line in lines),
        stdout=subprocess.PIPE,
        env=fzf_program.environment(),
        encoding="utf-8",
        errors="replace",
    )
    return result.stdout.removesuffix("\n") if result.returncode == 0 else None


def choose(question: str, answers: Sequence[str]) -> int | None:
    """None if the user backs out."""
    lines = [f"{number}\t{clean_line(answer)}" for number, answer in enumerate(answers)]
    chosen = _run(question, lines, "--with-nth=2..", "--accept-nth=1", "--exact", "--no-sort", "--wrap")
    return None if chosen is None else int(chosen)


def ask_text(question: str, current: str) -> str | None:
    return _run(question, [], "--disabled", f"--query={clean_line(current)}", "--bind=enter:print-query")
