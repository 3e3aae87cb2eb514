"""The command line, directory and environment that start an agent."""

from __future__ import annotations

import os
import sys

from fzf_ai import config
from fzf_ai.agents.registry import agents
from fzf_ai.errors import UserError, describe
from fzf_ai.places import HOME_VARIABLE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any, NoReturn

    from fzf_ai.index.details import Details

_UNQUOTED = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+:,./@")


class Launch:
    def __init__(self, argv: list[str], directory: str, variables: dict[str, str] | None = None) -> None:
        self.argv = argv
        self.directory = directory  # empty for wherever we are
        self.variables = variables or {}

    def shell_line(self, here: bool = False) -> str:
        """The same in sh, bash, zsh and fish. `here` says that it will run in our own environment."""
        unwanted = sorted((foreign_variables() - {HOME_VARIABLE}) & os.environ.keys()) if here and self.argv else []
        settings = [*(f"-u{name}" for name in unwanted), *(f"{name}={value}" for name, value in self.variables.items())]
        command = " ".join(map(quote, ["env", *settings, *self.argv] if settings else self.argv))
        return " && ".join(filter(None, [self.directory and f"cd {quote(self.directory)}", command]))

    def environment(self) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if name not in foreign_variables()}
        return inherited | self.variables | ({"PWD": self.directory} if self.directory else {})

    def run(self) -> None:
        """Start the agent and wait for it."""
        try:
            run_in_foreground(self.argv, executable=self._program(), cwd=self.directory or None, env=self.environment())
        except (OSError, ValueError) as error:
            raise self._failure(error) from error

    def execute(self) -> NoReturn:
        """Become the agent."""
        import signal

        for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored_by_python, signal.SIG_DFL)
        sys.stdout.flush()
        program, environment = self._program(), self.environment()
        try:
            os.chdir(self.directory or ".")
            os.execve(program, self.argv, environment)
        except (OSError, ValueError) as error:
            raise self._failure(error) from error

    def _program(self) -> str:
        """Found before changing directory, so that a relative PATH entry cannot pick a program out of the project."""
        return os.path.abspath(find_program(self.argv[0]) or self.argv[0])

    def _failure(self, error: Exception) -> UserError:
        return UserError(f"cannot start {self.argv[0]} in {self.directory or '.'}: {describe(error)}")


def run_in_foreground(argv: list[str], **options: Any) -> None:
    """Ctrl-C is the program's alone meanwhile."""
    import signal
    import subprocess

    before = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        status = subprocess.run(argv, **options).returncode
    finally:
        signal.signal(signal.SIGINT, before)
    if status > 0 and status != 128 + signal.SIGINT:
        raise UserError(f"{argv[0]} exited with status {status}; what it printed is on the screen behind this one")


def foreign_variables() -> set[str]:
    """Ours, and those of an agent from whose shell we were started: they would confuse the one that we start."""
    if not _foreign:
        _foreign.update([HOME_VARIABLE], *(agent.session_variables for agent in agents().values()))
    return _foreign


_foreign: set[str] = set()


def quote(word: str) -> str:
    """fish reads a backslash inside single quotes as an escape, so backslashes stand outside, as quotes do."""
    if word and set(word.replace("=", "", not word.startswith("="))) <= _UNQUOTED:
        return word
    return "'" + "".join(map(_quoted_character, word)) + "'"


def _quoted_character(character: str) -> str:
    if character in "'\\":
        return f"'\\{character}'"
    if character == "\n":  # an interactive bash would expand a ^ that starts a line, even in quotes
        return "\n''"
    if character.isprintable():
        return character
    # Spelled out, so that printing the line cannot send an escape sequence to the terminal.
    octal = "".join(f"\\{byte:03o}" for byte in os.fsencode(character))
    return f"""'"$(printf '{octal}')"'"""


def find_program(name: str) -> str | None:
    folders = [""] if "/" in name else os.get_exec_path()
    paths = (os.path.join(folder, name) for folder in folders)
    return next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), None)


def configured(agent: str, argv: list[str], flags: Sequence[str] = ()) -> list[str]:
    """`argv` with the user's own command and flags for the agent, and then `flags`."""
    settings = config.load().agent(agent)
    if settings.flags or flags:
        argv = agents()[agent].reader.with_flags(argv, [*settings.flags, *flags])
    return with_own_command(agent, argv) if settings.command else argv


def with_own_command(agent: str, argv: list[str]) -> list[str]:
    program, *words = config.load().agent(agent).command or argv[:1]
    return [os.path.expanduser(program), *words, *argv[1:]]


def launch_of(details: Details, argv: list[str], directory: str, flags: Sequence[str] = ()) -> Launch:
    agent = agents()[details.facts.agent]
    variables = agent.reader.variables(details.source, agent.variables_selecting(details.root))
    return Launch(configured(agent.name, argv, flags), directory, variables)


def resume_line(details: Details) -> str:
    """To show or copy; empty if the conversation cannot be resumed."""
    argv = agents()[details.facts.agent].reader.resume(details.source, details.facts)
    return launch_of(details, argv, details.facts.cwd).shell_line() if argv else ""


def require_program(agent: str, launch: Launch) -> None:
    """Changes `launch` if the program goes by another name here."""
    spellings: Iterable[tuple[str, ...]] = [(launch.argv[0],)]
    if not config.load().agent(agent).command:
        spellings = [*spellings, *agents()[agent].reader.other_programs]
    for spelling in spellings:
        if find_program(spelling[0]):
            launch.argv[:1] = spelling
            return
    raise UserError(f"{launch.argv[0]} is not on PATH; install it, or set agents.{agent}.command in the config")
