"""Picks values out of protocol buffers that come without a schema. A path of field numbers leads inwards."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_VARINT, _DELIMITED = 0, 2
_FIXED_SIZES = {1: 8, 5: 4}


def blobs(message: bytes, *path: int) -> list[bytes]:
    """Every string or nested message at `path`."""
    found = [message]
    for wanted in path:
        found = [value for outer in found for value in _values(outer, wanted) if isinstance(value, bytes)]
    return found


def text(message: bytes, *path: int) -> str:
    return b"\n".join(blobs(message, *path)).decode(errors="replace")


def number(message: bytes, *path: int) -> int:
    values = (value for outer in blobs(message, *path[:-1]) for value in _values(outer, path[-1]))
    return next((value for value in values if isinstance(value, int)), 0)


def _values(message: bytes, wanted: int) -> Iterator[int | bytes]:
    """Stops quietly where the data makes no sense."""
    at = 0
    try:
        while at < len(message):
            key, at = _varint(message, at)
            field, wire_type = key >> 3, key & 7
            if wire_type == _VARINT:
                value, at = _varint(message, at)
                if field == wanted:
                    yield value
            elif wire_type == _DELIMITED:
                size, start = _varint(message, at)
                at = start + size
                if field == wanted and at <= len(message):
                    yield message[start:at]
            else:
                at += _FIXED_SIZES[wire_type]
    except LookupError:
        return


def _varint(message: bytes, at: int) -> tuple[int, int]:
    value = 0
    for index in range(10):
        byte = message[at + index]
        value |= (byte & 127) << 7 * index
        if byte < 128:
            return value, at + index + 1
    raise IndexError
