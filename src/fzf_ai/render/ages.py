"""How long ago something was, in four cells."""

from fzf_ai.render.style import CYAN, DIM, GREEN, Style

_DAY = 86_400
# From what age a unit is used, its length and its name.
_UNITS = (
    (365 * _DAY, 365 * _DAY, "y"),
    (60 * _DAY, 30 * _DAY, "mo"),
    (14 * _DAY, 7 * _DAY, "w"),
    (_DAY, _DAY, "d"),
    (3600, 3600, "h"),
    (60, 60, "m"),
)


def age(seconds: float) -> str:
    for least, length, name in _UNITS:
        if seconds >= least:
            return f"{seconds // length:.0f}{name}"
    return "now"


def age_column(style: Style, seconds: float) -> str:
    colour = GREEN if seconds < _DAY else CYAN if seconds < 7 * _DAY else "" if seconds < 30 * _DAY else DIM
    return style(age(seconds).rjust(4), colour)
