"""A conversation's goal, files and end, from the index alone."""

from dataclasses import dataclass

from fzf_ai.index.collector import TITLE_CHARACTERS
from fzf_ai.index.segment import FILES, USER_MARK
from fzf_ai.index.snapshot import Row, Snapshot
from fzf_ai.render.document import indexed_entries
from fzf_ai.text import clean_line, one_line

INTERRUPTIONS = {"user": "unanswered prompt", "tool": "unfinished tool call"}  # by `Tally.ended_with`


@dataclass(frozen=True)
class Outline:
    messages: list[tuple[str, str]]  # role and text
    goal: str
    files: list[str]
    stopped: str  # one line


def outline(snapshot: Snapshot, row: Row) -> Outline:
    tally = snapshot.details(row).tally
    entries = [(kind, data.decode()) for kind, data in indexed_entries(snapshot, row)]
    prompts = [text for kind, text in entries if kind == "user"]
    goal = next((text for text in prompts if one_line(text, TITLE_CHARACTERS) == tally.opening), tally.opening)
    paths = [path for part in snapshot.read(row.number, FILES) for path in bytes(part).split(USER_MARK) if path]
    files = list(dict.fromkeys(relative(clean_line(path.decode()), row) for path in paths))
    kind, last = entries[-1] if entries else ("", "")
    if kind == "tools":
        last = last.rpartition("\n")[2].replace(f"\t{row.cwd}/", "\t")
    stopped = f"{INTERRUPTIONS.get(tally.ended_with, 'last reply')}: {one_line(last, TITLE_CHARACTERS)}"
    return Outline([entry for entry in entries if entry[0] != "tools"], goal, files, stopped)


def relative(path: str, row: Row) -> str:
    return path.removeprefix(row.cwd + "/") if row.cwd else path
