"""The query language. Anything can be typed: what is half-typed is left out, and what is not syntax is text."""

from __future__ import annotations

from fzf_ai.errors import UserError
from fzf_ai.search.term import Term
from fzf_ai.text import clean

QUERY_LIMIT = 1000
FILTERS = ("agent", "dir", "branch", "model", "file", "cmd", "date", "is")
SPEAKERS = ("me", "r")
_CLOSING_QUOTES = {'"': '"', "“": "”"}


class Word:
    """A word or phrase with its operators."""

    __slots__ = ("approximate", "at_end", "at_start", "is_closed", "negated", "quoted", "speaker", "text")

    def __init__(self, text: str, negated: bool = False, speaker: str = "") -> None:
        self.negated = negated
        self.speaker = speaker
        self.approximate = text.startswith("'")
        text = text.removeprefix("'").removesuffix("'") if self.approximate else text
        self.at_start = text.startswith("^")
        text = text.removeprefix("^")
        self.at_end = len(text) > 1 and text.endswith("$")
        if self.at_end and not (text[0] in _CLOSING_QUOTES and _CLOSING_QUOTES[text[0]] not in text[1:]):
            text = text[:-1]
        else:
            self.at_end = False
        self.quoted = text[:1] in _CLOSING_QUOTES
        self.is_closed = self.quoted and _CLOSING_QUOTES[text[0]] in text[1:]
        self.text = unquote(text)

    @property
    def is_plain(self) -> bool:
        return not (self.negated or self.quoted or self.at_start or self.at_end or self.approximate)

    def term(self, text: str = "") -> Term:
        text = text or self.text
        is_short = len(text) < 3 and text.isascii() and text.isalpha() and not (self.is_closed or self.at_end)
        return Term(text, self.at_start or is_short, self.at_end)


class Filter:
    __slots__ = ("name", "negated", "unwanted", "wanted")

    def __init__(self, name: str, values: str, negated: bool = False) -> None:
        self.name = name
        self.negated = negated
        listed = _split(values, ",")
        self.wanted = [value for item in listed if item[0] != "!" and (value := unquote(item))]
        self.unwanted = [value for item in listed if item[0] == "!" and (value := unquote(item[1:]))]

    def __str__(self) -> str:
        values = [*self.wanted, *("!" + value for value in self.unwanted)]
        return f"{'-' * self.negated}{self.name}:{','.join(values)}"


def parse(text: str) -> list[list[Word | Filter]]:
    """Groups that must all hold, each of alternatives."""
    if len(text) > QUERY_LIMIT:
        raise UserError(f"the query has {len(text):,} characters; the limit is {QUERY_LIMIT:,}")
    groups: list[list[Word | Filter]] = []
    either = False
    for token in tokens(text):
        if token == "|":
            either = bool(groups)
        elif clause := _clause(token):
            group = groups[-1] if either else _agent_group(groups, clause)
            if group:
                group.append(clause)
            else:
                groups.append([clause])
            either = False
    return groups


def tokens(text: str) -> list[str]:
    return _split(clean(text).replace("\t", " ").replace("\n", " "), " \u3000\xa0")


def _agent_group(groups: list[list[Word | Filter]], clause: Word | Filter) -> list[Word | Filter] | None:
    """A conversation has one agent, so `agent:a agent:b` can only mean either."""

    def chooses_agents(clause: Word | Filter) -> bool:
        return isinstance(clause, Filter) and clause.name == "agent" and not (clause.negated or clause.unwanted)

    return next((group for group in groups if all(map(chooses_agents, [clause, *group]))), None)


def _clause(token: str) -> Word | Filter | None:
    name, colon, value = (token[1:] if token[0] in "!-" else token).partition(":")
    if colon and name in FILTERS:
        found = Filter(name, value, token[0] in "!-")
        return found if found.wanted or found.unwanted else None
    if colon and name in SPEAKERS:
        word = Word(value, token[0] in "!-", name)
    else:
        word = Word(token.removeprefix("!"), token[0] == "!")
    return word if word.text.strip() else None


def _split(text: str, separators: str) -> list[str]:
    """A quote that opens a word or a value protects separators until it is closed, or to the end."""
    pieces, piece, closing = [], "", ""
    for character in text:
        if closing:
            closing = "" if character == closing else closing
        elif character in separators:
            pieces.append(piece)
            piece = ""
            continue
        elif character in _CLOSING_QUOTES and _may_open_quote(piece):
            closing = _CLOSING_QUOTES[character]
        piece += character
    return [piece for piece in [*pieces, piece] if piece]


def _may_open_quote(before: str) -> bool:
    before = before.rstrip("!^'")
    return not before or (before[-1] in ":," and before.lstrip("!-").partition(":")[0] in (*FILTERS, *SPEAKERS))


def unquote(text: str) -> str:
    if text[:1] not in _CLOSING_QUOTES:
        return text
    inside, _, after = text[1:].partition(_CLOSING_QUOTES[text[0]])
    return text if after else inside


def quote(text: str) -> str:
    """`text` as one word or value of a query."""
    if not any(character in text for character in " ,") and not text.startswith("!"):
        return text
    return f"“{text}”" if '"' in text else f'"{text}"'
