"""Resumes a conversation for an agent that asks: in a new tmux window, and never with auto-approve."""

from typing import Any

from fzf_ai import config, live
from fzf_ai.errors import UserError
from fzf_ai.index.details import Details
from fzf_ai.resume import tmux
from fzf_ai.resume.command import quote, require_program, with_own_command
from fzf_ai.resume.landing import Landing, Request


def resume_in_window(details: Details, title: str) -> dict[str, Any]:
    agent, landing = details.facts.agent, Landing(details, Request())
    if pid := live.pid_of(details):
        return {"opened": False, "already_open_in": {"pid": pid, "tmux_pane": tmux.pane_of(pid)}}
    by_hand = f"the user can run: fzf-ai-resume {quote(f'{agent}:{details.facts.id}')}"
    if not tmux.is_inside():
        raise UserError(f"the server is not inside tmux, so there is nowhere to open a window; {by_hand}")
    skipping = landing.reader.auto_approve_flags
    if skipping and any(skipping[-1] in word.split("=") for word in config.load().agent(agent).command):
        raise UserError(f"agents.{agent}.command in the config turns on auto-approve; {by_hand}")
    launch = landing.land(may_jump=False)
    argv = landing.reader.resume(landing.details.source, landing.facts)
    assert launch and argv  # `land` raises otherwise
    # The configured flags and yolo policy are left out, as either may skip permissions.
    launch.argv = with_own_command(agent, argv)
    require_program(agent, launch)
    window = tmux.open_window(launch, title, select=False)
    return {"opened": True, "tmux_window": window, "command": launch.shell_line()}
