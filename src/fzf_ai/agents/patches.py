"""The `apply_patch` tool, which several agents offer."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fzf_ai.agents.reader import Time
    from fzf_ai.agents.reading import Reading

_HEADINGS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ")


def report_patch(reading: Reading, patch: str, time: Time) -> None:
    for line in patch.splitlines():
        if line.startswith(_HEADINGS):
            reading.tool("edit", {"path": line.partition(": ")[2]}, time)
