"""fzf-ai init"""

from fzf_ai import shell
from fzf_ai.cli.arguments import Arguments, Command, Option, UsageError

DEFAULT_KEY = "alt-i"


def run(arguments: Arguments) -> None:
    [name] = arguments.operands
    if name not in shell.SHELLS:
        raise UsageError(f"SHELL is {name!r}; choose from: {', '.join(shell.SHELLS)}")
    key = DEFAULT_KEY if arguments.key is None else arguments.key.lower()
    print(shell.script(name, None if key == "none" else key), end="")


COMMAND = Command(
    "Print a key binding for bash, fish or zsh. It opens the picker, and runs the choice as if you had typed it.",
    run,
    "SHELL",
    Option("--key", f"such as alt-j or ctrl-g, or none to bind nothing (default {DEFAULT_KEY})", "KEY"),
    operand_choices=lambda: shell.SHELLS,
)
