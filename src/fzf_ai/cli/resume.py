"""fzf-ai-resume"""

from __future__ import annotations

import os
import sys

from fzf_ai.agents.registry import agents
from fzf_ai.cli.arguments import Arguments, Command, Option, UsageError
from fzf_ai.index.background import with_index

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fzf_ai.index.snapshot import Row, Snapshot


def run(arguments: Arguments) -> int:
    reference, target = arguments.operands[0], getattr(arguments, "in")
    if target and arguments.fork:
        raise UsageError("--in and --fork exclude each other")

    def look_up(snapshot: Snapshot) -> tuple[Snapshot, Row, list[str], bool]:
        from fzf_ai.search.find import find_with_flags

        return snapshot, *find_with_flags(snapshot, reference)

    snapshot, row, pasted, forks = with_index(look_up)
    from fzf_ai.picker.departure import choose
    from fzf_ai.resume.landing import CancelledError, Landing, Request

    request = Request([*pasted, *arguments.passed_on], arguments.fork or forks, arguments.yolo, arguments.cwd or "")
    prints = arguments.print or arguments.json
    can_ask = sys.stdin.isatty() and sys.stderr.isatty()
    landing = Landing(snapshot.details(row), request, choose if can_ask else None)
    try:
        if target:
            from fzf_ai.render.briefing import briefing
            from fzf_ai.resume.handoff import launch_in
            from fzf_ai.search.searcher import Searcher

            directory, text = landing.directory(any_will_do=True), briefing(Searcher(snapshot), [row])
            launch = launch_in(target, text, directory, arguments.passed_on, arguments.yolo, row.key)
        elif not (landed := landing.land(installed=not prints, may_jump=can_ask and not prints)):
            return 0
        else:
            launch = landed
    except CancelledError:
        return 130
    snapshot.close()
    if arguments.json:
        from fzf_ai.render.listing import json_lines

        fields = {"argv": launch.argv, "cwd": launch.directory, "env": launch.variables}
        os.write(sys.stdout.fileno(), json_lines([fields]))
    elif arguments.print:
        print(launch.shell_line())
    else:
        launch.execute()
    return 0


COMMAND = Command(
    "Resume a conversation in its own agent and directory. ID may be a unique prefix or a pasted resume command.",
    run,
    "ID",
    Option("--print", "print the command instead of running it"),
    Option("--json", "like --print, as JSON"),
    Option("--fork", "carry on in a copy"),
    Option("--yolo", "add the agent's auto-approve flag"),
    Option("--cwd", "run in DIR instead of the conversation's directory", "DIR"),
    Option("--in", "carry on in another agent, which starts with a briefing", "AGENT", agents),
    passes_on=True,
)
