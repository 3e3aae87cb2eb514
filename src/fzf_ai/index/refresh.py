"""Brings the index up to date with the stores."""

from __future__ import annotations

import fcntl
import marshal
import os
import sqlite3
import time
from itertools import count

from fzf_ai import config, places
from fzf_ai.agents.reader import Source
from fzf_ai.child import in_parallel
from fzf_ai.errors import UserError, describe
from fzf_ai.index import catalog, stores
from fzf_ai.index.compaction import compact, sweep
from fzf_ai.index.segment import CacheWriteError, DamagedIndexError, segment_path, segment_stamp
from fzf_ai.index.writer import Writer
from fzf_ai.userdata import kept

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from fzf_ai.index.batch import Job

    Progress = Callable[[int, int], object]

_LOCK_NAME = "lock"
_NOTE_STORE = """
    INSERT INTO stores (agent, root, device) VALUES (?, ?, ?)
    ON CONFLICT (agent, root) DO UPDATE SET device = excluded.device RETURNING number"""
_DEPENDENCIES = "SELECT store, name, path FROM dependencies CROSS JOIN sources USING (number)"


def worker_count() -> int:
    wanted = os.environ.get("FZFAI_INDEX_JOBS", "").strip()
    if not wanted:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return min(cores or 1, 8)
    if not wanted.isdecimal() or not 1 <= int(wanted) <= 256:
        raise UserError(f"FZFAI_INDEX_JOBS must be a whole number from 1 to 256, not {wanted!r}")
    return int(wanted)


def refresh(progress: Progress = lambda done, total: None, rebuild: bool = False, purge: bool = False) -> list[int]:
    """Gives the number of records and of files that were lost in what it read.

    `progress(done, total)` is called after each change, and with (0, 0) while another process is writing.
    `purge` also erases the text of conversations that have left the index.
    """
    directory, workers = places.index_directory(), worker_count()
    try:
        places.make_private_directory(directory)
        with open(os.path.join(directory, _LOCK_NAME), "wb", opener=places.open_private) as lock:
            _acquire(lock.fileno(), progress)
            try:
                connection = catalog.connect(directory)
                if rebuild:  # beside the old index, which others can search meanwhile
                    connection.close()
                    connection = catalog.draft(directory)
                return _Pass(directory, connection, workers, lock.fileno(), progress).run(purge, is_draft=rebuild)
            except Exception as error:
                if not catalog.is_damage(error):
                    raise
            # There is nothing to search meanwhile, so rows are shown as they are read.
            connection = catalog.publish(catalog.draft(directory), directory)
            sweep(directory, set())
            return _Pass(directory, connection, workers, lock.fileno(), progress).run(purge)
    except BrokenPipeError:
        raise
    except (OSError, sqlite3.Error, CacheWriteError) as error:
        reason = str(error) if isinstance(error, CacheWriteError) else describe(error)
        if isinstance(error, sqlite3.Error) and "I/O" in reason:
            reason += "; is the disk full?"
        if isinstance(error, OSError) and isinstance(error.filename, str) and error.filename != directory:
            reason = f"{error.filename.removeprefix(directory + '/')}: {reason}"
        raise UserError(f"cannot write the index in {directory}: {reason}") from error


def _acquire(lock: int, progress: Progress) -> None:
    """The lock dies with its process."""
    for attempt in count(1):
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return
        except BlockingIOError:
            time.sleep(0.01)
            if attempt % 20 == 0:
                progress(0, 0)


class _Pass:
    def __init__(
        self, directory: str, connection: sqlite3.Connection, workers: int, lock: int, progress: Progress
    ) -> None:
        self.directory = directory
        self.workers = workers
        self.lock = lock
        self.progress = progress
        self.connection = connection
        self.writer = Writer(self.connection)
        self.known: dict[int, dict[bytes, str]] = {}
        self.problems: dict[int, list[tuple[str, str]]] = {}
        self.copies: tuple[int, int, bytes | None] | None = None  # the number, device and memory of their store
        self.lost_records = 0

    def run(self, purge: bool, is_draft: bool = False) -> list[int]:
        try:
            self.check_segments()
            changes = self.connection.total_changes
            if jobs := self.find_jobs():
                self.read(jobs)
            if self.copies or config.load().keep == "all" or os.path.exists(kept.directory()):
                self.tend_copies()
            self.note_problems()
            if purge or is_draft or self.connection.total_changes != changes:
                with self.writer:
                    self.writer.resolve_digests()
                if is_draft:
                    self.connection = self.writer.connection = catalog.publish(self.connection, self.directory)
                compact(self.writer, self.directory, purge)
            return [self.lost_records, sum(map(len, self.problems.values()))]
        finally:
            self.connection.close()

    def in_parallel(self, task: Callable[[int], Any], tasks: int, spare_cores: int = 0) -> Any:
        # A worker that outlived a killed writer would otherwise hold its lock.
        return in_parallel(task, tasks, self.workers - spare_cores, lambda: os.close(self.lock))

    def check_segments(self) -> None:
        for number, stamp in self.connection.execute("SELECT number, stamp FROM segments").fetchall():
            path = segment_path(self.directory, number)
            if not os.path.isfile(path) or segment_stamp(os.stat(path)) != stamp:
                raise DamagedIndexError(path)

    def open_stores(self) -> list[tuple[int, str, str, Any]]:
        """The stores to scan, with their numbers and memories. Those that are no more leave the index."""
        run = self.connection.execute
        indexed = {
            (agent, os.fsdecode(root)): (number, device, memory)
            for number, agent, root, device, memory in run("SELECT number, agent, root, device, memory FROM stores")
        }
        self.copies = indexed.pop((kept.STORE, kept.directory()), None)
        found = []
        for agent, root in stores.locations():
            number, device, memory = indexed.get((agent, root), (0, 0, None))
            if number and stores.is_out_of_reach(root, device):
                self.problems[indexed.pop((agent, root))[0]] = [(root, stores.OUT_OF_REACH)]
            elif os.path.exists(root):
                indexed.pop((agent, root), None)
                if (now := os.stat(root).st_dev) != device:
                    (number,) = run(_NOTE_STORE, (agent, os.fsencode(root), now)).fetchall()[0]
                found.append((number, agent, root, memory and marshal.loads(memory)))
        for number, _, _ in indexed.values():
            with self.writer:
                self.writer.remove(number, list(self.stamps(number)))
                run("DELETE FROM stores WHERE number = ?", (number,))
        return found

    def stamps(self, store: int) -> dict[bytes, str]:
        return dict(self.connection.execute("SELECT name, stamp FROM sources WHERE store = ?", (store,)))

    def find_jobs(self) -> list[Job]:
        found = self.open_stores()
        self.known = {number: self.stamps(number) for number, *_ in found}
        for store, name, path in self.connection.execute(_DEPENDENCIES).fetchall():
            if store in self.known and not os.path.exists(path):
                self.known[store][name] = ""  # part of its text is gone or has moved

        def scan(position: int) -> Any:
            number, agent, root, memory = found[position]
            return position, stores.find_changes(agent, root, self.known[number], memory)

        jobs = []
        searching = any(self.known.values())  # then one core is left to the search that runs meanwhile
        for position, (changed, gone, memory, problems) in self.in_parallel(scan, len(found), spare_cores=searching):
            number, agent, root, _ = found[position]
            self.problems[number] = problems
            if gone or memory is not None:
                with self.writer:
                    self.writer.remove(number, gone)
                    self.writer.remember(number, memory)
            if changed:
                from fzf_ai.index.batch import Job

                jobs += [Job(number, agent, root, Source(*fields)) for fields in changed]
        return jobs

    def tend_copies(self) -> None:
        """After the stores, since what they hold decides which copies are behind and which stand in."""
        from fzf_ai.index.copies import Copies

        place = kept.STORE, os.fsencode(kept.directory()), 0
        store, _, memory = self.copies or (self.connection.execute(_NOTE_STORE, place).fetchall()[0][0], 0, None)
        copies = Copies(self.connection, store, marshal.loads(memory) if memory else {})
        self.problems[store], self.known[store] = copies.problems, self.stamps(store)
        try:
            copies.update(config.load().keep == "all", self.progress)
        except UserError as error:
            copies.problems.append((kept.directory(), str(error)))
            return
        changed, gone = copies.changes(self.known[store])
        if gone or copies.verdicts != copies.earlier:
            with self.writer:
                self.writer.remove(store, gone)
                self.writer.remember(store, copies.verdicts)
        if changed:
            from fzf_ai.index.batch import Job
            from fzf_ai.userdata.kept.reader import sweep_unpacked

            try:
                self.read([Job(store, kept.STORE, root, source) for root, source in changed])
            finally:
                sweep_unpacked()

    def read(self, jobs: list[Job]) -> None:
        from fzf_ai.index.batch import plan, read_batch

        self.writer.look_up(jobs, self.known)
        batches, done = plan(jobs, self.workers), 0

        def read(position: int) -> Any:
            try:
                return position, *read_batch(batches[position], self.directory)
            except CacheWriteError as error:
                return position, str(error), []

        self.progress(0, len(jobs))
        for position, outcomes, segments in self.in_parallel(read, len(batches)):
            if isinstance(outcomes, str):
                raise CacheWriteError(outcomes)
            results = []
            for job, outcome in zip(batches[position], outcomes, strict=True):
                if not isinstance(outcome, str):
                    results.append((job, outcome))
                    self.lost_records += outcome[1]
                elif job.agent == kept.STORE or os.path.lexists(job.source.path):
                    # It keeps its row and is tried again next time.
                    self.problems[job.store].append((job.source.path, outcome))
            with self.writer:
                self.writer.record(results, segments)
            done += len(outcomes)
            self.progress(done, len(jobs))
        if done < len(jobs):
            raise UserError(f"an indexing process was killed, so {len(jobs) - done} files are unread; out of memory?")

    def note_problems(self) -> None:
        for store, noted in self.connection.execute("SELECT number, problems FROM stores").fetchall():
            problems = sorted(set(self.problems.get(store, ())))
            if problems != (marshal.loads(noted) if noted else []):
                update = "UPDATE stores SET problems = ? WHERE number = ?"
                self.connection.execute(update, (marshal.dumps(problems), store))
