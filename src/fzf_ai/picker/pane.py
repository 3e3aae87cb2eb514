"""The preview pane. The picker scrolls it, so that only the lines on screen are ever laid out."""

from __future__ import annotations

from fzf_ai.render.code import Highlighter
from fzf_ai.render.document import Layout
from fzf_ai.render.preview import Preview

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fzf_ai.picker.listing import Listing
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

    def page(self, listing: Listing, index: int, scroll: float = 0, step: int = 0) -> str:
        row, (columns, lines) = listing.results.rows[index], self.size
        # Not by listing, so that a refresh does not lose the place of someone who is reading.
        key = row.key, row.messages, row.updated, listing.query, self.mode, self.wrap, columns
        preview = self._previews.pop(key, None)
        if preview is None:
            layout = Layout(self.style, self.highlighter, columns, self.wrap)
            preview = Preview(listing.searcher, row, listing.results, layout, self.mode)
        preview.searcher, preview.row = listing.searcher, row
        self._previews[key] = preview
        if len(self._previews) > _REMEMBERED:
            del self._previews[next(iter(self._previews))]
        return preview.page(lines, scroll, step)

    def toggle(self, mode: str) -> None:
        self.mode = "conversation" if self.mode == mode else mode

    def load_language(self) -> None:
        """One of those that a page went without."""
        self.highlighter.load(next(iter(self.highlighter.wanted)))
        for preview in self._previews.values():
            preview.restyle()
