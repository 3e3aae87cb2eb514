"""Completes the filter at the end of a query."""

from collections import Counter
from os.path import commonprefix

from fzf_ai.index.snapshot import Row
from fzf_ai.render.phrases import directory
from fzf_ai.search import dates
from fzf_ai.search.filters import CONDITIONS
from fzf_ai.search.query import quote, tokens, unquote
from fzf_ai.text import clean_line


def _values(name: str, rows: list[Row]) -> list[str] | None:
    """The commonest first."""
    if name in ("agent", "branch", "model", "dir"):
        counts = Counter(getattr(row, "cwd" if name == "dir" else name) for row in rows)
        return [directory(value) if name == "dir" else clean_line(value) for value, _ in counts.most_common() if value]
    return {"date": [*dates.NAMES, "<2d", ">1w"], "is": list(CONDITIONS)}.get(name)


def complete(query: str, rows: list[Row]) -> tuple[str, list[str]] | None:
    """The completed query and the other choices; None if it does not end in a half-typed filter."""
    last = "".join(tokens(query)[-1:])
    name, colon, listed = last.lstrip("!-").partition(":")
    if not colon or not query.endswith(last) or (values := _values(name, rows)) is None:
        return None
    raw = listed.rpartition(",")[2].removeprefix("!")
    typed, head = unquote(raw), query.removesuffix(raw)
    starting = [value for value in values if value.lower().startswith(typed.lower())]
    if name in ("dir", "branch", "model") and not starting:
        starting = [value for value in values if value.rpartition("/")[2].lower().startswith(typed.lower())]
        starting = starting or [value for value in values if typed.lower() in value.lower()]
    if typed in values or not starting:
        return None
    shared = commonprefix(starting)  # noqa: RUF071
    # Several choices: as far as they agree, and on the next press the commonest.
    if len(starting) > 1 and len(shared) > len(typed) and shared.lower().startswith(typed.lower()):
        return head + quote(shared), starting
    return f"{head}{quote(starting[0])} ", starting if len(starting) > 1 else []
