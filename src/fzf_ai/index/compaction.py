"""Keeps segments few and mostly in use."""

from __future__ import annotations

import os

from fzf_ai import places
from fzf_ai.errors import UserError
from fzf_ai.index import segment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fzf_ai.index.writer import Writer

_MERGE_AT = 8  # segments of a similar size
_SIZE_CLASSES = (128 << 10, 512 << 10, 2 << 20)
_USAGE = "SELECT number, stamp, slots, size, (SELECT count(*) FROM parts WHERE segment = s.number) FROM segments AS s"


def compact(writer: Writer, directory: str, purge: bool) -> None:
    """Rewrite the segments that are small or half unused; with `purge`, all that hold any unused text."""
    if os.path.exists(outdated := os.path.join(directory, places.FIRST_SCREEN)):
        os.unlink(outdated)
    run = writer.connection.execute
    chosen: dict[int, str] = {}
    similar: dict[int, dict[int, str]] = {}
    for number, stamp, slots, size, used in run(_USAGE).fetchall():
        if used < (slots if purge else slots / 2):
            chosen[number] = stamp
        elif size < _SIZE_CLASSES[-1]:
            similar.setdefault(sum(size > limit for limit in _SIZE_CLASSES), {})[number] = stamp
    for group in similar.values():
        if len(group) >= _MERGE_AT:
            chosen |= group
    if chosen:
        with writer:
            _rewrite(writer, directory, chosen)
    sweep(directory, {segment.segment_path(directory, number) for (number,) in run("SELECT number FROM segments")})
    if purge and run("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        raise UserError("it is removed, but its title stays in the index until another fzf-ai has stopped reading that")


def _rewrite(writer: Writer, directory: str, stamps: dict[int, str]) -> None:
    from fzf_ai.index.segment_writer import SegmentWriter

    run, merged = writer.connection.execute, SegmentWriter(directory)
    for old, stamp in stamps.items():
        source = segment.Segment(segment.segment_path(directory, old), stamp)
        for (slot,) in run("SELECT slot FROM parts WHERE segment = ?", (old,)).fetchall():
            address = merged.add([bytes(source.read(field, slot)) for field in segment.FIELDS])
            run("UPDATE parts SET segment = ?, slot = ? WHERE segment = ? AND slot = ?", (*address, old, slot))
        run("DELETE FROM segments WHERE number = ?", (old,))
    merged.flush()
    writer.record([], merged.written)


def sweep(directory: str, in_use: set[str]) -> None:
    """Also removes what a killed worker left. An open search keeps its mapping of a removed file."""
    for name in os.listdir(directory):
        if name.endswith(segment.SUFFIX) and f"{directory}/{name}" not in in_use:
            os.unlink(f"{directory}/{name}")
