"""A conversation as screen lines, laid out a few at a time so that its length does not matter."""

from __future__ import annotations

from fzf_ai.index.segment import REPLY_MARK, TEXT, TOOLS, USER_MARK
from fzf_ai.render import cells
from fzf_ai.render.style import BOLD, DIM, GREEN, agent_colour, match_spans

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from fzf_ai.agents.transcript import Event
    from fzf_ai.index.snapshot import Row, Snapshot
    from fzf_ai.render.code import Highlighter
    from fzf_ai.render.style import Style
    from fzf_ai.search.term import Term

    Entry = tuple[str, bytes]  # "user", "assistant", "reasoning", "tools" or "note", and its text
    Block = tuple[str, str | None]  # some lines, and their language if they are code
    Position = tuple[int, int, int]  # entry, block and line

_BLOCK_CHARACTERS = 1200
_TOOLS_SHOWN = 6


def indexed_entries(snapshot: Snapshot, row: Row) -> list[Entry]:
    entries: list[Entry] = []
    for text, tools in zip(snapshot.read(row.number, TEXT), snapshot.read(row.number, TOOLS), strict=True):
        messages = iter(bytes(text).replace(REPLY_MARK, USER_MARK + REPLY_MARK).split(USER_MARK)[1:])
        calls: list[bytes] = []
        for line in bytes(tools).split(b"\n"):
            if line:
                calls.append(line)
                continue
            if calls:
                entries.append(("tools", b"\n".join(calls)))
                calls = []
            if (message := next(messages, None)) is not None:
                entries.append(("assistant", message[1:]) if message[:1] == REPLY_MARK else ("user", message))
    return entries


def event_entries(events: Iterable[Event]) -> list[Entry]:
    return [
        ("tools", f"{event.tool}\t{event.text[:200]}".replace("\n", " ").encode())
        if event.tool
        else (event.kind, event.text.encode())
        for event in events
        if event.kind != "edit"
    ]


def _blocks(text: str) -> list[Block]:
    blocks: list[Block] = []
    lines: list[str] = []
    language: str | None = None
    size = 0
    for line in cells.displayable(text).expandtabs(4).split("\n"):
        is_fence = line.lstrip().startswith("```") and "`" not in line.strip().lstrip("`")
        if lines and (is_fence or size > _BLOCK_CHARACTERS):
            blocks.append(("\n".join(lines), language))
            lines, size = [], 0
        if is_fence:
            language = "".join(line.strip("` ").lower().split()[:1]) if language is None else None
        elif len(line) > 8 * _BLOCK_CHARACTERS:
            blocks += [("\n".join(lines), language)] * bool(lines)
            blocks += [(line[start:end], language and "") for start, end in cells.wrap(line, 4 * _BLOCK_CHARACTERS)]
            lines, size = [], 0
        else:
            lines.append(line)
            size += len(line) + 1
    return [*blocks, ("\n".join(lines), language)] if lines or not blocks else blocks


class Layout:
    """How lines are to look. A width of 0 neither wraps nor cuts."""

    def __init__(self, style: Style, highlighter: Highlighter, width: int, wrap: bool = True) -> None:
        self.style = style
        self.highlighter = highlighter
        self.width = width
        self.wrap = wrap


class Document:
    def __init__(self, entries: list[Entry], row: Row, terms: list[Term], layout: Layout) -> None:
        self.entries = entries or [("note", b"")]
        self.row = row
        self.terms = terms
        self.layout = layout
        self._blocks: dict[int, list[Block]] = {}
        self._lines: dict[tuple[int, int], list[tuple[str, str]]] = {}

    def blocks(self, entry: int) -> list[Block]:
        if entry not in self._blocks:
            kind, data = self.entries[entry]
            self._blocks[entry] = [(data.decode(), None)] if kind == "tools" else _blocks(data.decode())
        return self._blocks[entry]

    def lines(self, entry: int, block: int) -> list[tuple[str, str]]:
        """Each screen line, with the text of the source line if a match starts on it. Never empty."""
        if (entry, block) not in self._lines:
            kind, (text, language) = self.entries[entry][0], self.blocks(entry)[block]
            body = self._tool_lines(text) if kind == "tools" else self._text_lines(kind, text, language)
            self._lines[entry, block] = [(line, "") for line in self._heading(entry) if not block] + body
        return self._lines[entry, block]

    def _heading(self, entry: int) -> list[str]:
        style, kind = self.layout.style, self.entries[entry][0]
        gap = [""] if entry else []
        if kind == "user":
            return [*gap, style("▌ You", f"{BOLD};{GREEN}")]
        if kind != "note" and (not entry or self.entries[entry - 1][0] == "user"):
            return [*gap, style(f"▌ {self.row.agent}", f"{BOLD};{agent_colour(self.row.agent)}")]
        return gap if kind not in ("tools", "note") and self.entries[entry - 1][0] != "tools" else []

    def speaker(self, position: Position) -> str:
        """Who is speaking there, if the heading that says so is further up."""
        entry, block, line = position
        kind, heading = self.entries[entry][0], self._heading(entry)
        if kind == "note" or (not block and line < len(heading) and heading[-1]):
            return ""
        return "You" if kind == "user" else self.row.agent

    def _tool_lines(self, text: str) -> list[tuple[str, str]]:
        calls = text.replace("\t", " ").split("\n")
        width = self.layout.width
        if width and len(calls) > _TOOLS_SHOWN + 1:
            calls[_TOOLS_SHOWN - 2 : -2] = [f"… {len(calls) - _TOOLS_SHOWN} more calls"]
        return [(self.layout.style(cells.cut(f"  ⚙ {call}", width or 300), DIM), "") for call in calls]

    def _text_lines(self, kind: str, text: str, language: str | None) -> list[tuple[str, str]]:
        layout, style = self.layout, self.layout.style
        margin = style("│ ", DIM) if language is not None else style("┊ ", DIM) if kind == "reasoning" else ""
        base = f"{DIM};3" if kind == "reasoning" else ""
        if not layout.width and not style.enabled:
            return [(margin + text.replace("\n", "\n" + margin), "")]
        matches = match_spans(text, self.terms)
        spans = (layout.highlighter.spans(text, language) if language and style.enabled else []) + matches
        room, lines, offset = max(layout.width - 2 * bool(margin), 4), [], 0
        for line in text.split("\n"):
            for start, end in cells.wrap(line, room) if layout.width and layout.wrap else [(0, len(line))]:
                start, end = offset + start, offset + end
                is_match = any(start <= span[0] < end for span in matches)
                lines.append((margin + style.spans(text, spans, base, start, end), text[start:] if is_match else ""))
            offset += len(line) + 1
        return lines

    @property
    def end(self) -> Position:
        entry = len(self.entries) - 1
        block = len(self.blocks(entry)) - 1
        return entry, block, len(self.lines(entry, block)) - 1

    def walk(self, start: Position, step: int, terms: list[Term] | None = None) -> Iterator[Position]:
        """Line by line from `start`, forwards or backwards. With `terms`, only through the blocks that hold one."""
        for entry in range(start[0], len(self.entries) if step > 0 else -1, step):
            if terms and not any(term.occurs(self.entries[entry][1]) for term in terms):
                continue
            for block in _onwards(len(self.blocks(entry)), start[1] if entry == start[0] else None, step):
                if terms and not any(term.matches(self.blocks(entry)[block][0]) for term in terms):
                    continue
                first = start[2] if (entry, block) == start[:2] else None
                yield from ((entry, block, line) for line in _onwards(len(self.lines(entry, block)), first, step))

    def line(self, position: Position) -> tuple[str, str]:
        return self.lines(*position[:2])[position[2]]


def _onwards(count: int, first: int | None, step: int) -> range:
    if step > 0:
        return range(first or 0, count)
    return range(count - 1 if first is None else min(first, count - 1), -1, -1)
