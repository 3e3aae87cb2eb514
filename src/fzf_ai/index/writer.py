"""Changes to the catalog. The caller holds the index's lock."""

from __future__ import annotations

import marshal
import os

from fzf_ai.index import stores
from fzf_ai.index.details import Details

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Iterable
    from typing import Any

    from fzf_ai.index.batch import Job

_INSERT_CONVERSATION = """
    INSERT OR REPLACE INTO conversations
        (number, agent, id, source, cwd, cwd_digest, model, created, updated, automated, priority, row)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"""
_SHADOW = """
    UPDATE conversations AS this SET shadowed = EXISTS (
        SELECT 1 FROM conversations AS other WHERE other.id = this.id AND other.agent = this.agent
        AND (other.priority, other.updated, other.source, other.number)
            > (this.priority, this.updated, this.source, this.number)
    ) WHERE id = ? AND (shadowed OR (SELECT count(*) FROM conversations WHERE id = this.id) > 1)"""
_ID_OF = "SELECT id FROM conversations WHERE number = ?"


class Writer:
    """Each `with` block is one transaction, which searches then see whole."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        self._ids: set[str] = set()

    def __enter__(self) -> Writer:
        self.connection.execute("BEGIN IMMEDIATE")
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if failure is None:
            self.connection.executemany(_SHADOW, zip(self._ids))
            self.connection.execute("UPDATE settings SET generation = generation + 1")
            self.connection.commit()
        else:
            self.connection.rollback()
        self._ids.clear()

    def look_up(self, jobs: list[Job], known: dict[int, dict[bytes, str]]) -> None:
        """Give each job its number, and what is needed to carry on if its file only grew."""
        query = "SELECT number, data FROM sources JOIN details USING (number) WHERE store = ? AND name = ?"
        (last,) = self.connection.execute("SELECT coalesce(max(seq), 0) FROM sqlite_sequence").fetchone()
        for job in jobs:
            source, name = job.source, stores.source_name(job.source)
            if name not in known[job.store]:
                job.number = last = last + 1
                continue
            job.number, data = self.connection.execute(query, (job.store, name)).fetchone()
            job.known, earlier = True, Details.unpack(data)
            grew = source.size > earlier.source.size and source.context == earlier.source.context
            if earlier.bookmark and grew and known[job.store][name]:
                job.earlier = earlier

    def record(self, results: list[tuple[Job, Any]], segments: Iterable[tuple[int, str, int, int]]) -> None:
        run = self.connection.executemany
        sources, details, rows, parts, dependencies = [], [], [], [], []
        self._clear([(job.number,) for job, result in results if job.known and not result[5]])
        for job, (unlisted, lost, data, row, addresses, continues, depends) in results:
            number, source, first = job.number, job.source, 0
            name, stamp = stores.source_name(source), stores.source_stamp(source)
            sources.append((number, job.store, name, stamp, source.size, source.modified, unlisted, lost))
            details.append((number, data))
            if continues:
                (first,) = self.connection.execute("SELECT count(*) FROM parts WHERE number = ?", (number,)).fetchone()
            if row:
                rows.append((number, *row))
                self._ids.add(row[1])
            parts += [(number, position, *address) for position, address in enumerate(addresses, first)]
            dependencies += [(number, os.fsencode(path)) for path in depends]
        run("INSERT OR REPLACE INTO sources VALUES (?, ?, ?, ?, ?, ?, ?, ?)", sources)
        run("INSERT OR REPLACE INTO details VALUES (?, ?)", details)
        run(_INSERT_CONVERSATION, rows)
        run("INSERT INTO parts VALUES (?, ?, ?, ?)", parts)
        run("INSERT OR IGNORE INTO dependencies VALUES (?, ?)", dependencies)
        run("INSERT INTO segments VALUES (?, ?, ?, ?)", segments)

    def remove(self, store: int, names: Iterable[bytes]) -> None:
        query = "SELECT number FROM sources WHERE store = ? AND name = ?"
        numbers = [self.connection.execute(query, (store, name)).fetchone() for name in names]
        self._clear(numbers)
        for table in ("sources", "details"):
            self.connection.executemany(f"DELETE FROM {table} WHERE number = ?", numbers)

    def _clear(self, numbers: list[tuple[int]]) -> None:
        for number in numbers:
            self._ids.update(id for (id,) in self.connection.execute(_ID_OF, number))
        for table in ("conversations", "parts", "dependencies"):
            self.connection.executemany(f"DELETE FROM {table} WHERE number = ?", numbers)

    def remember(self, store: int, memory: Any) -> None:
        if memory is not None:
            self.connection.execute("UPDATE stores SET memory = ? WHERE number = ?", (marshal.dumps(memory), store))

    def resolve_digests(self) -> None:
        """Some stores name a directory by its hash alone; another conversation may have it in full."""
        run = self.connection.execute
        digests = {digest for (digest,) in run("SELECT cwd_digest FROM conversations WHERE cwd_digest != ''")}
        if not digests:
            return
        import hashlib

        directories = [cwd for (cwd,) in run("SELECT DISTINCT cwd FROM conversations WHERE cwd_digest = ''") if cwd]
        known = {
            f"{method}:{hashlib.new(method, cwd.encode(), usedforsecurity=False).hexdigest()}": cwd
            for method in {digest.partition(":")[0] for digest in digests}
            for cwd in directories
        }
        for digest in digests:
            update = "UPDATE conversations SET cwd = ? WHERE cwd_digest = ? AND cwd_digest != ''"
            run(update, (known.get(digest, ""), digest))
