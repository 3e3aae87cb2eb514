"""Message content as Gemini CLI and its descendants write it: a string, or a list of untyped parts."""

from __future__ import annotations

from fzf_ai.agents.content import without

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ATTACHMENTS = "--- Content from referenced files ---"
_INJECTED_SPANS = ("hook_context", "qwen:user-prompt-submit-context", "system-reminder")


def listed(content: Any) -> list[dict[str, Any]]:
    parts = content if isinstance(content, list) else [content]
    return [{"text": part} if isinstance(part, str) else part for part in parts if part]


def _texts(content: Any, thought: bool = False) -> list[str]:
    return [part["text"] for part in listed(content) if part.get("text") and bool(part.get("thought")) == thought]


def typed(content: Any) -> str:
    """The person's own words, without the files that they mention or what hooks add."""
    return without("\n".join(_texts(content)).partition(_ATTACHMENTS)[0], *_INJECTED_SPANS).strip()


def reply(content: Any) -> str:
    return "".join(_texts(content)).strip()


def thoughts(content: Any) -> str:
    return "\n".join(_texts(content, thought=True))
