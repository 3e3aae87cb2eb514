"""The stores' many ways to write a time."""

from datetime import datetime

_YEAR_3000 = 32_503_680_000


def seconds(time: object) -> float:
    """Epoch seconds from ISO 8601 (local, if it names no zone) or an epoch number in any unit; else 0."""
    try:
        if isinstance(time, str):
            value = float(time) if time.isdigit() else datetime.fromisoformat(time).timestamp()
        else:
            value = float(time) if isinstance(time, int | float) else 0.0
    except (ValueError, OverflowError):
        return 0.0
    for _ in ("milli", "micro", "nano"):
        if value < _YEAR_3000:
            break
        value /= 1000
    return value if 0 < value < _YEAR_3000 else 0.0
