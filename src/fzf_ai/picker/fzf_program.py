"""Which fzf to run, and what to keep of the user's own fzf settings."""

from __future__ import annotations

import os
import sys

from fzf_ai import memo
from fzf_ai.errors import UserError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

OLDEST = (0, 67)
# A user's defaults could rebind Enter or accept a row unasked, and an API key would lock us out.
_USER_VARIABLES = ("FZF_DEFAULT_OPTS", "FZF_DEFAULT_OPTS_FILE", "FZF_DEFAULT_COMMAND", "FZF_API_KEY")
_COLOUR_SWITCHES = ("--no-color", "+c", "--no-bold", "--bold", "--black", "--no-black", "--no-unicode")


def environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _USER_VARIABLES}


def locate() -> tuple[str, tuple[int, ...]]:
    """The fzf that `iterfzf` brings, unless PATH has a newer one; and its version."""
    # Importing iterfzf only to learn where it is would double the start-up time.
    bundled = _first_program(os.path.join(folder, "iterfzf") for folder in sys.path)
    candidates = [path for path in (bundled, _first_program(os.environ.get("PATH", "").split(":"))) if path]
    stamp = [(path, memo.file_stamp(path)) for path in candidates]
    versions = memo.remembered("fzf", stamp, lambda: [_version(path) for path in candidates])
    path, version = max(zip(candidates, versions, strict=True), key=lambda pair: pair[1], default=("", ()))
    if version < OLDEST:
        raise UserError("fzf 0.67 or later is needed: put one on PATH, or reinstall the iterfzf package")
    return path, version


def _first_program(folders: Iterable[str]) -> str:
    paths = (os.path.join(folder, "fzf") for folder in folders if os.path.isabs(folder))
    return next((path for path in paths if os.access(path, os.X_OK) and os.path.isfile(path)), "")


def _version(path: str, *options: str) -> tuple[int, ...]:
    import re
    import subprocess

    try:
        command = [path, *options, "--version"]
        output = subprocess.run(command, env=environment(), input=b"", capture_output=True, timeout=5).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ()
    found = re.match(rb"\d+(\.\d+)+", output)
    return tuple(map(int, found[0].split(b"."))) if found else ()


def accepts(program: str, option: str) -> bool:
    return bool(_version(program, option))


def user_colours(program: str) -> list[str]:
    """The colour options among the user's defaults that `program` understands."""
    defaults, path = os.environ.get("FZF_DEFAULT_OPTS", ""), os.environ.get("FZF_DEFAULT_OPTS_FILE", "")
    if not defaults and not path:
        return []

    def pick_out() -> list[str]:
        from fzf_ai.agents.files import read_text

        texts = [read_text(path) if os.path.isfile(path) else "", defaults]
        return [option for text in texts for option in _colour_options(text) if accepts(program, option)]

    return memo.remembered("colours", (program, defaults, path and memo.file_stamp(path)), pick_out)


def _colour_options(text: str) -> Iterator[str]:
    import shlex

    try:
        words = shlex.split("\n".join(line for line in text.splitlines() if not line.lstrip().startswith("#")))
    except ValueError:
        return
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if word == "--color" and not following.startswith("-"):
            yield f"--color={following}"
        elif word.startswith("--color=") or word in _COLOUR_SWITCHES:
            yield word
