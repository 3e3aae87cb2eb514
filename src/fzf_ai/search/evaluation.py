"""Works out which conversations a parsed query matches."""

from __future__ import annotations

from fzf_ai import places
from fzf_ai.index.segment import COMMANDS, FILES, LAST_REPLY, PLACE, PROMPTS, TEXT, TITLE
from fzf_ai.search import filters, lookup
from fzf_ai.search.query import Filter, Word
from fzf_ai.search.term import Term
from fzf_ai.words import fold

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fzf_ai.search.searcher import Searcher
    from fzf_ai.search.view import Results

    Weights = dict[int, float]

FIELDS = {
    "all": lookup.EVERYWHERE,
    "content": (PROMPTS, TEXT),
    "title": (TITLE,),
    "me": (PROMPTS,),
    "r": (LAST_REPLY,),
    "file": (FILES,),
    "cmd": (COMMANDS,),
}


class Evaluation:
    """One query's groups as sets of conversations."""

    def __init__(self, searcher: Searcher, scope: str) -> None:
        self.searcher = searcher
        self.snapshot = searcher.snapshot
        self.scope = scope
        self.scored: list[Weights] = []  # one for each group that looks for text
        self.phrase: Term | None = None  # the words as typed, if there are several
        self.found: list[tuple[int, Term, str]] = []  # how many conversations have each term, and in which scope
        self.notes: list[str] = []

    def run(self, groups: list[list[Word | Filter]], results: Results) -> set[int] | None:
        """None stands for every conversation."""
        numbers: set[int] | None = None
        for group in groups:
            weights = _best_of([self.clause(clause) for clause in group])
            if any(isinstance(clause, Word) and not (clause.negated or _is_initial(clause)) for clause in group):
                self.scored.append(weights)
            numbers = set(weights) if numbers is None else numbers & weights.keys()
        words = [word for word, *others in groups if not others and isinstance(word, Word) and not word.negated]
        if len(words) > 1 and self.scope in ("all", "content"):
            self.phrase = Term(" ".join(word.text for word in words))
            results.sought.append((self.phrase, TEXT))
        self.found.sort(key=lambda entry: entry[0])
        results.terms = [term for _, term, _ in self.found]
        shown_in = {"all": (TEXT, FILES, PLACE), "content": (TEXT,), "title": ()}
        for fields in (slice(1), slice(1, None)):
            for _, term, scope in self.found:
                results.sought += [(term, field) for field in shown_in.get(scope, FIELDS.get(scope, ()))[fields]]
        results.filters = [str(clause) for group in groups for clause in group if isinstance(clause, Filter)]
        results.notes = self.notes
        return numbers

    def closeness_terms(self) -> list[Term]:
        return [term for count, term, scope in self.found if count and scope in ("all", "content", "me")]

    def clause(self, clause: Word | Filter) -> Weights:
        weights = self.word(clause) if isinstance(clause, Word) else self.filter(clause)
        if weights is None:
            self.notes.append(f"{clause} is not understood, so it is left out")
            return self.all_but({})
        return self.all_but(weights) if clause.negated else weights

    def all_but(self, excluded: Weights) -> Weights:
        return {row.number: 0.0 for row in self.snapshot.outlines() if row.number not in excluded}

    def word(self, word: Word) -> Weights:
        scope = word.speaker or self.scope
        terms = [word.term()]
        weights = self.term(terms[0], word, scope)
        if word.text.startswith("~/"):  # as the rows show a directory
            terms.append(word.term(places.expand(word.text)))
            weights = _best_of([weights, self.term(terms[1], word, scope)])
        if (word.approximate or (word.is_plain and not weights)) and terms[0].cased:
            terms = [word.term(fold(word.text))]
            weights = self.term(terms[0], word, scope)
            if weights and word.is_plain:
                self.notes.append(f"no {word.text}; showing {terms[0].text} in any case")
        if word.approximate or (word.is_plain and not weights):
            near = [Term(other, True, True) for other in lookup.near_words(self.snapshot, word.text)]
            guesses = {term: found for term in near if (found := self.term(term, word, scope))}
            near = sorted(guesses, key=lambda term: -len(guesses[term]))
            if near and word.is_plain:
                names = ", ".join(term.text for term in near[:3]) + ", …" * (len(near) > 3)
                self.notes.append(f"no {word.text}; showing {names}")
            halved = [{number: weight / 2 for number, weight in found.items()} for found in guesses.values()]
            weights, terms = _best_of([weights, *halved]), terms + near
        if not word.negated:
            self.found += [(len(weights), term, scope) for term in terms]
        return weights

    def term(self, term: Term, word: Word, scope: str) -> Weights:
        if scope not in ("cwd", "agent") and not (scope == "title" and (word.at_start or word.at_end)):
            return self.searcher.weigh(term, scope)

        def judge(value: str) -> bool:
            """Here ^ and $ stand for the ends of the whole field."""
            spans = Term(term.text).spans(value) if word.at_start or word.at_end else term.spans(value)
            return any(not (word.at_start and a) and not (word.at_end and b < len(value)) for a, b in spans)

        if scope == "title":
            rows = self.snapshot.rows(self.searcher.weigh(Term(term.text, word.at_start), scope))
            return {row.number: 1.0 for row in rows if judge(self.searcher.annotations.title(row))}
        verdicts = filters.Verdicts(lambda value: judge(value) or judge(places.abbreviate(value)))
        return {row.number: 1.0 for row in self.snapshot.rows() if verdicts[getattr(row, scope)]}

    def filter(self, clause: Filter) -> Weights | None:
        wanted = [found for value in clause.wanted if (found := self.value(clause.name, value)) is not None]
        unwanted = [found for value in clause.unwanted if (found := self.value(clause.name, value)) is not None]
        if not wanted and not unwanted:
            return None
        if clause.name in FIELDS and not clause.negated:
            self.found += [(1 << 30, Term(value), clause.name) for value in clause.wanted]
        excluded = _best_of(unwanted)
        return {number: 0.0 for number in (_best_of(wanted) if wanted else self.all_but({})) if number not in excluded}

    def value(self, name: str, value: str) -> Weights | None:
        if name in FIELDS:
            return self.searcher.weigh(Term(value), name)
        if name in filters.OUTLINED:
            rough = filters.outline_test(name, value)
            return rough and {row.number: 0.0 for row in self.snapshot.outlines() if rough(row)}
        test = filters.row_test(self.searcher, name, value)
        return test and {row.number: 0.0 for row in self.snapshot.rows() if test(row)}


def _is_initial(word: Word) -> bool:
    """The first letter of a word that is being typed says nothing about relevance."""
    return len(word.text) == 1 and word.text.isascii() and word.text.isalpha()


def _best_of(alternatives: list[Weights]) -> Weights:
    if len(alternatives) == 1:
        return alternatives[0]
    best: Weights = {}
    for weights in alternatives:
        best |= {number: weight for number, weight in weights.items() if weight >= best.get(number, 0)}
    return best
