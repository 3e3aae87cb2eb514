"""What was asked, edited and committed, in order."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from fzf_ai.agents.transcript import Event
from fzf_ai.index.snapshot import Row
from fzf_ai.text import one_line
from fzf_ai.views.messages import moment
from fzf_ai.views.outline import relative

_LINE_CHARACTERS = 300
_WORD = r"""(?:"(?:[^"\\]|\\.)*+"|'[^']*+'|[^\s;&|"'])++"""
_COMMIT = re.compile(
    rf"(?:^|[;&|(\n])[ \t]*+(?:\w+={_WORD} +)*+git(?: +(?:-[cC] +|-){_WORD})*+ +commit(?![\w-])"
    rf"(?P<arguments>(?:[ \t]+{_WORD})*+)"
)
_MESSAGE = re.compile(rf" (?:-[a-z]*m *|--message[= ])({_WORD})")
_HERE_DOCUMENT = re.compile(r"[^\n;&|]*<<-? *['\"]?(\w++).*\n\s*+(?P<subject>.++)(?s:.*?)\n\s*\1\b")


@dataclass
class Step:
    time: datetime | None
    kind: str  # "instruction", "edit" or "commit"
    text: str


def timeline(row: Row, events: list[Event]) -> list[Step]:
    """Edits of one file in a row are one step."""
    steps: list[Step] = []
    for event in events:
        time = moment(event.time)
        if event.kind == "user":
            steps.append(Step(time, "instruction", one_line(event.text, _LINE_CHARACTERS)))
        elif event.kind == "command":
            steps += [Step(time, "commit", one_line(subject, _LINE_CHARACTERS)) for subject in commits(event.text)]
        elif event.kind == "edit":
            path = relative(event.text, row)
            if not steps or (steps[-1].kind, steps[-1].text) != ("edit", path):
                steps.append(Step(time, "edit", path))
    return steps


def commits(command: str) -> Iterator[str]:
    """The subject of each `git commit` in a shell command, or the call itself if it gives none."""
    for call in _COMMIT.finditer(command):
        arguments = call["arguments"]
        if "--dry-run" in arguments.split():
            continue
        if document := _HERE_DOCUMENT.match(command, call.start("arguments")):
            yield document["subject"]
        elif message := _MESSAGE.search(arguments):
            yield _unquoted(message[1]).strip().partition("\n")[0]
        else:
            yield f"git commit{arguments}"


def _unquoted(word: str) -> str:
    try:
        return "".join(shlex.split(word))
    except ValueError:
        return word
