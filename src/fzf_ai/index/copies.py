"""A refresh's work on the kept copies: it updates them, and indexes those that must stand in for their originals."""

from __future__ import annotations

import os

from fzf_ai.agents.reader import Source
from fzf_ai.errors import UserError
from fzf_ai.index import stores
from fzf_ai.index.details import Details
from fzf_ai.memo import file_stamp
from fzf_ai.userdata import kept

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Callable

    Key = tuple[str, str]
    # The stamps of the original and, unless all is well, of the manifest; whether the copy stands in; its problem.
    Verdict = tuple[str, str, bool, str]

_ORIGINALS = "SELECT agent, id, number, stamp FROM conversations JOIN sources USING (number) WHERE store != ?"
_ALL_ORIGINALS = f"{_ORIGINALS} AND NOT shadowed"
_ORIGINALS_OF = f"{_ORIGINALS} AND agent = ? AND id = ? ORDER BY priority, updated, source, number"
_GONE = 0, ""
_UNSETTLED = "?"  # equals no stamp, so the next refresh tries again


class Copies:
    """`earlier` is the `verdicts` of the last refresh, which spare this one from opening any copy."""

    def __init__(self, connection: sqlite3.Connection, store: int, earlier: dict[Key, Verdict]) -> None:
        self.connection = connection
        self.store = store
        self.earlier = earlier
        self.verdicts: dict[Key, Verdict] = {}
        self.problems: list[tuple[str, str]] = []
        self.standing_in: dict[str, Key] = {}  # by stamp

    def update(self, keep_all: bool, progress: Callable[[int, int], object]) -> None:
        keys, run = kept.kept_keys(), self.connection.execute
        originals = {(row[0], row[1]): row[2:] for row in run(_ALL_ORIGINALS, (self.store,))} if keep_all else {}
        for key in keys - originals.keys():  # the copy itself may be what shadows its original
            originals[key] = [_GONE, *(row[2:] for row in run(_ORIGINALS_OF, (self.store, *key)))][-1]
        due = []
        for key, (number, stamp) in originals.items():
            known = self.earlier.get(key)
            if known and known[0] == stamp and (known[1] == _stamp(key) if known[1] else key in keys):
                self._note(key, known)
            else:
                due.append((key, number, stamp))
        for done, (key, number, stamp) in enumerate(due):
            if done % 100 == 0 and len(due) > 100:
                progress(done, len(due))
            try:
                self._note(key, self._judge(key, number, stamp, keep_all))
            except UserError as error:  # not remembered, so it is tried again
                self.problems.append((kept.folder_of(key), str(error)))
                if not number:
                    self.standing_in[_stamp(key)] = key

    def _note(self, key: Key, verdict: Verdict) -> None:
        self.verdicts[key] = _, stamp, stands_in, problem = verdict
        if stands_in:
            self.standing_in[stamp] = key
        if problem:
            self.problems.append((kept.folder_of(key), problem))

    def _judge(self, key: Key, number: int, stamp: str, create: bool) -> Verdict:
        from fzf_ai.userdata.kept import saving
        from fzf_ai.userdata.kept.manifest import Manifest

        if not number:
            return stamp, _stamp(key), Manifest.load(kept.folder_of(key)).is_of_this_home, ""
        (data,) = self.connection.execute("SELECT data FROM details WHERE number = ?", (number,)).fetchone()
        details, problem = Details.unpack(data), ""
        try:
            manifest = saving.update(details, create)
        except saving.DiminishedError as error:
            manifest, problem = Manifest.load(kept.folder_of(key)), str(error)
        if not manifest:
            return stamp, _stamp(key), False, ""
        if details.source.key:  # it has moved into a database
            return stamp, "", False, ""
        if not problem and Source(*manifest.source).stamp != details.source.stamp:
            stamp = _UNSETTLED
        incomplete = manifest.can_make_good(details.tally)
        return stamp, _stamp(key) if incomplete or problem else "", incomplete, "" if incomplete else problem

    def changes(self, known: dict[bytes, str]) -> tuple[list[tuple[str, Source]], list[bytes]]:
        """The roots and sources to read, and the names of those that are no longer wanted."""
        indexed = {stamp.partition(" ")[0]: name for name, stamp in known.items()}
        wanted = {indexed[stamp] for stamp in self.standing_in.keys() & indexed.keys()}
        changed = []
        for stamp in self.standing_in.keys() - indexed.keys():
            from fzf_ai.userdata.kept.manifest import Manifest

            folder = kept.folder_of(self.standing_in[stamp])
            try:
                manifest = Manifest.load(folder)
            except UserError as error:
                self.problems.append((folder, str(error)))
                continue
            source = Source(*manifest.source)
            source.stamp = stamp
            if (name := stores.source_name(source)) not in wanted:
                wanted.add(name)
                changed.append((manifest.root, source))
        return changed, [name for name in known if name not in wanted]


def _stamp(key: Key) -> str:
    return f"{kept.folder_name(key)}/{file_stamp(os.path.join(kept.folder_of(key), kept.MANIFEST))}"
