"""The preview: a header that stays, and a window onto the conversation."""

from __future__ import annotations

from itertools import islice

from fzf_ai.errors import UserError
from fzf_ai.index.segment import TEXT
from fzf_ai.render import cells, phrases
from fzf_ai.render.document import Document, event_entries, indexed_entries
from fzf_ai.render.rows import badges
from fzf_ai.render.style import AMBER, BLUE, BOLD, DIM, RED, agent_colour
from fzf_ai.text import clean_line, plural

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fzf_ai.index.snapshot import Row
    from fzf_ai.render.document import Entry, Layout, Position
    from fzf_ai.search.searcher import Searcher
    from fzf_ai.search.view import Results

_START = (0, 0, 0)
_LINES_ABOVE_A_MATCH = 2


class Preview:
    """`mode` is "conversation", "reasoning" or "details"."""

    def __init__(self, searcher: Searcher, row: Row, results: Results, layout: Layout, mode: str) -> None:
        self.searcher = searcher
        self.row = row
        self.layout = layout
        self.mode = mode
        self.details = searcher.snapshot.details(row)
        self.terms = [] if mode == "details" else results.terms
        self.document = Document(self._entries(), row, self.terms, layout)
        self._sought = [term for term, field in results.sought if field == TEXT and self.terms]
        self._top: Position | None = None
        self._match: Position | None = None

    def _entries(self) -> list[Entry]:
        if self.mode == "details":
            from fzf_ai.render.particulars import particulars

            return [("note", particulars(self.row, self.details).encode())]
        if self.mode == "reasoning":
            from fzf_ai.index.replay import replay

            try:
                return event_entries(replay(self.details).events)
            except UserError as error:
                return [("note", clean_line(str(error)).encode())]
        return indexed_entries(self.searcher.snapshot, self.row)

    def header(self) -> list[str]:
        row, notes, style, width = self.row, self.searcher.annotations, self.layout.style, self.layout.width
        start, end = phrases.local_time(row.created), phrases.local_time(row.updated)
        facts = [
            (row.agent, agent_colour(row.agent)),
            (phrases.directory(row.cwd), BLUE),
            (clean_line(row.branch), ""),
            (clean_line(row.model), ""),
            (start if start == end else f"{start} → {end.removeprefix(start[:11])}", DIM),
            (plural(row.messages, "message"), DIM),
            *badges(self.searcher, row),
            ("ran with auto-approve" * bool(self.details.facts.auto_approve), RED),
            ("archived" * bool(self.details.facts.archived), DIM),
            ("cannot be resumed" * (not row.resume), AMBER),
        ]
        lines = [
            style.matches(cells.cut(notes.title(row), width or 1000), self.terms, BOLD),
            *style.flow(facts, width),
        ]
        for label, text in (("Next", notes.mark(row).note), ("Summary", notes.summary(row))):
            if text := text and f"{label}: {' '.join(text.split())}":
                spans = cells.wrap(text, width or len(text))
                lines += [style.matches(text[start:end], self.terms, AMBER) for start, end in spans]
        return lines

    def whole(self) -> str:
        document = self.document
        body = (document.line(position)[0] for position in document.walk(_START, 1))
        return "\n".join([*self.header(), self._rule(), *body, ""])

    def page(self, height: int, scroll: float = 0, step: int = 0) -> str:
        """After scrolling by so many pages, or going to the next or previous match."""
        document, header = self.document, self.header()[: max(height // 2 - 1, 2)]
        height = max(height - len(header) - 1, 1)
        if self._top is None:
            self._top = self._opening()
        if step:
            self._top = self._go_to_match(self._top, step)
        if scroll:
            self._top = self._moved(self._top, (round(abs(scroll) * height) or 1) * (1 if scroll > 0 else -1))
        shown = list(islice(document.walk(self._top, 1), height + 1))
        more_below = len(shown) > height
        if not more_below:
            self._top = self._moved(shown[-1], 1 - height)
            shown = list(islice(document.walk(self._top, 1), height))
        where = f"{'↑' * (self._top != _START)}{'↓' * more_below}"
        if where and len(document.entries) > 1:
            where += f" {(shown[:height][-1][0] + (not more_below)) * 100 // len(document.entries)}%"
        label = " ".join(filter(None, [self.mode.removeprefix("conversation"), where]))
        rule = self._rule(label, document.speaker(self._top))
        return "\n".join([*header, rule, *(document.line(position)[0] for position in shown[:height])])

    def lay_out(self, layout: Layout) -> None:
        """Other lines, from the same paragraph on."""
        self.layout, self._top, self._match = layout, self._top and (*self._top[:2], 0), None
        self.restyle()

    def restyle(self) -> None:
        """The same lines, in colours that have become available."""
        self.document = Document(self.document.entries, self.row, self.terms, self.layout)

    def _rule(self, label: str = "", speaker: str = "") -> str:
        left = speaker and f"─ {speaker} "
        return self.layout.style(
            left + (label and f" {label} ─").rjust((self.layout.width or 40) - len(left), "─"), DIM
        )

    def _opening(self) -> Position:
        for term in self._sought:
            for position in self.document.walk(_START, 1, [term]):
                rest = self.document.line(position)[1]
                if rest and any(start < self.layout.width for start, _ in term.spans(rest)):
                    self._match = position
                    return self._moved(position, -_LINES_ABOVE_A_MATCH)
        return self._go_to_match(_START if self.mode == "details" else self.document.end, 1)

    def _go_to_match(self, otherwise: Position, step: int) -> Position:
        """Wraps around at either end."""
        document, edge = self.document, _START if step > 0 else self.document.end
        for start in (self._match, edge) if self.terms else ():
            for position in document.walk(start, step, self.terms) if start else ():
                if document.line(position)[1] and (position != self._match or start is edge):
                    self._match = position
                    return self._moved(position, -_LINES_ABOVE_A_MATCH)
        return otherwise

    def _moved(self, position: Position, lines: int) -> Position:
        return list(islice(self.document.walk(position, 1 if lines > 0 else -1), abs(lines) + 1))[-1]
