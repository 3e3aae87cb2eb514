"""The prompt, the header, the list's label and the footer."""

from __future__ import annotations

from collections import Counter
from operator import attrgetter

from fzf_ai.config import CHOICES
from fzf_ai.picker.keys import bound_keys
from fzf_ai.render import cells
from fzf_ai.render.style import AMBER, BLUE, BOLD, DIM, agent_colour
from fzf_ai.text import clean_line, plural

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from fzf_ai.picker.geometry import Geometry
    from fzf_ai.picker.listing import Listing
    from fzf_ai.render.style import Style
    from fzf_ai.search.view import Results, View

_PLACES = {"everywhere": "everywhere", "repository": "this repository", "directory": "this directory"}
_HINTS = (("help", "keys"), ("scope", "scope"), ("place", "place"), ("sort", "sort"), ("fork", "fork"))


def scope_at(column: int) -> str:
    """The tag at this column of the header, from 1."""
    tags = [scope for scope in CHOICES["scope"] for _ in f"[{scope}]"]
    return tags[column - 1] if 0 < column <= len(tags) else ""


class Status:
    def __init__(self, view: View, style: Style) -> None:
        self.view = view
        self.style = style
        self._keys = {name: key.key for name, key in bound_keys().items()}

    def frame(self, results: Results, width: int) -> dict[str, str]:
        view, style = self.view, self.style
        tags = [
            style(f"[{scope}]", f"{BOLD};{BLUE}") if scope == view.scope else style(f" {scope} ", DIM)
            for scope in CHOICES["scope"]
        ]
        hints = [(f"{self._keys[name]} {what}", DIM) for name, what in _HINTS if name in self._keys]
        label = [
            "recent" if view.sort == "relevance" and not results.terms else view.sort,
            _PLACES[view.place],
            ",".join(view.agents),
            view.directory and f"in {view.directory}",
            "with automated" * view.automated,
            *results.filters,
        ]
        return {
            "prompt": f"{view.scope}> ",
            "header": "".join([*tags, "   ", *style.flow(hints, max(width - 39, 10))[:1]]),
            "list-label": f" {clean_line(' · '.join(filter(None, label)))} ",
        }

    def footer(
        self, listing: Listing, geometry: Geometry, notices: list[str], warnings: list[str], counted: bool
    ) -> str:
        """Notices are about what was just done; warnings get the room that is left."""
        results, style, width, most = listing.results, self.style, geometry.list_width, geometry.footer_lines
        notes = [clean_line(note) for note in (*notices, *(results.notes if results.rows else ()))]
        lines = [style(note[start:end], AMBER) for note in notes for start, end in cells.wrap(note, width)]
        counts = () if not counted else self._counts(results) if results.rows else self._reasons(listing)
        rest = style.flow([*counts, *((clean_line(warning), AMBER) for warning in warnings)], width)
        return "\n".join([*lines[: 2 * most], *rest[:most]]) or " "

    def _counts(self, results: Results) -> Iterator[tuple[str, str]]:
        rows = results.rows
        yield plural(len(rows), "conversation"), ""
        yield plural(len(set(map(attrgetter("cwd"), rows)) - {""}), "project"), DIM
        yield plural(sum(map(attrgetter("messages"), rows)), "message"), DIM
        for agent, count in Counter(map(attrgetter("agent"), rows)).most_common():
            yield f"{agent} {count:,}", agent_colour(agent)
        if results.hidden_automated:
            yield f"{results.hidden_automated:,} automated hidden", DIM

    def _reasons(self, listing: Listing) -> Iterator[tuple[str, str]]:
        results, view = listing.results, self.view
        yield "No match" if listing.query.strip() else "No conversations", BOLD
        wider = [
            (results.outside_place, f"outside {_PLACES[view.place]}", "place"),
            (results.other_agents, "from other agents", "all-agents"),
            (results.hidden_automated, "among automated runs", "automated"),
        ]
        if view.scope != "all":
            everywhere = view.replace(scope="all")
            wider.append((len(listing.searcher.search(listing.query, everywhere).rows), "in all fields", "scope"))
        for count, where, name in wider:
            if count:
                yield f"{count:,} more {where}: {self._keys.get(name, 'no key')}", AMBER
        if not any(count for count, _, _ in wider):
            yield from self._query_reasons(listing)

    def _query_reasons(self, listing: Listing) -> Iterator[tuple[str, str]]:
        from fzf_ai.search.query import tokens

        parts, view = tokens(listing.query), self.view
        if view.directory and (count := len(listing.searcher.search(listing.query, view.replace(directory="")).rows)):
            yield f"{count:,} more without --directory", AMBER
        elif len(parts) == 1:
            yield f"nothing has {clean_line(parts[0])}", AMBER
        elif len(parts) < 8:
            for at, part in enumerate(parts):
                rest = " ".join(parts[:at] + parts[at + 1 :])
                if count := len(listing.searcher.search(rest, view.replace(sort="recent")).rows):
                    yield f"{count:,} without {clean_line(part)}", AMBER
