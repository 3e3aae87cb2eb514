"""Runs a refresh beside the work that does not need it."""

from __future__ import annotations

import sys

from fzf_ai.child import Child
from fzf_ai.errors import UserError
from fzf_ai.index import catalog
from fzf_ai.index.snapshot import Snapshot
from fzf_ai.text import plural

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, Protocol, TypeVar

    T = TypeVar("T")

    class Refresh(Protocol):
        def finish(self) -> None: ...
        def stop(self) -> None: ...


_SIGINT = 2  # unlike a kill, it lets the refresh stop its workers


class BackgroundRefresh:
    """No catalog connection may be open when this starts: SQLite's locks do not survive a fork."""

    def __init__(self, rebuild: bool = False, afterwards: Callable[[], Any] = lambda: None) -> None:
        def work(send: Callable[[Any], None]) -> None:
            from fzf_ai.index.refresh import refresh

            try:
                losses = refresh(lambda done, total: send(("progress", (done, total))), rebuild)
                send(("done", (losses, afterwards())))
            except UserError as error:
                send(("error", str(error)))

        self.child = Child(work)
        self.running = True
        self.done = self.total = 0
        self.losses = [0, 0]  # records and files
        self.error = ""
        self.result: Any = None  # of `afterwards`

    def advance(self) -> None:
        """Wait for the next piece of news."""
        try:
            kind, value = self.child.receive()
        except EOFError:
            kind, value = "error", "indexing stopped unexpectedly"
        if kind == "progress":
            self.done, self.total = value
            return
        if kind == "done":
            self.losses, self.result = value
        else:
            self.error = value
        self.stop()

    def stop(self) -> None:
        if self.running:
            self.running = False
            self.child.stop(_SIGINT)

    def finish(self) -> None:
        """Wait for the end, with progress if stderr is a terminal."""
        shown = False
        while self.running:
            self.advance()
            if self.running and sys.stderr.isatty():
                news = f"indexing {self.done:,} of {self.total:,}" if self.total else "waiting for another indexer"
                print(f"\rfzf-ai: {news}\x1b[K", end="", file=sys.stderr, flush=True)
                shown = True
        if shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
        if self.error:
            raise UserError(self.error)
        if any(self.losses):
            print(f"fzf-ai: skipped {describe_losses(*self.losses)}; see `fzf-ai doctor`", file=sys.stderr)


def describe_losses(records: int, files: int) -> str:
    counts = (records, "damaged record"), (files, "unreadable file")
    return " and ".join(plural(count, noun) for count, noun in counts if count)


def look_up(use: Callable[[Snapshot], T]) -> T:
    """Like `with_index`, for a command that goes on to write: it leaves no catalog connection open."""
    snapshot, result = with_index(lambda snapshot: (snapshot, use(snapshot)))
    snapshot.close()
    return result


def with_index(
    use: Callable[[Snapshot], T],
    refresh: bool = True,
    rebuild: bool = False,
    start: Callable[[bool], Refresh] = BackgroundRefresh,
) -> T:
    """`use` of an up-to-date index. It is tried while the stores are checked, and repeated if they had changed."""
    snapshot, background = None, None
    try:
        if refresh or rebuild:
            background = start(rebuild)
        if not rebuild:
            snapshot = Snapshot()
        failure: Exception | None = None
        if snapshot and snapshot.generation:
            try:
                result = use(snapshot)
            except Exception as error:
                failure = error
        if background:
            background.finish()
        if not (snapshot and snapshot.generation and (not background or snapshot.is_current())):
            if snapshot:
                snapshot.close()
            if not background:  # even a search without a refresh needs an index
                (background := start(False)).finish()
            snapshot, failure = _after_any_rebuild(start), None
            try:
                result = use(snapshot)
            except Exception as error:
                failure = error
        if not failure:
            return result
        if not catalog.is_damage(failure):
            raise failure
        snapshot.close()
        (background := start(True)).finish()
        return use(_after_any_rebuild(start))
    finally:
        if background:
            background.stop()


def _after_any_rebuild(start: Callable[[bool], Refresh]) -> Snapshot:
    """Another process may have thrown the index away since our refresh."""
    for _ in range(5):
        if (snapshot := Snapshot()).generation:
            break
        refresh = start(False)
        try:
            refresh.finish()
        finally:
            refresh.stop()
    return snapshot
