"""A Markdown briefing from which a person or another agent can carry on, within a size budget."""

from collections.abc import Sequence
from itertools import pairwise

from fzf_ai.errors import UserError
from fzf_ai.index.snapshot import Row
from fzf_ai.render.markdown import SPEAKERS, code, heading
from fzf_ai.search.searcher import Searcher
from fzf_ai.text import plural
from fzf_ai.views.outline import Outline, outline

DEFAULT_BUDGET = 12_000
SMALLEST_BUDGET = 800  # for each conversation
PARTS = ("both", "summary", "messages")
_RULE = "\n---\n\n"
_GAP = " […] "
_NOTICE_ROOM = 70
_SHORTEST_MESSAGE = 120


def briefing(searcher: Searcher, rows: Sequence[Row], budget: int = DEFAULT_BUDGET, parts: str = "both") -> str:
    """At most `budget` characters. If that is too few for all of `rows`, the last are left out, and it says so."""
    if budget < SMALLEST_BUDGET:
        raise UserError(f"the budget is {plural(budget, 'character')}; a briefing needs at least {SMALLEST_BUDGET}")
    rows = list({row.key: row for row in rows}.values())
    shown, notice = rows[: budget // SMALLEST_BUDGET], ""
    if len(shown) < len(rows):
        notice = f"\n*{plural(len(rows) - len(shown), 'more conversation')} did not fit.*\n"
    room = budget - len(notice) - len(_RULE) * (len(shown) - 1)
    outlines = {row: outline(searcher.snapshot, row) for row in shown}
    sections: dict[Row, str] = {}
    # Shortest first, so that what it leaves of its share goes to the longer ones.
    for row in sorted(outlines, key=lambda row: sum(len(text) for _, text in outlines[row].messages)):
        sections[row] = _section(searcher, row, outlines[row], room // (len(outlines) - len(sections)), parts)
        room -= len(sections[row])
    return _RULE.join(sections[row] for row in outlines) + notice


def _section(searcher: Searcher, row: Row, story: Outline, room: int, parts: str) -> str:
    text = _shortened(heading(searcher, row), room // 2)
    if parts == "summary":
        request = next((words for role, words in reversed(story.messages) if role == "user"), "")
        return text + _summary(searcher, row, story, room - len(text), request if request != story.goal else "")
    if parts == "both":
        text += _summary(searcher, row, story, (room - len(text)) // 2)
    return text + _latest_messages(story.messages, room - len(text))


def _summary(searcher: Searcher, row: Row, story: Outline, room: int, request: str = "") -> str:
    notes = searcher.annotations
    bodies = {
        "Goal": _quoted(story.goal),
        "Summary": _quoted(notes.summary(row)),
        "Files edited": "\n".join(f"- {code(path)}" for path in story.files),
        "Latest request": _quoted(request),
        "Where it stopped": _quoted(story.stopped),
        "The user's note": _quoted(notes.mark(row).note),
    }
    bodies = {title: body for title, body in bodies.items() if body}
    blocks: dict[str, str] = {}
    for title in sorted(bodies, key=lambda title: len(bodies[title])):
        share = room // (len(bodies) - len(blocks)) - len(f"\n## {title}\n\n\n")
        body = _first_items(bodies[title], share) if title == "Files edited" else _shortened(bodies[title], share)
        blocks[title] = body and f"\n## {title}\n\n{body}\n"
        room -= len(blocks[title])
    return "".join(blocks[title] for title in bodies)


def _latest_messages(messages: list[tuple[str, str]], room: int) -> str:
    room -= _NOTICE_ROOM
    blocks = [f"\n### {SPEAKERS[role]}\n\n{_quoted(text)}\n" for role, text in messages]
    if sum(map(len, blocks)) > room:  # then the requests, and each one's final reply, say the most
        roles = pairwise([*(role for role, _ in messages), "user"])
        blocks = [block for block, pair in zip(blocks, roles, strict=True) if "user" in pair]
    # One pasted log must not crowd out the rest.
    longest = room if sum(map(len, blocks)) <= room else max(room // 3, _SHORTEST_MESSAGE)
    kept: list[str] = []
    for block in reversed(blocks):
        if room < min(len(block), _SHORTEST_MESSAGE):
            break
        kept.append(_shortened(block, min(longest, room)))
        room -= len(kept[-1])
    if not kept:
        return ""
    title = "Messages" if len(kept) == len(messages) else f"Latest messages ({len(kept):,} of {len(messages):,})"
    return "".join([f"\n## {title}\n", *reversed(kept)])


def _quoted(text: str) -> str:
    """A quotation keeps the text's own headings and open fences from running into the briefing."""
    return text and "> " + text.replace("\n", "\n> ")


def _shortened(text: str, room: int) -> str:
    """Without its middle: a request tends to be at one end of a long message, and a conclusion at the other."""
    if len(text) <= room:
        return text
    kept = room - len(_GAP)
    return text[: kept - kept // 3] + _GAP + text[-(kept // 3) :] if kept >= 3 else ""


def _first_items(items: str, room: int) -> str:
    if len(items) <= room:
        return items
    kept = items[: max(room - len("- and 1,000,000 more"), 0)].split("\n")[:-1]
    left_out = items.count("\n") + 1 - len(kept)
    return "\n".join([*kept, f"- and {left_out:,} more"]) if kept else ""
