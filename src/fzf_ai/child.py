"""A forked process that sends plain values to its parent. `multiprocessing` takes longer to import than a search."""

from __future__ import annotations

import marshal
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    Send = Callable[[Any], None]

_SIGKILL = 9  # the `signal` module imports `enum`
_pipes: list[int] = []  # read ends, which a later child must not hold open


class Child:
    """Runs `work(send)`. If the parent dies, the child ends at its next `send`."""

    def __init__(self, work: Callable[[Send], object]) -> None:
        self.fd, writer = os.pipe()
        _pipes.append(self.fd)
        self.pid = os.fork()
        if self.pid == 0:
            _run(work, writer)
        os.close(writer)

    def fileno(self) -> int:
        return self.fd

    def receive(self) -> Any:
        """The next value; EOFError once the child has ended."""
        return marshal.loads(self._read(int.from_bytes(self._read(4))))

    def _read(self, size: int) -> bytes:
        pieces = []
        while size:
            pieces.append(os.read(self.fd, min(size, 1 << 16)))
            if not pieces[-1]:
                raise EOFError
            size -= len(pieces[-1])
        return b"".join(pieces)

    def stop(self, signal: int = _SIGKILL) -> None:
        os.kill(self.pid, signal)
        _pipes.remove(self.fd)
        os.close(self.fd)
        os.waitpid(self.pid, 0)


def _run(work: Callable[[Send], object], writer: int) -> None:
    def send(value: Any) -> None:
        data = marshal.dumps(value)
        pipe.write(len(data).to_bytes(4) + data)
        pipe.flush()

    try:
        while _pipes:
            os.close(_pipes.pop())
        with open(writer, "wb") as pipe:
            work(send)
    except (BrokenPipeError, KeyboardInterrupt, SystemExit):
        pass
    except BaseException:
        import traceback

        traceback.print_exc()
    finally:
        os._exit(0)


def in_parallel(task: Callable[[int], Any], count: int, workers: int, prepare: Callable[[], object]) -> Iterator[Any]:
    """The results of `task(0)` to `task(count - 1)`, started in that order and given as they finish.

    Each worker first calls `prepare`. Results are missing if a worker is killed.
    """
    if min(count, workers) < 2:
        yield from map(task, range(count))
        return
    from select import select

    def work(send: Send) -> None:
        prepare()
        os.close(feed)
        while number := os.read(queue, 4):
            send(task(int.from_bytes(number)))

    queue, feed = os.pipe()
    numbers = iter(range(count))
    children: list[Child] = []

    def offer_next() -> None:
        nonlocal feed
        if (number := next(numbers, None)) is not None:
            os.write(feed, number.to_bytes(4))
        elif feed >= 0:
            os.close(feed)
            feed = -1

    try:
        children.extend(Child(work) for _ in range(min(count, workers)))
        for _ in range(2 * len(children) + 1):  # so that no worker waits while a result is stored
            offer_next()
        while children:
            for child in select(children, [], [])[0]:
                try:
                    result = child.receive()
                except EOFError:
                    children.remove(child)
                    child.stop()
                else:
                    offer_next()
                    yield result
    finally:
        for child in children:
            child.stop()
        os.close(queue)
        if feed >= 0:
            os.close(feed)
