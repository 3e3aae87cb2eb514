"""Writes the key table of docs/picker.md."""

import re

from fzf_ai.picker.keys import KEYS
from tools import ROOT

PAGE = ROOT / "docs/picker.md"
HEADING = "| Key | Does | Name in the config |\n|---|---|---|\n"


def updated_page():
    table = "".join(f"| `{key.key}` | {key.help} | `{key.name}` |\n" for key in KEYS)
    return re.sub(rf"{re.escape(HEADING)}(\|.*\n)*", lambda _: HEADING + table, PAGE.read_text())


if __name__ == "__main__":
    PAGE.write_text(updated_page())
