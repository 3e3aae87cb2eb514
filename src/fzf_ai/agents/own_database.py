"""Discovery for agents that give each conversation an SQLite file of its own."""

from __future__ import annotations

from fzf_ai.agents.scan import database_stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fzf_ai.agents.reader import Source
    from fzf_ai.agents.scan import Scan


def database_source(scan: Scan, path: str) -> Source | None:
    """The latest turns may be in the write-ahead log alone."""
    source = scan.file(path)
    if source and (log := scan.file(path + "-wal")) and log.size:
        source.stamp = database_stamp(path)
        source.modified = max(source.modified, log.modified)
        source.size += log.size
    return source
