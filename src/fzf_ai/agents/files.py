"""Opens the stores' files and decodes their JSON, within limits."""

from __future__ import annotations

import os
from stat import S_ISREG

from fzf_ai.errors import UserError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO, Any

RECORD_LIMIT = 256 << 20
CHUNK = 1 << 20
HUGE_LINE = 8 << 20
TOO_DEEP = "nested too deeply"
TOO_LONG = f"longer than {RECORD_LIMIT >> 20} MB"


def require_regular(path: str) -> None:
    """Opening a FIFO would wait for ever."""
    if not S_ISREG(os.stat(path).st_mode):
        raise UserError("not a regular file")


def open_binary(path: str, buffer: int = 0) -> IO[bytes]:
    """The file's bytes, unpacked if its name ends in .zst."""
    require_regular(path)
    if path.endswith(".zst"):
        import io

        import zstandard

        return io.BufferedReader(zstandard.open(path, "rb"), 1 << 18)
    return open(path, "rb", buffer)


def read_bytes(path: str) -> bytes:
    if os.stat(path).st_size > RECORD_LIMIT:
        raise UserError(TOO_LONG)
    with open_binary(path) as file:
        return file.read()


def read_text(path: str) -> str:
    return read_bytes(path).decode("utf-8-sig", "replace")


def read_json(path: str) -> Any:
    return loads(read_bytes(path))


def read_settings(path: str) -> dict[str, Any]:
    """The object in an optional side file; empty if it is missing or broken."""
    try:
        value = read_json(path)
    except (OSError, ValueError, UserError):
        return {}
    return value if isinstance(value, dict) else {}


def loads(data: bytes | str) -> Any:
    import orjson

    try:
        return orjson.loads(data)
    except ValueError:
        return _loads_leniently(data)


def _loads_leniently(data: bytes | str) -> Any:
    """Agents write half an emoji when they cut a string, and editors add a BOM; orjson refuses both."""
    import json

    try:
        return json.loads(data.decode("utf-8-sig", "replace") if isinstance(data, bytes) else data, strict=False)
    except RecursionError:
        raise ValueError(TOO_DEEP) from None
