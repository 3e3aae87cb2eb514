"""Parses a command line from a table. argparse is slow to import, and takes `-agent:vibe` for an option."""

from __future__ import annotations

from fzf_ai.errors import UserError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection
    from typing import Any


class UsageError(UserError):
    pass


class Option:
    """A switch, unless it has a `value`. Its attribute in `Arguments` is named after its last flag."""

    def __init__(
        self,
        flags: str,
        help: str,
        value: str = "",
        choices: Callable[[], Collection[str]] | None = None,
        repeats: bool = False,
    ) -> None:
        self.flags = flags.split()
        self.name = self.flags[-1].lstrip("-").replace("-", "_")
        self.help = help
        self.value = value  # "N" is a whole number
        self.choices = choices
        self.repeats = repeats  # gives a list; a value may also have commas

    def convert(self, text: str) -> Any:
        if self.value == "N":
            if not text.isdecimal() or len(text) > 18:
                raise UsageError(f"{self.flags[-1]} takes a whole number, not {text!r}")
            return int(text)
        if self.choices:
            text = text.strip().lower()
            if text not in self.choices():
                raise UsageError(f"{self.flags[-1]} is {text!r}; choose from: {', '.join(self.choices())}")
        return text


HELP = Option("-h --help", "show this help")
VERSION = Option("--version", "show the version")
HOME = Option("--home", "look for the agents' stores under DIR instead of your home", "DIR")
JSON = Option("--json", "print JSON")


class Command:
    """`operands` is written as in a usage line: "", "ID", "[ID]", "ID..." or "[WORD...]"."""

    def __init__(
        self,
        summary: str,
        run: Callable[[Arguments], int | None],
        operands: str = "",
        *options: Option,
        passes_on: bool = False,
        operand_choices: Callable[[], Collection[str]] | None = None,
    ) -> None:
        self.summary = summary
        self.run = run
        self.operands = operands
        self.options = (*options, HOME, HELP, VERSION)
        self.passes_on = passes_on  # what follows -- is for the agent
        self.operand_choices = operand_choices  # for completion only

    @property
    def headline(self) -> str:
        return self.summary.partition(". ")[0].rstrip(".")


class Arguments:
    def __init__(self, options: tuple[Option, ...]) -> None:
        self.operands: list[str] = []
        self.passed_on: list[str] = []
        for option in options:
            setattr(self, option.name, [] if option.repeats else None if option.value else False)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


def parse(command: Command, words: list[str]) -> Arguments:
    arguments, rest = Arguments(command.options), iter(words)
    options = {flag: option for option in command.options for flag in option.flags}
    for word in rest:
        flag, joined, value = word.partition("=")
        if word == "--":
            (arguments.passed_on if command.passes_on else arguments.operands).extend(rest)
        elif not word.startswith("-") or word == "-" or (flag not in options and (":" in flag or " " in flag)):
            arguments.operands.append(word)
        elif not (option := options.get(flag)):
            raise UsageError(f"unknown option {flag}; see --help")
        elif option.value:
            _store(arguments, option, value if joined else next(rest, None))
        elif joined:
            raise UsageError(f"{flag} takes no value")
        else:
            setattr(arguments, option.name, True)
    if not (arguments.help or arguments.version):
        _count_operands(command.operands, arguments.operands)
    return arguments


def _store(arguments: Arguments, option: Option, value: str | None) -> None:
    if value is None:
        raise UsageError(f"{option.flags[-1]} needs a value: {option.value}")
    if option.repeats:
        getattr(arguments, option.name).extend(map(option.convert, value.split(",")))
    else:
        setattr(arguments, option.name, option.convert(value))


def _count_operands(usage: str, operands: list[str]) -> None:
    if usage and not operands and not usage.startswith("["):
        raise UsageError(f"{usage.rstrip('.')} is missing; see --help")
    if "..." not in usage and len(operands) > bool(usage):
        raise UsageError(f"unexpected argument {operands[-1]!r}; see --help")
