"""The commands' tables as argparse parsers, from which the help is made."""

import argparse

from fzf_ai.cli import SUBCOMMANDS, load
from fzf_ai.cli.arguments import Command


def describe_to(parser: argparse.ArgumentParser, command: Command) -> argparse.ArgumentParser:
    for option in command.options:
        if option.value:
            choices = list(option.choices()) if option.choices else None
            parser.add_argument(*option.flags, metavar=option.value, help=option.help, choices=choices)
        else:
            parser.add_argument(*option.flags, action="store_true", help=option.help)
    return parser


def help_text(program: str, command: Command) -> str:
    usage = " ".join(filter(None, [program, command.operands, "[OPTION...]", "[-- AGENT_ARGS]" * command.passes_on]))
    parser = argparse.ArgumentParser(program, usage, command.summary, add_help=False)
    text = describe_to(parser, command).format_help()
    if program == "fzf-ai":
        text += "\ncommands, each with its own --help:\n"
        text += "".join(f"  {name:<9}{load(name).headline}\n" for name in SUBCOMMANDS)
    return text
