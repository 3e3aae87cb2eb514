"""One search's results as fzf's input."""

from __future__ import annotations

from fzf_ai.render.rows import RowRenderer
from fzf_ai.text import clean_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fzf_ai.render.style import Style
    from fzf_ai.search.searcher import Searcher
    from fzf_ai.search.view import Results


class Listing:
    """fzf is given the first `shown` rows; more follow when the cursor nears their end."""

    def __init__(self, serial: int, searcher: Searcher, query: str, results: Results) -> None:
        self.serial = serial
        self.searcher = searcher
        self.query = query
        self.results = results
        self.shown = 0

    def reach(self, count: int) -> None:
        self.shown = max(self.shown, min(count, len(self.results.rows)))

    def position_of(self, key: tuple[str, str]) -> int:
        """From 1; 0 if it is not here."""
        return next((at for at, row in enumerate(self.results.rows, 1) if row.id == key[1] and row.key == key), 0)

    def text(self, style: Style, width: int, scope: str) -> str:
        columns = RowRenderer(self.searcher, self.results, style, width, scope).columns
        return "".join(
            f"{row.agent}\t{clean_line(row.id)}\t{clean_line(row.source)}\t{columns(row)}\t{self.serial}.{index}\n"
            for index, row in enumerate(self.results.rows[: self.shown])
        )
