"""Claude Code: one append-only JSON Lines file per conversation."""

from __future__ import annotations

import os

from fzf_ai.agents.files import read_settings
from fzf_ai.agents.reader import Facts, Reader, Running, Source
from fzf_ai.agents.shared.side_files import json_locks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from fzf_ai.agents.reading import Reading
    from fzf_ai.agents.scan import Scan


class Claude(Reader):
    program = "claude"
    fork_flags = ("--fork-session",)
    prompt_flag = "--"
    auto_approve_flags = ("--dangerously-skip-permissions",)
    appends = True
    works_elsewhere = True

    def discover(self, scan: Scan) -> Iterator[Source]:
        for project in scan.folders(scan.path("projects")):
            # Old versions put subagents beside the conversations.
            subagent = project + "/agent-"
            yield from [source for source in scan.files(project, ".jsonl") if not source.path.startswith(subagent)]

    def read(self, reading: Reading) -> None:
        from fzf_ai.agents.claude.transcript import Conversation

        Conversation(reading).read()

    def files(self, source: Source, facts: Facts) -> list[str]:
        side_folder = source.path.removesuffix(".jsonl")
        return [source.path, side_folder] if facts.id.strip(".") and os.path.isdir(side_folder) else [source.path]

    def running(self, scan: Scan) -> Iterator[Running]:
        return json_locks(scan, scan.path("sessions"), "sessionId", "pid")

    def retention_days(self, scan: Scan) -> tuple[float, str]:
        days = read_settings(scan.path("settings.json")).get("cleanupPeriodDays")
        return days if isinstance(days, int | float) else 30, "cleanupPeriodDays"


READER = Claude()
