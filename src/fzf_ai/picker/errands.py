"""The keys that borrow the terminal and then come back to the picker."""

import os
import shlex
import tempfile

from fzf_ai import places
from fzf_ai.errors import UserError, describe
from fzf_ai.index.snapshot import Row
from fzf_ai.picker import dialog
from fzf_ai.picker.keys import bound_keys
from fzf_ai.picker.state import State
from fzf_ai.render.code import Highlighter
from fzf_ai.render.document import Layout
from fzf_ai.render.preview import Preview
from fzf_ai.render.style import Style
from fzf_ai.resume.command import run_in_foreground
from fzf_ai.userdata.annotations import STATES
from fzf_ai.userdata.marks import set_mark

_TEXT_SUFFIXES = (".jsonl", ".json", ".txt")


def _run(variables: tuple[str, ...], default: str, *arguments: str, text: str | None = None) -> None:
    command = next(filter(None, (os.environ.get(name, "").strip() for name in variables)), default)
    try:
        with open("/dev/tty", "r+b", 0) as terminal:  # a widget has our own output
            argv, data = [*shlex.split(command), *arguments], text and text.encode(errors="replace")
            run_in_foreground(argv, stdin=None if data else terminal, input=data, stdout=terminal)
    except (OSError, ValueError) as error:
        raise UserError(f"cannot run {command} (${variables[-1]}): {describe(error)}") from error


def _whole(state: State, row: Row, style: Style, width: int) -> str:
    layout = Layout(style, Highlighter(), width)
    return Preview(state.searcher, row, state.listing.results, layout, "conversation").whole()


def _source(state: State, rows: list[Row]) -> None:
    source = state.searcher.snapshot.details(rows[0]).source
    if not source.key and source.path.endswith(_TEXT_SUFFIXES) and os.path.isfile(source.path):
        _run(("VISUAL", "EDITOR"), "vi", source.path)
        return
    # An editor could damage a database, and would show other conversations and credentials.
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", prefix="conversation-", suffix=".txt") as copy:
        copy.write(_whole(state, rows[0], Style(False), 0))
        copy.flush()
        _run(("VISUAL", "EDITOR"), "vi", copy.name)


def _read(state: State, rows: list[Row]) -> None:
    width = min(state.geometry.columns - 1, 120)
    pager = os.path.basename(os.environ.get("PAGER", "").strip() or "less")
    style = state.style if pager.split()[0] == "less" else Style(False)
    text = "\n".join(_whole(state, row, style, width) for row in rows)
    _run(("PAGER",), "less", *["-R"] * style.enabled, text=text)


def _help(state: State, rows: list[Row]) -> None:
    lines = [f"{key.key:<16}{key.help}" for key in bound_keys().values()]
    syntax = """\
Query   "a phrase"  !not  a | b  ^start  end$  'roughly  me:word  r:word
Filter  agent:  dir:  branch:  model:  file:  cmd:  date:<2d  is:pinned
Type to find a key; Esc goes back."""
    dialog.choose(syntax, lines)


def _name(state: State, rows: list[Row]) -> None:
    row = rows[0]
    name = dialog.ask_text(f"Your name for “{row.title}” (empty for none):", state.searcher.annotations.mark(row).name)
    set_mark(row.key, name=name)


def _note(state: State, rows: list[Row]) -> None:
    notes, row = state.searcher.annotations, rows[0]
    set_mark(row.key, note=dialog.ask_text(f"What comes next in “{notes.title(row)}”?", notes.mark(row).note))


def _state(state: State, rows: list[Row]) -> None:
    if (answer := dialog.choose("Mark it as:", [*STATES, "none of these"])) is not None:
        for row in rows:
            set_mark(row.key, state=(*STATES, "")[answer])


def _delete(state: State, rows: list[Row]) -> None:
    from fzf_ai import trash

    for row in rows:
        paths = trash.files_to_trash(state.searcher.snapshot, row)
        question = f"Move “{row.title}” to the trash? {trash.CONSEQUENCES}"
        if dialog.choose("\n".join([question, *map(places.abbreviate, paths)]), ["No", "Yes, move to the trash"]) != 1:
            return
        trash.trash(row.key, paths)
        state.notice = "moved to the trash"


ERRANDS = {
    "source": _source,
    "read": _read,
    "help": _help,
    "name": _name,
    "note": _note,
    "state": _state,
    "delete": _delete,
}
