"""What is asked of a search, and what comes back."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fzf_ai.index.snapshot import Row
    from fzf_ai.search.term import Term


class View:
    """Everything that decides the matches apart from the query. See `config.CHOICES` for the values."""

    def __init__(self) -> None:
        self.scope = "all"
        self.place = "everywhere"
        self.sort = "relevance"
        self.agents: tuple[str, ...] = ()  # empty for all
        self.directory = ""  # a path to stay within, or else a part of one
        self.only: list[tuple[str, str]] | None = None  # agents and ids to choose among, in their order
        self.automated = False
        self.pins_first = False  # when nothing is searched for

    @property
    def is_plain(self) -> bool:
        """Whether it neither narrows by place nor sorts by more than relevance and time."""
        is_everywhere = self.place == "everywhere" and not self.directory and self.only is None
        return is_everywhere and self.sort in ("relevance", "recent")

    def replace(self, **changes: object) -> View:
        other = View()
        vars(other).update(vars(self), **changes)
        return other


class Results:
    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows  # best first
        self.terms: list[Term] = []  # to highlight, rarest first
        self.sought: list[tuple[Term, int]] = []  # a term and a field, in the order in which passages are looked for
        self.filters: list[str] = []
        self.notes: list[str] = []  # where the query was not taken literally
        self.is_partial = False  # only the first rows, and no counts
        self.hidden_automated = 0
        self.outside_place = 0
        self.other_agents = 0
