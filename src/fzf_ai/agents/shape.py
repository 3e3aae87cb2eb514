"""Records as declared structures: of a wide record, only the fields that a reader names are decoded."""

from typing import Any

import msgspec

Other = str | float | bool | None  # what a field that is usually an object or a list may hold instead


class Fields(msgspec.Struct, gc=False):
    """Values are `Any`, so that one of an unexpected type costs a record only where it is used."""


class Shape:
    """For `Reading.json_lines`."""

    def __init__(self, record: type[Fields]) -> None:
        self._record = record
        self.decode = msgspec.json.Decoder(record).decode

    def convert(self, value: Any) -> Fields:
        return msgspec.convert(value, self._record)
