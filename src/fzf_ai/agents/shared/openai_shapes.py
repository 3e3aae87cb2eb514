"""Messages and tool calls in the shapes of OpenAI's API, which other agents have taken over."""

from __future__ import annotations

from fzf_ai.agents.content import joined_text
from fzf_ai.agents.reading import ASSISTANT, USER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from fzf_ai.agents.reader import Time
    from fzf_ai.agents.reading import Reading

_PATCH_HEADINGS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ")


def report_message(reading: Reading, message: dict[str, Any], typed: Callable[[str], str]) -> None:
    """`typed` gives the person's own part of a user message."""
    if message["role"] == USER:
        reading.message(USER, typed(joined_text(message.get("content"))))
    elif message["role"] == ASSISTANT:
        reading.reasoning(message.get("reasoning_content"))
        reading.message(ASSISTANT, joined_text(message.get("content")))
        for name, arguments in function_calls(message.get("tool_calls")):
            reading.tool(name, arguments)


def function_calls(calls: Any) -> Iterator[tuple[str, Any]]:
    """The name and arguments of each."""
    for call in calls or ():
        function = call.get("function") or call
        yield function["name"], function.get("arguments")


def report_patch(reading: Reading, patch: str, time: Time) -> None:
    """A call of the `apply_patch` tool."""
    for line in patch.splitlines():
        if line.startswith(_PATCH_HEADINGS):
            reading.tool("edit", {"path": line.partition(": ")[2]}, time)
