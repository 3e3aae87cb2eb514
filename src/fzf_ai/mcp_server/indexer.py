"""Keeps the index fresh for a server that has threads, and so must not fork."""

import gc
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from fzf_ai import config
from fzf_ai.child import Child
from fzf_ai.errors import UserError, describe
from fzf_ai.index.background import with_index
from fzf_ai.index.refresh import refresh
from fzf_ai.index.snapshot import Snapshot
from fzf_ai.search.searcher import Searcher

T = TypeVar("T")


class Indexer:
    """A process that refreshes on request, and ends with its parent. Make it before any thread starts."""

    def __init__(self) -> None:
        requests, self._requests = os.pipe()

        def work(send: Callable[[Any], None]) -> None:
            os.close(self._requests)
            _serve(requests, send)

        self._child = Child(work)
        os.close(requests)
        self._turn = threading.Lock()
        self._refreshing = False
        self._latest = Snapshot(empty=True)

    @contextmanager
    def reading(self, use: Callable[[Searcher], T]) -> Iterator[T]:
        """As `with_index`. Calls take turns at `use`, so what is slow or has effects belongs in the `with` block."""
        opened: list[Snapshot] = []

        def use_snapshot(snapshot: Snapshot) -> T:
            opened.append(snapshot)
            snapshot.reuse(self._latest)
            return use(Searcher(snapshot))

        try:
            with self._turn:
                result = with_index(use_snapshot, start=self._start)
            yield result
            self._latest = opened[-1]
        finally:
            for snapshot in opened:
                snapshot.close()

    def read(self, use: Callable[[Searcher], T]) -> T:
        with self.reading(use) as result:
            return result

    def _start(self, rebuild: bool) -> "Indexer":
        self._refreshing = True
        try:
            os.write(self._requests, bytes([rebuild]))
        except BrokenPipeError:  # `finish` reports it
            pass
        return self

    def finish(self) -> None:
        if error := self._answer():
            raise UserError(error)

    def stop(self) -> None:
        self._answer()  # or the next call would take it for its own

    def _answer(self) -> str:
        if not self._refreshing:
            return ""
        self._refreshing = False
        try:
            return str(self._child.receive())
        except EOFError:
            return "the indexing process has ended; restart the fzf-ai MCP server"


def _serve(requests: int, send: Callable[[Any], None]) -> None:
    with open(os.devnull, "r+b") as nothing:
        for protocol_stream in (0, 1):
            os.dup2(nothing.fileno(), protocol_stream)
    gc.freeze()
    while request := os.read(requests, 1):
        config.forget()
        try:
            refresh(rebuild=bool(request[0]))
        except Exception as error:
            send(describe(error))
        else:
            send("")
        gc.collect()  # between requests only, where it delays no answer
