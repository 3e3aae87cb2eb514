"""Conversations as aligned, coloured columns."""

from __future__ import annotations

import time
from collections import Counter

from fzf_ai.render import cells, phrases
from fzf_ai.render.ages import age_column
from fzf_ai.render.style import AMBER, BLUE, BOLD, CYAN, DIM, GREEN, MAGENTA, RED, agent_colour
from fzf_ai.search.passages import passages

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fzf_ai.index.snapshot import Row
    from fzf_ai.render.style import Style
    from fzf_ai.search.searcher import Searcher
    from fzf_ai.search.view import Results

_STATE_COLOURS = {"done": GREEN, "paused": AMBER, "blocked": RED, "handoff": MAGENTA}
_SAMPLE = 40  # the rows that set the column widths


def badges(searcher: Searcher, row: Row) -> list[tuple[str, str]]:
    """Labels and their colours."""
    mark = searcher.annotations.mark(row)
    candidates = (
        (mark.pinned, "★", AMBER),
        (row.key in searcher.live, "[live]", GREEN),
        (mark.state, f"[{mark.state}]", _STATE_COLOURS.get(mark.state, "")),
        (searcher.gone[row.cwd], "[gone]", RED),
        (row.key in searcher.annotations.kept, "[kept]", CYAN),
        (row.parent, "[fork]", BLUE),
        (row.automated, "[auto]", DIM),
    )
    return [(label, colour) for applies, label, colour in candidates if applies]


class RowRenderer:
    """Gives six columns: agent, age, messages, directory, title and passage. Those that do not fit are empty."""

    def __init__(self, searcher: Searcher, results: Results, style: Style, width: int, scope: str = "all") -> None:
        self.searcher = searcher
        self.results = results
        self.style = style
        self.now = time.time()
        self.terms = {name: results.terms if scope in ("all", name) else [] for name in ("cwd", "title", "agent")}
        sample, searching = results.rows[:_SAMPLE], bool(results.sought)
        self._directories: dict[str, str] = {}
        self.agent_width = min(max([6, *(len(row.agent) for row in sample)]), 14 if width > 100 else 8)
        self.messages_width = 4 if width >= (100 if searching else 70) else 0
        self.names_only = searching and width < 90 and scope != "cwd"  # the passage needs the room more
        longest = max([4, *(cells.width(self._directory_name(cwd)) for cwd in {row.cwd for row in sample})])
        share = width // 2 if scope == "cwd" else width // 5 if searching else width // 4
        self.directory_width = min(longest, share) if width >= 50 or scope == "cwd" else 0
        self.text_width = width - self.agent_width - 4 - self.messages_width - self.directory_width - 6
        self.title_width = min(self.text_width * 2 // 5, 50) if searching else self.text_width
        # A fork has its parent's title, and not every store says which conversation is a fork.
        self.namesakes = Counter((row.title, row.cwd) for row in results.rows[:300])

    def columns(self, row: Row) -> str:
        """Separated by tabs."""
        style, seconds = self.style, self.now - row.updated
        agent = style.matches(
            cells.cut(row.agent, self.agent_width).ljust(self.agent_width), self.terms["agent"], agent_colour(row.agent)
        )
        age = age_column(style, seconds)
        count = row.messages if row.messages < 10_000 else f"{row.messages // 1000}k"
        messages = style(f"{count:>4}", DIM) if self.messages_width else ""
        return f"{agent}\t{age}\t{messages}\t{self._directory(row.cwd)}\t{self._text(row)}"

    def _directory_name(self, cwd: str) -> str:
        path = phrases.directory(cwd)
        return (self.names_only and path.rpartition("/")[2]) or path

    def _directory(self, cwd: str) -> str:
        if cwd not in self._directories:
            text = cells.cut_start(self._directory_name(cwd), self.directory_width) if self.directory_width else ""
            painted = self.style.matches(text, self.terms["cwd"], f"{DIM};9" if self.searcher.gone[cwd] else BLUE)
            self._directories[cwd] = painted + cells.padding(text, self.directory_width + 1)
        return self._directories[cwd]

    def _text(self, row: Row) -> str:
        style, mark, labels = self.style, self.searcher.annotations.mark(row), badges(self.searcher, row)
        used = sum(len(label) + 1 for label, _ in labels)
        prefix = "".join(style(label, colour) + " " for label, colour in labels)
        passage, aside = self._passage(row), self._aside(row)
        room = self.title_width if passage else self.text_width * 3 // 5 if aside else self.text_width
        title = cells.cut(mark.name or phrases.without_filler(row.title), max(room - used, 8))
        used += cells.width(title)
        painted = prefix + style.matches(title, self.terms["title"], BOLD if mark.name else "")
        if passage:
            painted, used = painted + " " * (room - used), max(room, used)
        rest = cells.cut(passage or aside, self.text_width - used - 1)
        return f"{painted}\t{style.matches(rest, self.results.terms, DIM)}"

    def _passage(self, row: Row) -> str:
        room = self.text_width - self.title_width
        return next(passages(self.searcher.snapshot, row, self.results.sought, room), "")

    def _aside(self, row: Row) -> str:
        if note := self.searcher.annotations.mark(row).note:
            return "→ " + " ".join(note.split())
        if row.last_prompt != row.title and (row.parent or self.namesakes[row.title, row.cwd] > 1):
            return "› " + row.last_prompt
        return ""
