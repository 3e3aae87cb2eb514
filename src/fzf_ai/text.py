"""Makes text from the stores safe for the index, fzf and the terminal."""

from stringzilla import find_first_of

_CONTROLS = bytes([*range(9), *range(11, 32), 127])
_SUSPECTS = _CONTROLS + b"\xc2\xcc"  # with the first bytes of C1 controls and of combining accents
_ESCAPES = r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[()][0-9A-Z]|\r(?=\n)"


def clean_bytes(text: str) -> bytes:
    """UTF-8 with composed accents and no escape sequences; of the controls only tab and newline remain."""
    data = text.encode(errors="replace")
    if find_first_of(data, _SUSPECTS) < 0:
        return data
    import re
    import unicodedata

    text = re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", " ", re.sub(_ESCAPES, "", text))
    return unicodedata.normalize("NFC", text).encode(errors="replace")


def clean(text: str) -> str:
    return clean_bytes(text).decode()


def clean_line(text: str) -> str:
    """Safe on one line, with its spaces as they were: for paths and ids."""
    return text if text.isprintable() else clean(text).replace("\t", " ").replace("\n", " ")


def one_line(text: str, limit: int) -> str:
    """The start of `text`, with each run of white space as one space."""
    line = text[: limit + 1]
    if not (line.isascii() and line.isprintable() and line[:1] != " " != line[-1:] and "  " not in line):
        line = " ".join(clean(text[: 4 * limit]).split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + "s" * (count != 1)
