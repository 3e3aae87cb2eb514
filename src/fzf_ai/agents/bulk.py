"""Sets the middles of huge strings aside on disk: with one emoji in it, 100 MB of text takes 400 MB as a `str`."""

import os
import re
import tempfile
import weakref
from collections.abc import Iterator

from fzf_ai import places
from fzf_ai.agents.files import CHUNK, loads

# Neither inside an escape sequence, nor between the halves of a surrogate pair, nor inside a character.
_BOUNDARY = re.compile(rb"(?<=[^\\])(?=\\(?!u[dD][c-fC-F]))|(?<=[^\\]{6})(?=[^\x80-\xbf\\])")
_PLACEHOLDER = b"\\u0000\\u2026%d\\u0000"
_PARSED_PLACEHOLDER = re.compile("\0…([0-9]{1,9})\0")


class Bulk:
    def __init__(self) -> None:
        places.make_private_directory(cache := places.user_directory("cache"))
        self._file = tempfile.TemporaryFile(dir=cache)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._spans: list[tuple[int, int]] = []

    def shorten(self, line: bytes) -> bytes:
        """The same JSON, with a placeholder for each piece that lies wholly within a string."""
        pieces, in_string = [], False
        for piece in _pieces(line):
            quotes = piece.replace(b"\\\\", b"").replace(b'\\"', b"").count(b'"')
            if in_string and not quotes:
                pieces.append(_PLACEHOLDER % len(self._spans))
                self._spans.append((self._file.tell(), self._file.write(piece)))
            else:
                pieces.append(piece)
            in_string ^= quotes % 2 == 1
        self._file.flush()
        return b"".join(pieces)

    def expand(self, text: str) -> Iterator[str]:
        """A parsed string in full, piece by piece."""
        for position, piece in enumerate(_PARSED_PLACEHOLDER.split(text)):
            if position % 2 and int(piece) < len(self._spans):
                start, length = self._spans[int(piece)]
                yield loads(b'"%s"' % os.pread(self._file.fileno(), length, start))
            elif piece:
                yield piece


def _pieces(line: bytes) -> Iterator[bytes]:
    """Cut at a space where there is one, so that words stay whole."""
    start = 0
    while start < len(line):
        end = line.find(b" ", start + CHUNK, start + 2 * CHUNK)
        if end < 0:
            end = boundary.start() if (boundary := _BOUNDARY.search(line, start + CHUNK)) else len(line)
        yield line[start:end]
        start = end
