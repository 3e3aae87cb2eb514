"""Messages in the shape of OpenAI's Chat Completions API."""

from __future__ import annotations

from fzf_ai.agents.content import joined_text
from fzf_ai.agents.reading import ASSISTANT, USER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from fzf_ai.agents.reading import Reading


def report_message(reading: Reading, message: dict[str, Any], typed: Callable[[str], str]) -> None:
    """`typed` gives the person's own part of a user message."""
    if message["role"] == USER:
        reading.message(USER, typed(joined_text(message.get("content"))))
    elif message["role"] == ASSISTANT:
        reading.reasoning(message.get("reasoning_content"))
        reading.message(ASSISTANT, joined_text(message.get("content")))
        for call in message.get("tool_calls") or ():
            reading.tool(call["function"]["name"], call["function"].get("arguments"))
