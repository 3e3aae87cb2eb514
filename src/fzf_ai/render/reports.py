"""The Markdown of `show`, below its heading."""

from datetime import datetime

from fzf_ai.index.snapshot import Row
from fzf_ai.render import phrases
from fzf_ai.render.markdown import SPEAKERS, code, with_fences_closed
from fzf_ai.text import clean_line, one_line, plural
from fzf_ai.userdata.annotations import Annotations
from fzf_ai.views.messages import Message
from fzf_ai.views.thread import Link
from fzf_ai.views.timeline import Step
from fzf_ai.views.xray import Xray

_DEEPEST_INDENT = 20
_STEPS = {"instruction": "**User:**", "edit": "Edit", "commit": "Commit:"}


def conversation(messages: list[Message], total: int, notes: list[str]) -> str:
    blocks, previous = [f"*{note}*" for note in notes], 0
    for message in messages:
        blocks += _gap(message.number - previous - 1)
        blocks.append(" · ".join(filter(None, [f"## {SPEAKERS[message.role]}", _local(message.time)])))
        blocks.append(with_fences_closed(message.text))
        if message.tool_calls:
            blocks.append("\n".join(f"- {code(one_line(call, 200))}" for call in message.tool_calls))
        previous = message.number
    return _joined([*blocks, *(_gap(total - previous) if messages else ["*No message matches.*"])])


def timeline(steps: list[Step]) -> str:
    lines, day = ["## Timeline"], None
    for step in steps:
        date, _, time = _local(step.time).partition(" ")
        if day is None or (date and date != day):
            lines.append(f"\n### {date}\n" if date else "")
            day = date
        text = code(step.text) if step.kind == "edit" else step.text
        lines.append(" ".join(filter(None, ["-", time, _STEPS[step.kind], text])))
    return _joined(["\n".join(lines)])


def xray(numbers: Xray) -> str:
    facts = {
        "Duration": f"{_duration(numbers.duration_seconds)}, of which {_duration(numbers.active_seconds)} active",
        "Messages": f"{numbers.prompts:,} from the user, {numbers.replies:,} from the agent",
        "Tokens": ", ".join(f"{count:,} {kind}" for kind, count in numbers.tokens.items() if count) or "not recorded",
        "Cost": numbers.cost_usd and f"${numbers.cost_usd:.2f}",
        "Model": numbers.model and clean_line(numbers.model),
        "Branches": ", ".join(map(code, numbers.branches)),
        "Commits": numbers.commits,
    }
    blocks = ["## X-ray", "\n".join(f"- {label}: {value}" for label, value in facts.items() if value)]
    for title, counts in (("Tool calls", numbers.tools), ("File edits", numbers.edits)):
        if counts:
            blocks.append(f"### {title} ({sum(counts.values()):,})")
            blocks.append("\n".join(f"- {code(name)}: {count:,}" for name, count in counts.items()))
    return _joined(blocks)


def thread(links: list[Link], current: Row, annotations: Annotations) -> str:
    if len(links) == 1:
        return _joined(["## Thread", "No fork or continuation is known."])
    lines = []
    for link in links:
        indent, row = "  " * min(link.depth, _DEEPEST_INDENT), link.row
        relation = f"{link.relation}: " if link.relation else ""
        lines.append(f"{indent}- {relation}{code(':'.join(link.key))}{' **(this one)**' * (link.key == current.key)}")
        if row:
            size = f"{plural(row.messages, 'message')}, {phrases.local_time(row.updated)}"
            lines.append(f"{indent}  {one_line(annotations.title(row), 60)} ({size})")
        else:
            lines.append(f"{indent}  (no longer in its store)")
    return _joined(["## Thread", "\n".join(lines)])


def _joined(blocks: list[str]) -> str:
    return "".join(f"\n{block}\n" for block in blocks)


def _gap(count: int) -> list[str]:
    return [f"*[{plural(count, 'message')} left out]*"] if count else []


def _local(time: datetime | None) -> str:
    return phrases.local_time(time.timestamp()) if time else ""


def _duration(seconds: int) -> str:
    counts = (seconds // 86_400, "d"), (seconds // 3600 % 24, "h"), (seconds // 60 % 60, "m"), (seconds % 60, "s")
    return " ".join([f"{count}{unit}" for count, unit in counts if count][:2]) or "0s"
