"""Syntax colours for code blocks."""

from __future__ import annotations

from fzf_ai.render.style import AMBER, BLUE, CYAN, DIM, GREEN, MAGENTA, RED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pygments.lexer import Lexer

    from fzf_ai.render.style import Span

_COLOURS = {
    "Token.Keyword": MAGENTA,
    "Token.Literal.String": GREEN,
    "Token.Literal.Number": AMBER,
    "Token.Comment": DIM,
    "Token.Name.Function": BLUE,
    "Token.Name.Class": BLUE,
    "Token.Name.Tag": BLUE,
    "Token.Name.Builtin": CYAN,
    "Token.Generic.Inserted": GREEN,
    "Token.Generic.Deleted": RED,
}


class Highlighter:
    """Loading a language takes longer than a keystroke may, so a `patient` one notes it and waits for `load`."""

    def __init__(self, patient: bool = False) -> None:
        self.patient = patient
        self.wanted: set[str] = set()
        self._lexers: dict[str, Lexer | None] = {"": None}
        self._colours: dict[object, str] = {}

    def load(self, language: str) -> None:
        from pygments.lexers import get_lexer_by_name
        from pygments.util import ClassNotFound

        self.wanted.discard(language)
        try:
            self._lexers[language] = get_lexer_by_name(language)
        except ClassNotFound:
            self._lexers[language] = None

    def spans(self, code: str, language: str) -> list[Span]:
        if language not in self._lexers:
            if self.patient:
                self.wanted.add(language)
                return []
            self.load(language)
        lexer = self._lexers[language]
        tokens = lexer.get_tokens_unprocessed(code + "\n") if lexer else ()
        return [(at, at + len(text), colour) for at, kind, text in tokens if (colour := self._colour(kind))]

    def _colour(self, kind: object) -> str:
        if kind not in self._colours:
            self._colours[kind] = next((code for name, code in _COLOURS.items() if str(kind).startswith(name)), "")
        return self._colours[kind]
