"""The preview pane. The picker scrolls it, so that only the lines on screen are ever laid out."""

from __future__ import annotations

from fzf_ai.errors import UserError
from fzf_ai.picker.invocation import PREVIEW_STEPS
from fzf_ai.render.code import Highlighter
from fzf_ai.render.document import Layout
from fzf_ai.render.preview import Preview
from fzf_ai.text import clean_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fzf_ai.picker.listing import Listing
    from fzf_ai.picker.wire import Request
    from fzf_ai.render.style import Style

_REMEMBERED = 12


class Pane:
    def __init__(self, style: Style) -> None:
        self.style = style
        self.mode = "conversation"
        self.wrap = True
        self.size = 0, 0  # columns and lines, as fzf last gave them
        self.highlighter = Highlighter(patient=True)
        self._previews: dict[object, Preview] = {}
        self._neighbours: list[tuple[Listing, int]] = []  # whose previews may be asked for next

    def answer(self, request: Request, found: tuple[Listing, int] | None) -> str:
        self.size = request.pane_columns, request.pane_lines
        if not found:
            return ""
        listing, index = found
        self._neighbours = [(listing, index - 1), (listing, index + 1)]
        return self._page(listing, index)

    def step(self, name: str, found: tuple[Listing, int] | None) -> None:
        """Apart from `answer`, because fzf drops all but the last of a quick run of previews."""
        if found and self.size[0]:
            self._page(*found, *PREVIEW_STEPS[name])

    def _page(self, listing: Listing, index: int, scroll: float = 0, step: int = 0) -> str:
        row, (columns, lines) = listing.results.rows[index], self.size
        # Not by listing, so that a refresh does not lose the place of someone who is reading.
        key = row.key, row.messages, row.updated, listing.query, self.mode
        preview = self._previews.pop(key, None)
        layout = Layout(self.style, self.highlighter, columns, self.wrap)
        if preview and (preview.layout.width, preview.layout.wrap) != (columns, self.wrap):
            preview.lay_out(layout)
        if preview is None:
            try:
                preview = Preview(listing.searcher, row, listing.results, layout, self.mode)
            except UserError as error:
                return clean_line(str(error))
        preview.searcher, preview.row = listing.searcher, row
        self._previews[key] = preview
        if len(self._previews) > _REMEMBERED:
            del self._previews[next(iter(self._previews))]
        return preview.page(lines, scroll, step)

    def prepare(self, listing: Listing, index: int) -> None:
        if self.size[0] and self.mode != "reasoning" and 0 <= index < len(listing.results.rows):
            self._page(listing, index)

    @property
    def has_work(self) -> bool:
        return bool(self._neighbours or self.highlighter.wanted)

    def work_ahead(self) -> bool:
        """Lay out a neighbour, or load a language that a page went without. True if pages now look different."""
        if self._neighbours:
            self.prepare(*self._neighbours.pop())
        elif self.highlighter.wanted:
            self.highlighter.load(next(iter(self.highlighter.wanted)))
            for preview in self._previews.values():
                preview.restyle()
            return True
        return False
