"""Conversations for scripts: the nine-column TSV and JSON lines."""

from __future__ import annotations

from datetime import UTC, datetime
from itertools import pairwise
from os.path import commonprefix

from stringzilla import translate

from fzf_ai import config
from fzf_ai.index.segment import TEXT
from fzf_ai.render.phrases import iso_time
from fzf_ai.resume.command import configured
from fzf_ai.search.passages import passages
from fzf_ai.text import clean_line, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from fzf_ai.index.snapshot import Row
    from fzf_ai.search.searcher import Searcher
    from fzf_ai.search.view import Results

_PASSAGE_CHARACTERS = 200
# Stand-ins that no cleaned text holds: one pass turns them into separators, and all other controls into spaces.
_TAB, _NEWLINE = "\x03", b"\x04"
_AS_TSV = b"   \t\n".ljust(32) + bytes(range(32, 256))
_MANY_RECORDS = 1000
_ROWS_AT_ONCE = 20


def matching_passages(searcher: Searcher, row: Row, results: Results) -> str:
    found = passages(searcher.snapshot, row, results.sought, _PASSAGE_CHARACTERS)
    return " ¦ ".join(dict.fromkeys(one_line(passage, _PASSAGE_CHARACTERS) for passage in found))


def tsv(searcher: Searcher, results: Results, content: str) -> Iterable[bytearray]:
    """`content` is "all", "match" or "none"."""
    rows = results.rows
    if len(rows) <= _ROWS_AT_ONCE:
        return [_tsv_lines(searcher, results, rows, content)]
    searcher.snapshot.load_parts()  # now: once printing has begun, it is too late to rebuild a damaged index
    starts = range(0, len(rows), _ROWS_AT_ONCE)
    return (_tsv_lines(searcher, results, rows[start : start + _ROWS_AT_ONCE], content) for start in starts)


def _tsv_lines(searcher: Searcher, results: Results, rows: list[Row], content: str) -> bytearray:
    snapshot, title = searcher.snapshot, searcher.annotations.title
    pieces: list[bytes | memoryview] = []
    for row in rows:
        id, source, cwd = row.id, row.source, row.cwd
        if not f"{id}{source}{cwd}".isprintable():
            id, source, cwd = map(clean_line, (id, source, cwd))
        columns = row.agent, id, source, row.agent, iso_time(row.updated), str(row.messages), cwd, title(row), ""
        pieces.append(_TAB.join(columns).encode())
        if content == "all":
            first, *rest = snapshot.read(row.number, TEXT)
            pieces += first[1:], *rest
        elif content == "match":
            pieces.append(matching_passages(searcher, row, results).encode())
        pieces.append(_NEWLINE)
    lines = bytearray().join(pieces)
    translate(lines, _AS_TSV, inplace=True)
    return lines


def table(searcher: Searcher, results: Results, width: int) -> Iterator[bytes]:
    """For a terminal: the picker's rows, after as much of the id as tells them apart."""
    from fzf_ai.render.rows import RowRenderer
    from fzf_ai.render.style import DIM, Style, colour_allowed

    ids = sorted(row.id for row in searcher.snapshot.rows())
    shared = dict.fromkeys(ids, 0)
    for pair in pairwise(ids):
        for id in pair:
            shared[id] = max(shared[id], len(commonprefix(pair)))  # noqa: RUF071
    length, style = max([7, *(shared[row.id] for row in results.rows)]) + 1, Style(colour_allowed())
    renderer = RowRenderer(searcher, results, style, width - length - 1)
    for row in results.rows:
        id = style(clean_line(row.id)[:length].ljust(length), DIM)
        yield f"{id} {renderer.columns(row)}".replace("\t", " ").rstrip().encode() + b"\n"


def records(searcher: Searcher, results: Results, with_passages: bool = False) -> Iterator[dict[str, Any]]:
    for row in results.rows:
        fields = record(searcher, row)
        if with_passages:
            fields["match"] = matching_passages(searcher, row, results)
        yield fields


def record(searcher: Searcher, row: Row) -> dict[str, Any]:
    """For `json_lines`."""
    resume, annotations = row.resume, searcher.annotations
    fields = {
        "agent": row.agent,
        "id": row.id,
        "source": row.source,
        "cwd": row.cwd or None,
        "title": row.title,
        "updated": datetime.fromtimestamp(row.updated, UTC),
        "created": datetime.fromtimestamp(row.created, UTC),
        "messages": row.messages,
        "prompts": row.prompts,
        "automated": row.automated,
        "branch": row.branch or None,
        "model": row.model or None,
        "forked_from": row.parent or None,
        "resume": resume and configured(row.agent, resume) if config.load().has_agents else resume,
    }
    if annotations.marks and (mark := annotations.marks.get(row.key)):
        fields |= {"title": mark.name or row.title, "pinned": mark.pinned, "state": mark.state, "note": mark.note}
    if annotations.kept and row.key in annotations.kept:
        fields["kept"] = True
    return fields


def json_lines(records: Iterable[Any], count: int = 0) -> bytes | bytearray:
    """`count` says how many rows' records there are, if many: only those repay the import of orjson."""
    if count < _MANY_RECORDS:
        import json

        encoder = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_plain)
        return "".join(encoder.encode(value) + "\n" for value in records).encode(errors="backslashreplace")
    import orjson

    options = orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z | orjson.OPT_OMIT_MICROSECONDS
    lines = bytearray()  # each result of orjson has spare room, so they are not all held at once
    for value in records:
        lines += orjson.dumps(value, None, options)
    return lines


def _plain(value: Any) -> object:
    """A time or a dataclass, as orjson would write it."""
    if isinstance(value, datetime):
        return iso_time(value.timestamp())
    return {name: getattr(value, name) for name in value.__dataclass_fields__}
