"""Keeps every result small enough for a model's context, and the rest within reach."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from fzf_ai.errors import UserError
from fzf_ai.render.listing import json_lines
from fzf_ai.text import plural

T = TypeVar("T")

RESULT_CHARACTERS = 20_000
_FOOTER_ROOM = 100
_LONGEST_STRING = 4000
_LONGEST_LIST = 30


def text_page(text: str, number: int) -> str:
    """Pages count from 1, and end with a line where they can."""
    room, starts = RESULT_CHARACTERS - _FOOTER_ROOM, [0]
    while len(text) - starts[-1] > room:
        limit = starts[-1] + room
        starts.append(text.rfind("\n", limit - room // 4, limit) + 1 or limit)
    if number > len(starts):
        raise UserError(f"there is no page {number}: it has {plural(len(starts), 'page')}")
    if len(starts) == 1:
        return text
    page = text[starts[number - 1] : [*starts, len(text)][number]]
    return f"{page}\n[page {number} of {len(starts)}" + f"; next: page={number + 1}" * (number < len(starts)) + "]"


def list_page(items: Sequence[T], offset: int, limit: int, record: Callable[[T], object], **fields: object) -> str:
    """JSON with as many of the `limit` items as fit."""
    head = _fitted(fields, RESULT_CHARACTERS // 4) | {"total": len(items)}
    room = RESULT_CHARACTERS - _FOOTER_ROOM - len(_json(head))
    page: list[object] = []
    for item in items[offset : offset + limit]:
        value = _fitted(record(item), RESULT_CHARACTERS // 2)
        room -= len(_json(value)) + 1
        if room < 0:
            break
        page.append(value)
    following = offset + len(page)
    return _json(head | {"next_offset": following if following < len(items) else None, "items": page})


def json_result(value: object) -> str:
    return _json(_fitted(value, RESULT_CHARACTERS))


def _fitted(value: object, room: int) -> Any:
    """Long strings and lists are cut, and cut further until the whole fits."""
    string, length = _LONGEST_STRING, _LONGEST_LIST
    while len(_json(clipped := _clipped(value, string, length))) > room and length:
        string, length = string // 2, length // 2
    return clipped


def _json(value: object) -> str:
    return json_lines([value]).decode().rstrip("\n")


def _clipped(value: Any, string: int, length: int) -> Any:
    if isinstance(value, str):
        return value if len(value) <= string else value[: string - 1] + "…"
    if isinstance(value, list):
        return [_clipped(item, string, length) for item in value[:length]]
    if isinstance(value, dict):
        return {_clipped(key, string, length): _clipped(item, string, length) for key, item in value.items()}
    return value
