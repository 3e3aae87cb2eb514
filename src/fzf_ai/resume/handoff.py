"""Starts a different agent on a briefing. The briefing travels in a file, as every user can read a process's argv."""

import os
import time
from collections.abc import Sequence

from fzf_ai import config, places
from fzf_ai.agents.registry import agents
from fzf_ai.errors import UserError, describe
from fzf_ai.resume.command import Launch, configured, require_program

OPENING = "Carry on from the conversation"
_KEPT_SECONDS = 7 * 86_400


def targets() -> list[str]:
    """The agents that can start with a prompt, and are on PATH or configured."""
    return [agent for agent in agents() if _can_take_over(agent)]


def _can_take_over(agent: str) -> bool:
    argv = agents()[agent].reader.start(OPENING)
    if argv and not config.load().agent(agent).command:
        try:
            require_program(agent, Launch(argv, ""))
        except UserError:
            return False
    return bool(argv)


def launch_in(
    agent: str,
    briefing_text: str,
    directory: str,
    flags: Sequence[str] = (),
    yolo: bool = False,
    origin: tuple[str, str] | None = None,
) -> Launch:
    """`origin`, the old conversation's agent and id, goes in the first prompt and so links the two in a thread."""
    if agent not in agents():
        raise UserError(f"unknown agent {agent!r}; choose from: {', '.join(targets() or agents())}")
    reader = agents()[agent].reader
    folder = os.path.join(places.user_directory("cache"), "briefings")
    path = os.path.join(folder, f"{os.urandom(8).hex()}.md")
    named = " ".join([OPENING, ":".join(origin)]) if origin else OPENING
    argv = reader.start(f"{named} described in {path} (read that briefing first, then say what is left to do).")
    if not argv:
        raise UserError(f"{agent} cannot be started with a prompt, so it cannot take over a conversation")
    launch = Launch(configured(agent, argv, [*(reader.auto_approve_flags if yolo else ()), *flags]), directory)
    require_program(agent, launch)
    try:
        places.make_private_directory(folder)
        with open(path, "x", encoding="utf-8", errors="replace", opener=places.open_private) as file:
            file.write(briefing_text)
    except OSError as error:
        raise UserError(f"cannot write the briefing in {folder}: {describe(error)}") from error
    _remove_old(folder)
    return launch


def origin_of(prompt: str) -> tuple[str, str] | None:
    """The agent and id that a first prompt from `launch_in` names."""
    agent, _, id = prompt.removeprefix(f"{OPENING} ").partition(" described in ")[0].partition(":")
    return (agent, id) if prompt.startswith(OPENING) and id else None


def _remove_old(folder: str) -> None:
    for name in os.listdir(folder):
        path = os.path.join(folder, name)
        try:
            if os.lstat(path).st_mtime < time.time() - _KEPT_SECONDS:
                os.unlink(path)
        except OSError:  # another hand-off got there first
            continue
