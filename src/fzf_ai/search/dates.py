"""The values of `date:`."""

from __future__ import annotations

import time

DAY = 86_400
NAMES = ("today", "yesterday", "week", "month", "year")
_DAYS_BACK = {"week": 7, "month": 30, "year": 365}
_UNITS = {"m": 60, "h": 3600, "d": DAY, "w": 7 * DAY, "mo": 30 * DAY, "y": 365 * DAY}
_ALWAYS = float("inf")


def interval(value: str, now: float) -> tuple[float, float] | None:
    """The start and end of the local time that `value` names; None if it names none, or none yet."""
    value = value.lower()
    if name := next((name for name in NAMES if name.startswith(value)), None):
        if name in _DAYS_BACK:
            return now - _DAYS_BACK[name] * DAY, _ALWAYS
        year, month, day = time.localtime(now)[:3]
        day -= name == "yesterday"
        return _midnight(year, month, day), _midnight(year, month, day + 1)
    sign = value[0] if value[0] in "<>" else ""
    value = value.removeprefix(sign)
    count = value.rstrip("mohdwy")
    if count.isdecimal() and len(count) < 9 and value[len(count) :] in _UNITS:
        then = now - int(count) * _UNITS[value[len(count) :]]
        return (-_ALWAYS, then) if sign == ">" else (then, _ALWAYS)
    if not (period := _calendar_period(value)):
        return None
    return {"": period, "<": (-_ALWAYS, period[0]), ">": (period[1], _ALWAYS)}[sign]


def _calendar_period(value: str) -> tuple[float, float] | None:
    fields = value.replace("/", "-").rstrip("-").split("-")
    if len(fields) > 3 or len(fields[0]) != 4 or not all(field.isdecimal() and len(field) < 5 for field in fields):
        return None
    numbers = [int(field) for field in fields]
    start = (*numbers, 1, 1)[:3]
    if numbers[0] < 1971 or time.localtime(_midnight(*start) + DAY / 2)[:3] != start:
        return None
    numbers[-1] += 1
    return _midnight(*start), _midnight(*(*numbers, 1, 1)[:3])


def _midnight(year: int, month: int, day: int) -> float:
    return time.mktime((year, month, day, 0, 0, 0, 0, 0, -1))
