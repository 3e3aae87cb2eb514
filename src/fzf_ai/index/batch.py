"""A worker's job: read a batch of sources into segments, and say what the catalog should record."""

from __future__ import annotations

import marshal
import os
import sqlite3

import stringzilla

from fzf_ai.agents.shared.database import KeptOpen
from fzf_ai.agents.times import seconds
from fzf_ai.errors import describe
from fzf_ai.index import stores
from fzf_ai.index.collector import TITLE_CHARACTERS, Collector
from fzf_ai.index.details import Details
from fzf_ai.index.own_runs import is_summary_run
from fzf_ai.index.segment import CacheWriteError
from fzf_ai.index.segment_writer import SegmentWriter
from fzf_ai.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from fzf_ai.agents.reader import Source

BOOKMARK_BYTES = 1 << 20  # a smaller file is read again in about the time it takes to check that it only grew
_CHECKED_BYTES = 4 << 20  # at each end of what was read
_BATCH_BYTES = 330 << 20
_SOURCE_BYTES = 30_000  # what opening any source costs, as bytes read
_FIRST_BATCH_BYTES = 2 << 20
_LAST_BATCH_BYTES = 30 << 20
_TEXT_FACTS = ("id", "cwd", "cwd_digest", "title", "model", "branch", "parent")

# Once it has freed a block this large, glibc keeps freed memory for reuse, which saves most of the page faults.
bytes(30 << 20)


class Job:
    __slots__ = ("agent", "earlier", "known", "number", "root", "source", "store")

    def __init__(self, store: int, agent: str, root: str, source: Source) -> None:
        self.store = store
        self.agent = agent
        self.root = root
        self.source = source
        self.number = 0  # its number in the catalog
        self.known = False  # it has been read before
        self.earlier: Details | None = None  # set if the file may only have grown

    @property
    def cost(self) -> int:
        return _SOURCE_BYTES + self.source.size - (self.earlier.bookmark[0] if self.earlier else 0)


def plan(jobs: list[Job], workers: int) -> list[list[Job]]:
    """Newest first. Batches start small, for early rows, and end small, so that the workers finish together."""
    jobs.sort(key=lambda job: -job.source.modified)
    batches: list[list[Job]] = []
    left, room, ceiling = sum(job.cost for job in jobs), 0, _FIRST_BATCH_BYTES
    for job in jobs:
        cost = job.cost
        if room <= 0 or cost > 8 * ceiling:  # a giant holds up nothing but itself
            batches.append([])
            room = min(ceiling, max(left // (workers + 1), _LAST_BATCH_BYTES))
            ceiling = min(8 * ceiling, _BATCH_BYTES)
        batches[-1].append(job)
        room -= cost
        left -= cost
    return batches


def read_batch(jobs: list[Job], directory: str) -> tuple[list[Any], list[Any]]:
    """An outcome for each job, and the segments written."""
    segments = SegmentWriter(directory)
    with KeptOpen():
        outcomes = [_read(job, segments) for job in jobs]
    segments.flush()
    return outcomes, segments.written


def _read(job: Job, segments: SegmentWriter) -> Any:
    """What `Writer.record` takes, or the reason why the source cannot be read just now."""
    source, reader = job.source, stores.reader_of(job.agent)
    reading = Collector(job.agent, job.root, source, segments)
    bookmark = None
    try:
        continues = job.earlier is not None and _carry_on(reading, job.earlier)
        try:
            reader.read(reading)
        except (OSError, sqlite3.OperationalError, CacheWriteError):
            raise
        except Exception as error:
            reading.problem(describe(error))
            reading.offset = 0
        if reader.appends and reading.offset >= BOOKMARK_BYTES:
            bookmark = reading.offset, _checksum(source.path, reading.offset), reading.state, reading.last_reply
    except (OSError, sqlite3.OperationalError) as error:
        return describe(error)
    reading.close_tally()
    facts, tally = reading.facts, reading.tally
    for name in _TEXT_FACTS:
        if not isinstance(value := getattr(facts, name), str):
            setattr(facts, name, "")
        elif not value.isprintable():
            setattr(facts, name, _passable(value))
    if is_summary_run(facts.cwd, tally.opening):
        facts.excluded = "summary run"
    unlisted = facts.excluded or ("" if tally.prompts and facts.id else "no prompt")
    row = None if unlisted else _finish(job, reading)
    tally.ends_torn = reading.ends_torn
    lost = sum(tally.problems.values()) + tally.ends_torn
    if not bookmark:
        tally.last_prompt = ""  # the row has it
    details = Details(job.agent, job.root, source, facts, tally, bookmark if row else None)
    return unlisted, lost, details.pack(), row, reading.addresses if row else [], continues, facts.depends


def _passable(text: str) -> str:
    """Without what no path or argument can hold: NUL, and half a surrogate pair that stands for no byte."""
    import re

    return re.sub(r"[\0\ud800-\udc7f\udd00-\udfff]", "?", text)


def _carry_on(reading: Collector, earlier: Details) -> bool:
    offset, checksum, state, last_reply = earlier.bookmark
    if checksum != _checksum(reading.source.path, offset):
        return False
    reading.offset, reading.state, reading.last_reply = offset, state, last_reply
    reading.facts, reading.tally = earlier.facts, earlier.tally
    reading.tokens, reading.problems = earlier.tally.tokens, earlier.tally.problems
    reading.unknown_types = earlier.tally.unknown_types
    return True


def _checksum(path: str, end: int) -> tuple[int, ...]:
    with open(path, "rb", 0) as file:
        starts = range(0, end, 1 << 18)
        checked = [start for start in starts if start < _CHECKED_BYTES or start >= end - _CHECKED_BYTES]
        hashes = [stringzilla.hash(os.pread(file.fileno(), min(starts.step, end - at), at)) for at in checked]
        return os.fstat(file.fileno()).st_ino, hash(tuple(hashes))


def _finish(job: Job, reading: Collector) -> tuple[Any, ...]:
    """End the last part, and give the columns of the conversation's row."""
    facts, tally, source = reading.facts, reading.tally, job.source
    title = one_line(facts.title, TITLE_CHARACTERS) or tally.opening
    updated = tally.updated or seconds(facts.updated) or source.modified
    created = tally.created or seconds(facts.created) or updated
    place = {facts.agent, facts.id, facts.cwd, facts.model, facts.branch, *facts.directories, *facts.branches}
    reading.end_part(title, sorted(place))
    try:
        resume = stores.reader_of(facts.agent).resume(source, facts)
    except Exception as error:  # it can still be found and read
        resume = None
        reading.problem(describe(error))
    names = _valid([facts.agent, facts.id, source.path, facts.cwd, facts.cwd_digest, facts.model])
    others = _valid([directory for directory in facts.directories if directory != facts.cwd])
    described = title, tally.last_prompt, *_valid([facts.branch, facts.parent]), others, resume and _valid(resume)
    counts = created, updated, bool(facts.automated)
    row = *names[:3], names[5], *counts, tally.messages, tally.prompts, *described
    return *names, *counts, facts.priority, marshal.dumps(row)


def _valid(texts: list[str]) -> list[str]:
    """SQLite and JSON take valid UTF-8 only; the details keep the real bytes."""
    return texts if "".join(texts).isascii() else [text.encode(errors="replace").decode() for text in texts]
