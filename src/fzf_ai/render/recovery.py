"""The lists that `recover` and `dirty` print. A width of 0 cuts nothing."""

from fzf_ai.recovery.repositories import Repository, Survey
from fzf_ai.recovery.unfinished import RECENT, UNCOMMITTED, Item, Recovery
from fzf_ai.render import cells, phrases
from fzf_ai.render.ages import age
from fzf_ai.render.rows import badges
from fzf_ai.render.style import AMBER, BLUE, BOLD, CYAN, DIM, RED, Style, agent_colour
from fzf_ai.text import clean_line, one_line, plural

_FILES_NAMED = 5
_UNCUT = 1000


def recovery_list(recovery: Recovery, style: Style, width: int) -> str:
    blocks = [_item(recovery, item, number, style, width) for number, item in enumerate(recovery.items, 1)]
    count = plural(len(blocks), "conversation") if blocks else "Nothing"
    running = f"; {recovery.running:,} open now" * bool(recovery.running)
    closing = f"{count} to pick up, looking back {recovery.hours:g} h{running}."
    return _paragraphs([*blocks, [closing, *_tally(recovery.survey, style)]])


def dirty_list(survey: Survey, now: float, style: Style, width: int) -> str:
    blocks = []
    for repository in survey.dirty:
        changes, row = repository.status.changes, repository.rows[0]
        files = [f"{change.status} {clean_line(change.path)}" for change in changes[:_FILES_NAMED]]
        files += [f"and {len(changes) - _FILES_NAMED:,} more"] * (len(changes) > _FILES_NAMED)
        latest = f"{row.agent} {clean_line(row.id)[:13]}, {_ago(row.updated, now)}: {row.title}"
        facts = [(phrases.directory(repository.path), f"{BOLD};{BLUE}"), (clean_line(repository.status.branch), "")]
        blocks.append(
            [
                *style.flow([*facts, (_changes(repository, now), AMBER)], width),
                *(cells.cut(f"  {file}", width or _UNCUT) for file in files),
                style(cells.cut(f"  {latest}", width or _UNCUT), DIM),
            ]
        )
    return _paragraphs([*blocks, _tally(survey, style)])


def _item(recovery: Recovery, item: Item, number: int, style: Style, width: int) -> list[str]:
    row, notes, now = item.row, recovery.searcher.annotations, recovery.now
    label = f"{number}. ".rjust(len(str(len(recovery.items))) + 2)
    room = width - len(label) if width else _UNCUT
    facts = [
        (row.agent, agent_colour(row.agent)),
        (_ago(row.updated, now), ""),
        (phrases.directory(row.cwd), BLUE),
        *((reason, RED) for reason in item.reasons if reason not in (RECENT, UNCOMMITTED)),
        *badges(recovery.searcher, row),
    ]
    lines = style.flow(facts, room)
    for repository in item.repositories:
        where = f" in {phrases.directory(repository.path)}" * (repository.path != row.cwd)
        lines.append(style(cells.cut(_changes(repository, now, where), room), AMBER))
    lines.append(style(cells.cut(f"Stopped at: {recovery.stopped(item).partition(': ')[2]}", room), DIM))
    if note := notes.mark(row).note:
        lines.append(cells.cut(f"Next: {one_line(note, _UNCUT)}", room))
    lines.append(style(recovery.command(item), CYAN))  # never cut or broken: it is to be pasted
    return [label + style(cells.cut(notes.title(row), room), BOLD), *(" " * len(label) + line for line in lines)]


def _changes(repository: Repository, now: float, where: str = "") -> str:
    newest, oldest = (_ago(repository.change_times[end], now) for end in (-1, 0))
    count = plural(len(repository.status.changes), "uncommitted file")
    return f"{count}{where}, changed {newest}" + f" (oldest {oldest})" * (oldest != newest)


def _tally(survey: Survey, style: Style) -> list[str]:
    unchecked = f", {len(survey.unchecked):,} not checked:" if survey.unchecked else "."
    return [
        f"Repositories: {len(survey.dirty):,} with uncommitted changes, {survey.clean:,} clean{unchecked}",
        *(style(f"  {phrases.directory(entry.path)}: {entry.status.error}", RED) for entry in survey.unchecked),
    ]


def _ago(moment: float, now: float) -> str:
    return f"{age(now - moment)} ago".replace("now ago", "just now")


def _paragraphs(blocks: list[list[str]]) -> str:
    return "\n\n".join(map("\n".join, blocks)) + "\n"
