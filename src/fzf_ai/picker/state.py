"""What the picker shows. It outlives each run of fzf."""

from __future__ import annotations

from fzf_ai.errors import UserError
from fzf_ai.index.snapshot import Snapshot
from fzf_ai.picker import first_screen
from fzf_ai.picker.first_screen import Screen
from fzf_ai.picker.geometry import Geometry
from fzf_ai.picker.library import Library
from fzf_ai.picker.listing import Listing
from fzf_ai.picker.status import Status
from fzf_ai.render.style import Style, colour_allowed
from fzf_ai.search.view import Results

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fzf_ai.index.snapshot import Row
    from fzf_ai.search.searcher import Searcher
    from fzf_ai.search.view import View

_REMEMBERED_LISTINGS = 16


class State:
    def __init__(self, query: str, view: View, geometry: Geometry, snapshot: Snapshot | None = None) -> None:
        self.view = view
        self.geometry = geometry
        self.library = Library(snapshot or Snapshot())
        self.style = Style(colour_allowed())
        self.status = Status(view, self.style)
        self.notice = ""  # until the next search
        self.cursor: tuple[str, str] | None = None  # where the cursor is to go once fzf has loaded the listing
        self.selection: list[tuple[str, str]] = []  # likewise
        self.listing = Listing(0, self.searcher, query, Results([]))
        self._listings: dict[int, Listing] = {}
        self._opened_with = view.replace(), Geometry(geometry.columns, geometry.lines)
        self._texts: tuple[object, dict[str, str]] = None, {}

    @property
    def searcher(self) -> Searcher:
        return self.library.searcher

    def opening_screen(self) -> Screen:
        """The newest rows can be had without loading them all, which `settle` does once fzf is on screen."""
        query, count = self.listing.query, 2 * self.geometry.lines
        try:
            self.search(query, None if query.strip() or self.cursor else self.searcher.newest(self.view, count))
            return Screen(query, self.rows_text(), self.texts(), self.cursor is not None)
        except Exception as error:
            self.library.discard(error)
            return self.opening_screen()

    def settle(self, shown: Screen) -> bool:
        """False if the rows that are shown must be replaced."""
        self.searcher.snapshot.detach()
        if not self.listing.serial:  # they were recalled, not searched for
            self.search("")
            if self.rows_text() != shown.rows:
                self._listings.clear()
                return False
        elif self.listing.results.is_partial:
            self.listing.results = self.searcher.search(self.listing.query, self.view)
        return True

    def remember_first_screen(self) -> None:
        view, geometry = self._opened_with
        circumstances = first_screen.circumstances(view, geometry)
        if view.only is None and not first_screen.recall(view, geometry) and self.searcher.snapshot.is_current():
            fresh = State("", view, geometry, self.searcher.snapshot)
            listing = fresh.search("")
            times = [row.updated for row in listing.results.rows[: listing.shown]]
            first_screen.remember(Screen("", fresh.rows_text(), fresh.texts()), times, circumstances)

    def warm_up(self) -> None:
        """The first search is slow with loading code and mapping pages; better that it is not the user's."""
        if not self.listing.query:
            self.searcher.search("the", self.view)

    def search(self, query: str, results: Results | None = None) -> Listing:
        try:
            results = results or self.searcher.search(query, self.view)
        except UserError as error:
            results, self.notice = Results([]), str(error)
        self.listing = listing = Listing(self.listing.serial + 1, self.searcher, query, results)
        self._listings[listing.serial] = listing
        self._listings.pop(listing.serial - _REMEMBERED_LISTINGS, None)
        wanted = [listing.position_of(key) for key in filter(None, [self.cursor, *self.selection])]
        listing.reach(max([0, *wanted]) + self.geometry.lines * 5 // 4)
        return listing

    def rows_text(self) -> str:
        return self.listing.text(self.style, self.geometry.list_width, self.view.scope)

    def locate(self, token: str) -> tuple[Listing, int] | None:
        """The listing that a line of fzf's came from, and its place there."""
        serial, _, index = token.partition(".")
        listing = self._listings.get(int(serial)) if serial.isdigit() else None
        return (listing, int(index)) if listing and int(index) < len(listing.results.rows) else None

    def rows_of(self, tokens: list[str]) -> list[Row]:
        return [listing.results.rows[index] for listing, index in filter(None, map(self.locate, tokens))]

    def texts(self) -> dict[str, str]:
        """The prompt, header, list-label and footer."""
        listing, library, width = self.listing, self.library, self.geometry.list_width
        notices = list(filter(None, [library.progress, library.error, self.notice]))
        warnings = [*filter(None, [self.searcher.annotations.fault]), *library.warnings]
        inputs = listing.results, width, self.geometry.lines, notices, warnings
        if inputs != self._texts[0]:
            counted = not listing.results.is_partial and bool(listing.results.rows or not library.progress)
            footer = self.status.footer(listing, self.geometry, notices, warnings, counted)
            self._texts = inputs, self.status.frame(listing.results, width) | {"footer": footer}
        return self._texts[1].copy()
