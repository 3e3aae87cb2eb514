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
_ON_ONE_LINE = b" " * 32 + bytes(range(32, 256))


def matching_passages(searcher: Searcher, row: Row, results: Results) -> str:
    found = passages(searcher.snapshot, row, results.sought, _PASSAGE_CHARACTERS)
    return " ¦ ".join(dict.fromkeys(one_line(passage, _PASSAGE_CHARACTERS) for passage in found))


def tsv(searcher: Searcher, results: Results, content: str) -> Iterator[bytes | memoryview]:
    """`content` is "all", "match" or "none"."""
    # Asked for now: once printing has begun, it is too late to rebuild a damaged index.
    if len(results.rows) > 100 and content != "none":
        searcher.snapshot.load_parts()
    elif content != "none":
        for row in results.rows:
            searcher.snapshot.parts(row.number)
    return _tsv_pieces(searcher, results, content)


def _tsv_pieces(searcher: Searcher, results: Results, content: str) -> Iterator[bytes | memoryview]:
    snapshot, title = searcher.snapshot, searcher.annotations.title
    for row in results.rows:
        id, source, cwd = clean_line(row.id), clean_line(row.source), clean_line(row.cwd)
        when = iso_time(row.updated)
        yield f"{row.agent}\t{id}\t{source}\t{row.agent}\t{when}\t{row.messages}\t{cwd}\t{title(row)}\t".encode()
        if content == "all":
            for position, part in enumerate(snapshot.read(row.number, TEXT)):
                yield translate(part if position else part[1:], _ON_ONE_LINE)
        elif content == "match":
            yield matching_passages(searcher, row, results).encode()
        yield b"\n"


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


def json_lines(records: Iterable[Any]) -> bytearray:
    import orjson

    options = orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z | orjson.OPT_OMIT_MICROSECONDS | orjson.OPT_NON_STR_KEYS
    # Each result of orjson has spare room, so they are not all held at once.
    lines = bytearray()
    for value in records:
        lines += orjson.dumps(value, None, options)
    return lines
