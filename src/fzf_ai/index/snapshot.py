"""The index as a search sees it: one consistent state, never waiting for a writer."""

from __future__ import annotations

import marshal
import sqlite3
from itertools import starmap

from fzf_ai import places
from fzf_ai.errors import UserError, describe
from fzf_ai.index import catalog
from fzf_ai.index.details import Details
from fzf_ai.index.segment import FIELDS, LATEST_ONLY, DamagedIndexError, Segment, segment_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Sequence
    from typing import Any

_ROWS = "SELECT number, cwd, row FROM conversations WHERE NOT shadowed"
_OUTLINES = "SELECT number, cwd, agent, updated, automated FROM conversations WHERE NOT shadowed"
_NEWEST_FIRST = "ORDER BY updated DESC, id DESC, agent DESC"


class Outline:
    """Enough of a row to rank it, which loads several times as quickly."""

    __slots__ = ("agent", "automated", "cwd", "number", "updated")

    def __init__(self, number: int, cwd: str, agent: str, updated: float, automated: bool) -> None:
        self.number = number
        self.cwd = cwd
        self.agent = agent
        self.updated = updated
        self.automated = automated


class Row(Outline):
    """One listed conversation. Its strings are as the store has them, but for the title, which is one clean line."""

    __slots__ = (
        *("id", "source", "model", "created", "messages", "prompts", "title", "last_prompt", "branch", "parent"),
        *("other_directories", "resume"),
    )
    id: str
    source: str
    model: str
    created: float
    messages: int
    prompts: int
    title: str
    last_prompt: str
    branch: str
    parent: str
    other_directories: list[str]
    resume: list[str] | None

    def __init__(self, number: int, cwd: str, packed: bytes) -> None:
        self.number = number
        self.cwd = cwd
        (
            self.agent, self.id, self.source, self.model, self.created, self.updated, self.automated, self.messages,
            self.prompts, self.title, self.last_prompt, self.branch, self.parent, self.other_directories, self.resume,
        ) = marshal.loads(packed)  # fmt: skip

    @property
    def key(self) -> tuple[str, str]:
        """Unlike `number`, this outlasts a rebuild."""
        return self.agent, self.id

    @property
    def directories(self) -> list[str]:
        """Every directory that it was ever in."""
        return [self.cwd, *self.other_directories]


class Snapshot:
    """Empty if there is no usable index yet: the next refresh builds one."""

    def __init__(self, empty: bool = False) -> None:
        self.directory = places.index_directory()
        self.generation = 0
        self.segments: dict[int, Segment] = {}
        self._connection: sqlite3.Connection | None = None
        self._all_rows: list[Row] | None = None
        self._outlines: list[Outline] | None = None
        self._parts: dict[int, list[tuple[int, int]]] | None = None
        self._owners: dict[int, list[int]] = {}
        for _ in range(0 if empty else 5):  # a writer may remove a segment between our reading its name and opening it
            try:
                self._open()
                return
            except FileNotFoundError:
                self.close()
            except (DamagedIndexError, sqlite3.Error, OSError) as error:
                self.close()
                if not catalog.is_damage(error):
                    raise UserError(f"cannot open the index in {self.directory}: {describe(error)}") from error
                break
        self.generation, self.segments = 0, {}

    def _open(self) -> None:
        self._connection = catalog.connect(self.directory)
        self._connection.execute("BEGIN")
        (self.generation,) = self._connection.execute("SELECT generation FROM settings").fetchone()
        stamps = self._connection.execute("SELECT number, stamp FROM segments").fetchall()
        self.segments = {number: Segment(segment_path(self.directory, number), stamp) for number, stamp in stamps}

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def reuse(self, earlier: Snapshot) -> None:
        """Take over what `earlier` has loaded, if the index has not changed since."""
        if earlier.generation == self.generation:
            self._all_rows, self._parts, self._owners = earlier._all_rows, earlier._parts, dict(earlier._owners)

    def detach(self) -> None:
        """Load what searching needs and let go of the catalog, as a long-lived or forking process must."""
        self.rows()
        self.owners()
        self.close()

    def select(self, query: str, *parameters: object) -> list[Any]:
        """Once detached, this sees the catalog as it is now."""
        if self._connection:
            return self._connection.execute(query, parameters).fetchall()
        if not self.generation:
            return []
        try:
            connection = catalog.connect(self.directory)
        except DamagedIndexError:  # being rebuilt
            return []
        try:
            return connection.execute(query, parameters).fetchall()
        finally:
            connection.close()

    def is_current(self) -> bool:
        try:
            connection = catalog.connect(self.directory)
        except (DamagedIndexError, sqlite3.Error):
            return not self.generation
        try:
            return bool(connection.execute("SELECT generation = ? FROM settings", (self.generation,)).fetchone()[0])
        finally:
            connection.close()

    def rows(self, numbers: Collection[int] | None = None) -> list[Row]:
        """The listed conversations among `numbers`, or all of them, newest first."""
        if self._all_rows is None:
            if numbers is not None and len(numbers) < 6000:
                return self._load(f"AND number IN ({','.join(map(str, numbers))}) {_NEWEST_FIRST}")
            self._all_rows = self._load(_NEWEST_FIRST)
        return self._all_rows.copy() if numbers is None else [row for row in self._all_rows if row.number in numbers]

    def outlines(self) -> Sequence[Outline]:
        """Of all the listed conversations, newest first."""
        if self._all_rows is not None:
            return self._all_rows
        if self._outlines is None:
            self._outlines = list(starmap(Outline, self.select(f"{_OUTLINES} {_NEWEST_FIRST}")))
        return self._outlines

    def newest(self, count: int) -> list[Row]:
        """Without the automated runs, and without loading the rest."""
        return self._load(f"AND NOT automated {_NEWEST_FIRST} LIMIT ?", count)

    def with_id(self, start: str) -> list[Row]:
        start = start.encode(errors="replace").decode()
        return self._load("AND id >= ? AND id < ?", start, start + "\U0010ffff")

    def with_keys(self, keys: Iterable[tuple[str, str]]) -> list[Row]:
        return [row for key in keys for row in self._load("AND agent = ? AND id = ?", *key)]

    def _load(self, condition: str, *parameters: object) -> list[Row]:
        return list(starmap(Row, self.select(f"{_ROWS} {condition}", *parameters)))

    def details(self, row: Row) -> Details:
        query = "SELECT data FROM conversations JOIN details USING (number) WHERE agent = ? AND id = ? AND NOT shadowed"
        for (data,) in self.select(query, *row.key):
            details = Details.unpack(data)
            details.facts.cwd = details.facts.cwd or row.cwd
            return details
        raise UserError(f"{row.agent} conversation {row.id} is no longer in its store")

    def parts(self, number: int) -> list[tuple[int, int]]:
        if self._parts is None:
            return self.select("SELECT segment, slot FROM parts WHERE number = ? ORDER BY position", number)
        return self._parts.get(number, [])

    def load_parts(self) -> dict[int, list[tuple[int, int]]]:
        """Worth it before reading the text of many conversations."""
        if self._parts is None:
            self._parts = {}
            for number, segment, slot in self.select("SELECT number, segment, slot FROM parts ORDER BY 1, position"):
                self._parts.setdefault(number, []).append((segment, slot))
        return self._parts

    def read(self, number: int, field: int) -> list[memoryview]:
        """One field of a conversation, part by part."""
        parts = self.parts(number)
        wanted = parts[-1:] if field in LATEST_ONLY else parts
        return [self.segments[segment].read(field, slot) for segment, slot in wanted]

    def owners(self) -> dict[int, list[int]]:
        """For each segment, the conversation that each cell belongs to, or 0."""
        if not self._owners:
            every, latest = ({key: [0] * value.slot_count for key, value in self.segments.items()} for _ in range(2))
            for number, parts in self.load_parts().items():
                for segment, slot in parts:
                    every[segment][slot] = number
                latest[segment][slot] = number
            for segment in self.segments:
                self._owners[segment] = []
                for field in FIELDS:
                    self._owners[segment] += (latest if field in LATEST_ONLY else every)[segment]
        return self._owners
