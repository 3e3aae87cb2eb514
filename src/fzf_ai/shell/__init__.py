"""The widgets that open the picker from a shell's prompt. Each script defines one, and `fzf-ai-bind` for its key."""

import os

from fzf_ai.errors import UserError

_CONTROL_PREFIXES = {"bash": "\\C-", "fish": "\\c", "zsh": "^"}
SHELLS = tuple(_CONTROL_PREFIXES)
_LETTERS = "abcdefghijklmnopqrstuvwxyz"
# Ctrl-M is Enter, and the terminal keeps Ctrl-C and Ctrl-Z for itself.
_BINDABLE = {"alt": set(_LETTERS + "0123456789"), "ctrl": set(_LETTERS) - set("cmz")}


def script(shell: str, key: str | None) -> str:
    # Not importlib.resources, whose import would slow the start of every shell.
    with open(os.path.join(os.path.dirname(__file__), f"widget.{shell}"), encoding="utf-8") as file:
        widget = file.read()
    return widget if key is None else f"{widget}\nfzf-ai-bind {_key_sequence(shell, key)}\n"


def _key_sequence(shell: str, key: str) -> str:
    modifier, _, character = key.partition("-")
    if character not in _BINDABLE.get(modifier, ()):
        raise UserError(f"cannot bind {key!r}; use alt- or ctrl- and a letter (not ctrl-c, ctrl-m or ctrl-z), or none")
    sequence = ("\\e" if modifier == "alt" else _CONTROL_PREFIXES[shell]) + character
    return sequence if shell == "fish" else f"'{sequence}'"
