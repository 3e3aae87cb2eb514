"""What the picker shows, and the index behind it. It outlives each run of fzf."""

from __future__ import annotations

import time

from fzf_ai.errors import UserError, describe
from fzf_ai.index import catalog
from fzf_ai.index.snapshot import Snapshot
from fzf_ai.picker import first_screen
from fzf_ai.picker.first_screen import Screen
from fzf_ai.picker.geometry import Geometry
from fzf_ai.picker.listing import Listing
from fzf_ai.picker.status import Status
from fzf_ai.render.style import Style, colour_allowed
from fzf_ai.search.searcher import Searcher
from fzf_ai.search.view import Results
from fzf_ai.userdata.annotations import Annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fzf_ai.index.background import BackgroundRefresh
    from fzf_ai.index.snapshot import Row
    from fzf_ai.search.view import View

    Key = tuple[str, str]

_REMEMBERED_LISTINGS = 16


class State:
    def __init__(self, query: str, view: View, geometry: Geometry, snapshot: Snapshot | None = None) -> None:
        self._opened_with = view.replace(), Geometry(geometry.columns, geometry.lines)
        self.view = view
        self.geometry = geometry
        self.style = Style(colour_allowed())
        self.status = Status(view, self.style)
        self.notice = ""  # until the next search
        self.warnings: list[str] = []
        self.cursor: Key | None = None  # where the cursor is to go when fzf has loaded the next listing
        self.selection: list[Key] = []  # likewise
        self.refresh: BackgroundRefresh | None = None
        self.is_damaged = False
        self.searcher = Searcher(snapshot or Snapshot())
        self.searcher.live = {}
        self._listings: dict[int, Listing] = {}
        self._next_reload = 0.0
        self._texts: tuple[object, dict[str, str]] = None, {}
        self.listing = Listing(0, self.searcher, query, Results([]))

    def has_stores(self) -> bool:
        try:
            return bool(self.searcher.snapshot.select("SELECT 1 FROM stores LIMIT 1"))
        except Exception as error:
            self._discard_index(error)
            return False

    def opening_screen(self) -> Screen:
        """The newest rows can be had without loading them all, which `settle` does once fzf is on screen."""
        query, count = self.listing.query, 2 * self.geometry.lines
        try:
            self.search(query, None if query.strip() or self.cursor else self.searcher.newest(self.view, count))
            rows = self.rows_text()
        except Exception as error:
            self._discard_index(error)
            rows = ""
        return Screen(query, rows, self.texts(), self.cursor is not None)

    def settle(self, shown: Screen) -> bool:
        """False if the rows that are shown must be replaced."""
        was_recalled = not self.listing.serial
        self._adopt(self.searcher.snapshot)
        if was_recalled and self.search("") and self.rows_text() != shown.rows:
            self._listings.clear()
            return False
        if self.listing.results.is_partial:
            self.listing.results = self.searcher.search(self.listing.query, self.view)
        return not self.is_damaged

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
        listing, width = self.listing, self.geometry.list_width
        notices = list(filter(None, [self._progress(), self.notice]))
        warnings = [*filter(None, [self.searcher.annotations.fault]), *self.warnings]
        inputs = listing.results, width, notices, warnings
        if inputs != self._texts[0]:
            counted = not listing.results.is_partial and bool(listing.results.rows or not self._progress())
            footer = self.status.footer(listing, width, notices, warnings, counted)
            self._texts = inputs, self.status.frame(listing.results, width) | {"footer": footer}
        return self._texts[1].copy()

    def _progress(self) -> str:
        refresh = self.refresh
        if refresh and refresh.total > 20:
            return f"indexing {refresh.done:,} of {refresh.total:,}…"
        return "" if self.searcher.snapshot.generation or self.notice else "indexing…"

    def start_refresh(self) -> None:
        from fzf_ai.index.background import BackgroundRefresh

        if not self.refresh:
            self.refresh, self.is_damaged = BackgroundRefresh(self.is_damaged, _survey), False

    def stop_refresh(self) -> None:
        if self.refresh:
            self.refresh.stop()
        self.refresh = None

    def follow_refresh(self) -> bool:
        """Take in its next piece of news. True if the rows may have changed."""
        assert self.refresh
        refresh, live = self.refresh, self.searcher.live
        refresh.advance()
        if refresh.running and time.monotonic() < self._next_reload:
            return False
        if not refresh.running:
            self.refresh = None
            self.notice = refresh.error or self.notice
            live, self.warnings = refresh.result or (live, self.warnings)
        started, is_new = time.monotonic(), not self.searcher.snapshot.is_current()
        changed, self.searcher.live = is_new or live != self.searcher.live, live
        if is_new:
            self._adopt(Snapshot())
            self._next_reload = time.monotonic() + 8 * (time.monotonic() - started)  # leave the cores to the indexer
        return changed

    def reload_annotations(self) -> None:
        self._renew(self.searcher.snapshot)

    def reopen_index(self) -> None:
        self._renew(Snapshot())

    def _renew(self, snapshot: Snapshot) -> None:
        live, self.searcher = self.searcher.live, Searcher(snapshot, Annotations())
        self.searcher.live = live

    def _adopt(self, snapshot: Snapshot) -> None:
        try:
            snapshot.detach()
        except Exception as error:
            snapshot.close()
            self._discard_index(error)
        else:
            if snapshot is not self.searcher.snapshot:
                self._renew(snapshot)

    def _discard_index(self, error: Exception) -> None:
        if not catalog.is_damage(error):
            raise UserError(f"cannot read the index: {describe(error)}") from error
        self.searcher.snapshot.close()
        self.is_damaged = True
        self._renew(Snapshot(empty=True))
        self.search(self.listing.query)


def _survey() -> tuple[dict[Key, int], list[str]]:
    """What is slow to find out and can come late: the open conversations, and the warnings."""
    from fzf_ai import expiry
    from fzf_ai.index import health
    from fzf_ai.live import running_conversations

    snapshot = Snapshot()
    warnings = [*health.warnings(snapshot), *expiry.warnings(snapshot, Annotations().kept)]
    running = running_conversations()
    listed = snapshot.with_keys(running)
    snapshot.close()
    return {row.key: running[row.key] for row in listed}, warnings
