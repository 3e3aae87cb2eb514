"""A piece of text to look for, and the one definition of where it occurs."""

from __future__ import annotations

from itertools import groupby

import stringzilla

from fzf_ai.words import fold, is_word_character

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_DOTTED_I = "İ".encode()
_AS_SPACES = bytes(range(256)).replace(b"\t", b" ").replace(b"\n", b" ")
_AS_SPACES_AND_LOWER = _AS_SPACES.lower()


class Term:
    """Literal text. Case matters if it has a capital; a space also matches a line break."""

    __slots__ = ("_is_verbatim", "_needle", "_runs", "_table", "_wants_i", "cased", "end", "start", "text")

    def __init__(self, text: str, start: bool = False, end: bool = False) -> None:
        self.text = text
        # A word's start or end is asked for only beside a character that can be part of a word.
        self.start = start and is_word_character(text[0])
        self.end = end and is_word_character(text[-1])
        self.cased = text != text.lower()
        self._needle = (text if self.cased else fold(text)).encode()
        self._runs = [(is_word, "".join(run)) for is_word, run in groupby(fold(text), is_word_character)]
        self._is_verbatim = " " not in text and (self.cased or text == text.upper())
        self._wants_i = not self.cased and "i" in text  # the one ASCII letter with a capital outside ASCII
        self._table: bytes | None = _AS_SPACES if self.cased else _AS_SPACES_AND_LOWER
        if not self.cased and any(not letter.isascii() and letter != letter.upper() for letter in text):
            self._table = None

    @property
    def key(self) -> tuple[str, bool, bool]:
        return self.text, self.start, self.end

    def normalise(self, data: bytes | memoryview) -> bytes:
        """UTF-8 text in the form that `positions` searches, character for character."""
        if self._table is None or (self._wants_i and stringzilla.contains(data, _DOTTED_I)):
            data = fold(str(data, "utf-8", "ignore")).encode()
        normal: bytes = stringzilla.translate(data, self._table or _AS_SPACES)
        return normal

    def positions(self, normal: bytes | memoryview) -> Iterator[int]:
        needle, at = self._needle, -1
        while (at := stringzilla.find(normal, needle, at + 1)) >= 0:
            if self.start and _is_word(normal[max(at - 4, 0) : at], -1):
                continue
            if not (self.end and _is_word(normal[at + len(needle) : at + len(needle) + 4], 0)):
                yield at

    def count(self, normal: bytes) -> int:
        """Roughly: word edges are not checked."""
        return int(stringzilla.count(normal, self._needle))

    def occurs(self, data: bytes | memoryview) -> bool:
        if self._is_verbatim:
            at = stringzilla.find(data, self._needle)
            if at < 0 or not (self.start or self.end) or (not self.end and (not at or data[at - 1] <= 32)):
                return bool(at >= 0)
            return next(self.positions(data), None) is not None
        if self.start or self.end:
            return next(self.positions(self.normalise(data)), None) is not None
        # A common term is usually there as it is, near the start, which saves normalising it all.
        if len(data) > 4096 and stringzilla.contains(data, self._needle, 0, 2048):
            return True
        return bool(stringzilla.contains(self.normalise(data), self._needle))

    def matches(self, text: str) -> bool:
        return self.occurs(text.encode(errors="replace"))

    def spans(self, text: str) -> list[tuple[int, int]]:
        normal = self.normalise(text.encode())
        if self._needle not in normal:
            return []
        starts = [at if normal.isascii() else len(normal[:at].decode()) for at in self.positions(normal)]
        return [(start, start + len(self.text)) for start in starts]

    def patterns(self, start: bool = False, end: bool = False) -> list[bytes]:
        """What a word table must hold wherever this occurs, optionally at a word's start or end too."""
        start, end, runs = start or self.start, end or self.end, self._runs
        patterns = []
        for position, (is_word, run) in enumerate(runs):
            if is_word:
                opens, closes = start or position > 0, end or position < len(runs) - 1
                patterns.append(("\n" * opens + run + "\n" * closes).encode())
            else:
                patterns += [f"\n{character}\n".encode() for character in run if not character.isascii()]
        return patterns

    @property
    def is_one_word(self) -> bool:
        """If so, and case does not matter, the word tables alone say where it occurs."""
        return len(self._runs) == 1 and (self._runs[0][0] or (len(self.text) == 1 and not self.text.isascii()))


def _is_word(edge: bytes | memoryview, index: int) -> bool:
    text = str(edge, "utf-8", "ignore")
    return bool(text) and is_word_character(text[index])
