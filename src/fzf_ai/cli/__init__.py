"""Argument parsing and dispatch. Each command is a module with a `COMMAND`, imported only when it runs."""

from __future__ import annotations

import gc
import os
import sys

from fzf_ai import __version__, places
from fzf_ai.cli.arguments import Command, UsageError, parse
from fzf_ai.errors import UserError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

PROGRAMS = {"fzf-ai": "pick", "fzf-ai-index": "index", "fzf-ai-preview": "preview", "fzf-ai-resume": "resume"}
SUBCOMMANDS = (
    *("init", "doctor", "mark", "keep", "delete"),
    *("recover", "dirty", "show", "export", "summary", "stats", "mcp"),
)


def load(module: str) -> Command:
    command: Command = __import__(f"fzf_ai.cli.{module}", fromlist=["COMMAND"]).COMMAND
    return command


def main() -> NoReturn:
    """The entry point, where the scripts in bin/ cannot be installed."""
    run(os.path.basename(os.path.realpath(sys.argv[0])))


def run(program: str) -> NoReturn:
    gc.disable()  # commands that stay for long turn it on again
    status = 0
    try:
        status = _dispatch(program, sys.argv[1:])
        sys.stdout.flush()
    except UserError as error:
        from fzf_ai.text import clean

        print(f"{program}: {clean(str(error))}", file=sys.stderr)
        status = 2 if isinstance(error, UsageError) else 1
    except BrokenPipeError:
        pass
    except SystemExit as signalled:
        status = signalled.code if isinstance(signalled.code, int) else 1
    except KeyboardInterrupt:
        status = 130
    except OSError as error:
        print(f"{program}: {error}", file=sys.stderr)
        status = 1
    os._exit(status)  # freeing thousands of rows one by one would only take time


def _dispatch(program: str, words: list[str]) -> int:
    module = PROGRAMS[program]
    first = 2 if words[:1] == ["--home"] else 1 if words and words[0].startswith("--home=") else 0
    if program == "fzf-ai" and words[first:] and words[first] in SUBCOMMANDS:
        module = words.pop(first)
        program += f" {module}"
    command = load(module)
    arguments = parse(command, words)
    if arguments.help:
        from fzf_ai.cli.help import help_text

        print(help_text(program, command), end="")
    elif arguments.version:
        print(f"fzf-ai {__version__}")
    else:
        if arguments.home is not None:
            home = os.path.abspath(os.path.expanduser(arguments.home))
            if not os.path.isdir(home):
                raise UsageError(f"--home: no such directory: {home}")
            os.environ[places.HOME_VARIABLE] = "" if home == os.path.expanduser("~") else home
        return command.run(arguments) or 0
    return 0
