"""Splits a file into lines, in bounded memory."""

from __future__ import annotations

from io import BytesIO

from fzf_ai.agents.files import CHUNK, HUGE_LINE, RECORD_LIMIT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import IO

_BLOCK = 1 << 18
_BASE64 = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"


class Lines:
    """A long line is cut short if `skip` knows its start, and loses the bulk of any embedded image.

    A huge one then goes through `shorten`, and one past the limit is given as empty.
    """

    def __init__(
        self, file: IO[bytes], skip: Callable[[bytes], object] | None, shorten: Callable[[bytes], bytes]
    ) -> None:
        self._read = file.read
        self._skip = skip
        self._shorten = shorten
        self._ahead = b""  # read with the end of a long line
        self.unfinished = 0  # once a last line without a newline has been given, its length in the file

    def __iter__(self) -> Iterator[list[bytes]]:
        """Many lines at a time, which keeps the loop over them out of Python."""
        begun = b""
        while block := self._ahead or self._read(_BLOCK):
            lines, self._ahead = BytesIO(block).readlines(), b""
            lines[0] = begun + lines[0]
            begun = b"" if block[-1] == 10 else lines.pop()
            if len(begun) > CHUNK:
                lines, begun = [self._long_line(begun)], b""
            yield lines
        if begun:
            self.unfinished = len(begun)
            yield [begun]

    def _long_line(self, head: bytes) -> bytes:
        wanted = not (self._skip and self._skip(head))
        pieces, length, newline = [head], len(head), b""
        while not newline and (chunk := self._read(CHUNK)):
            chunk, newline, self._ahead = chunk.partition(b"\n")
            length += len(chunk)
            if wanted and length <= RECORD_LIMIT:
                # A few bytes stay, in case an escape sequence spans two chunks.
                pieces.append(chunk if chunk.translate(None, _BASE64) else chunk[:8])
        if not newline:
            self.unfinished = length
        line = b"" if wanted and length > RECORD_LIMIT else b"".join(pieces)
        del pieces
        return self._shorten(line) if len(line) > HUGE_LINE else line
