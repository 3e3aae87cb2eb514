"""The index as the picker holds it: loaded into memory, and replaced as a refresh goes on."""

from __future__ import annotations

import time

from fzf_ai.errors import UserError, describe
from fzf_ai.index import catalog
from fzf_ai.index.snapshot import Snapshot
from fzf_ai.search.searcher import Searcher
from fzf_ai.userdata.annotations import Annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fzf_ai.index.background import BackgroundRefresh


class Library:
    def __init__(self, snapshot: Snapshot) -> None:
        self.searcher = Searcher(snapshot)
        self.searcher.live = {}
        self.refresh: BackgroundRefresh | None = None
        self.error = ""  # of the last refresh
        self.warnings: list[str] = []
        self._needs_rebuild = self._was_rebuilt = False
        self._next_load = 0.0

    @property
    def progress(self) -> str:
        if self.refresh and self.refresh.total > 20:
            return f"indexing {self.refresh.done:,} of {self.refresh.total:,}…"
        return "" if self.searcher.snapshot.generation or self.error else "indexing…"

    def use(self, snapshot: Snapshot) -> None:
        """Also reads the user's marks again."""
        live, self.searcher = self.searcher.live, Searcher(snapshot)
        self.searcher.live = live

    def reopen(self) -> None:
        self.use(Snapshot())

    def start_refresh(self) -> None:
        from fzf_ai.index.background import BackgroundRefresh

        if not self.refresh:
            self.refresh, self._needs_rebuild = BackgroundRefresh(self._needs_rebuild, _survey), False

    def stop_refresh(self) -> None:
        if self.refresh:
            self.refresh.stop()
        self.refresh = None

    def follow(self, refresh: BackgroundRefresh) -> bool:
        """Take in its next piece of news. True if the rows may have changed."""
        refresh.advance()
        is_too_soon = self.searcher.snapshot.segments and time.monotonic() < self._next_load
        if refresh.running and (is_too_soon or (refresh.total and not refresh.done)):
            return False
        live = self.searcher.live
        if not refresh.running:
            self.refresh, self.error = None, refresh.error
            self.searcher.live, self.warnings = refresh.result or (live, self.warnings)
        if self.searcher.snapshot.is_current():
            return live != self.searcher.live
        started = time.monotonic()
        self.reopen()
        self.searcher.snapshot.detach()
        self._next_load = time.monotonic() + 8 * (time.monotonic() - started)  # leave the cores to the indexer
        return True

    def discard(self, error: Exception) -> None:
        """Empty until the next refresh has rebuilt the index, if `error` says that it is damaged."""
        if isinstance(error, UserError) or self._was_rebuilt:
            raise error
        if not catalog.is_damage(error):
            raise UserError(f"cannot read the index: {describe(error)}") from error
        self.stop_refresh()
        self.searcher.snapshot.close()
        self._needs_rebuild = self._was_rebuilt = True
        self.use(Snapshot(empty=True))


def _survey() -> tuple[dict[tuple[str, str], int], list[str]]:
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
