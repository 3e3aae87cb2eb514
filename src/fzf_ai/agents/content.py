"""Message content as most agents write it: a string, or a list of typed blocks."""

from __future__ import annotations

from fzf_ai.agents.reading import ASSISTANT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from fzf_ai.agents.reader import Time
    from fzf_ai.agents.reading import Reading

_TEXT_TYPES = {"text", "Text", "input_text", "output_text"}
_TOOL_TYPES = {"tool_use", "toolCall", "tool-call"}


def texts(content: Any) -> list[str]:
    """The text blocks of `content`."""
    if isinstance(content, str):
        return [content]
    return [block["text"] for block in content or () if block.get("type") in _TEXT_TYPES]


def as_blocks(content: Any) -> Any:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or ()


def joined_text(content: Any) -> str:
    return "\n".join(texts(content))


def report_reply(reading: Reading, content: Any, time: Time = None) -> None:
    """Report an assistant's text, reasoning and tool calls in their order."""
    if isinstance(content, str):
        reading.message(ASSISTANT, content, time)
        return
    for block in content or ():
        kind = block.get("type")
        if kind in _TOOL_TYPES:
            arguments = block.get("input") or block.get("arguments") or block.get("args")
            reading.tool(block.get("name") or block.get("toolName"), arguments, time)
        elif kind in _TEXT_TYPES:
            reading.message(ASSISTANT, block["text"], time)
        elif kind in ("thinking", "reasoning"):
            reading.reasoning(block.get("thinking") or block.get("text"))


def inside(text: str, tag: str) -> str | None:
    """What the first <tag> element holds."""
    _, opened, rest = text.partition(f"<{tag}>")
    return rest.partition(f"</{tag}>")[0] if opened else None


def without(text: str, *tags: str) -> str:
    """`text` less its complete elements of these names."""
    if "</" not in text:
        return text
    for tag in tags:
        *spans, last = text.split(f"</{tag}>")
        kept = []
        for span in spans:
            before, opened, _ = span.partition(f"<{tag}")
            kept.append(before if opened else f"{span}</{tag}>")
        text = "".join([*kept, last])
    return text
