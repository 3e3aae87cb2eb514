"""The pieces that every Markdown document shares."""

import re

from fzf_ai.index.snapshot import Row
from fzf_ai.render import phrases
from fzf_ai.search.searcher import Searcher
from fzf_ai.text import clean_line, plural

SPEAKERS = {"user": "User", "assistant": "Assistant"}
_FENCE = re.compile(r"^ {0,3}(`{3,}|~{3,})(.*)$", re.MULTILINE)


def code(text: str) -> str:
    """One line as a code span, whatever backticks it holds."""
    text = clean_line(text)
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def with_fences_closed(text: str) -> str:
    """A message that ends inside a code block would swallow the messages after it."""
    opened = ""
    for fence, rest in _FENCE.findall(text):
        if not opened and "`" not in rest:
            opened = fence
        elif fence.startswith(opened) and not rest.strip():
            opened = ""
    return f"{text}\n{opened}" if opened else text


def heading(searcher: Searcher, row: Row) -> str:
    branch = row.branch and f", on {code(row.branch)}"
    lines = [
        f"# {searcher.annotations.title(row)}\n",
        f"- Conversation: {code(f'{row.agent}:{row.id}')}, {plural(row.messages, 'message')}",
        row.cwd and f"- Directory: {code(row.cwd)}{branch}",
        f"- Time: {phrases.local_time(row.created)} to {phrases.local_time(row.updated)}",
    ]
    return "".join(f"{line}\n" for line in lines if line)
