"""Short forms of dates, titles and directories."""

from __future__ import annotations

import time

from fzf_ai import places
from fzf_ai.text import clean_line

_FILLERS = (
    *("can you ", "could you ", "would you ", "will you ", "can we ", "could we ", "please ", "please, ", "pls "),
    *("i want you to ", "i need you to ", "i'd like you to ", "i would like you to ", "i'd like to ", "i want to "),
    *("i need to ", "help me to ", "help me with ", "help me ", "let's ", "kindly ", "go ahead and "),
    *("hi, ", "hi! ", "hey, ", "hey ", "hello, ", "ok, ", "ok ", "okay, ", "okay ", "so, "),
)


def local_time(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))


def iso_time(moment: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))


def directory(path: str) -> str:
    return clean_line(places.abbreviate(path))


def without_filler(title: str) -> str:
    rest = title
    while (opening := rest[:24].lower().replace("’", "'")).startswith(_FILLERS):
        rest = rest[len(next(filler for filler in _FILLERS if opening.startswith(filler))) :]
    return rest if len(rest) > 2 else title
