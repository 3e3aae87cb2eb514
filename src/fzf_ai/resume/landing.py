"""From a chosen conversation to a launch that will work, asking where there is a choice to make."""

from __future__ import annotations

import os
import sys

from fzf_ai import config, live, places
from fzf_ai.agents.registry import agents
from fzf_ai.errors import UserError
from fzf_ai.resume.command import launch_of, require_program
from fzf_ai.text import clean_line
from fzf_ai.userdata import kept

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from fzf_ai.index.details import Details
    from fzf_ai.resume.command import Launch

    Choose = Callable[[str, Sequence[str]], int | None]  # a question and its answers; None if the user backs out


class CancelledError(Exception):
    """The user backed out of a question."""


class Request:
    def __init__(self, flags: Sequence[str] = (), fork: bool = False, yolo: bool = False, directory: str = "") -> None:
        self.flags = list(flags)
        self.fork = fork
        self.yolo = yolo
        self.directory = directory  # instead of the conversation's own


class Landing:
    """`choose` is None where there is no terminal to ask on."""

    def __init__(self, details: Details, request: Request, choose: Choose | None = None) -> None:
        self.details = details
        self.facts = details.facts
        self.reader = agents()[details.facts.agent].reader
        self.request = request
        self.choose = choose
        self.fork = request.fork

    def check(self, installed: bool = True) -> None:
        """Raise for what no answer could put right."""
        launch = self._launch(self.facts.cwd, [])
        if not os.path.exists(self.details.source.path):
            if not os.path.isdir(kept.folder_of((self.facts.agent, self.facts.id))):
                raise UserError(f"its transcript is gone: {places.abbreviate(self.details.source.path)}")
            self.details.agent = kept.STORE  # it may have gone since the last refresh
        if installed:
            require_program(self.facts.agent, launch)

    def land(self, installed: bool = True, may_jump: bool = True) -> Launch | None:
        """None if the conversation is open in a tmux pane, to which the user has been taken instead."""
        self.check(installed)
        if not self.fork and (pid := live.pid_of(self.details)):
            from fzf_ai.resume import tmux

            if may_jump and (pane := tmux.pane_of(pid)):
                tmux.show_pane(pane)
                return None
            self._settle_running(f"This conversation is already open in process {pid}.")
        directory, flags = self.directory(), [*self._auto_approve_flags(), *self.request.flags]
        self.details = kept.restore(self.details)
        launch = self._launch(directory, flags)
        if installed:
            require_program(self.facts.agent, launch)
        _tell(self.reader.caveat(self.details.source, self.facts))
        return launch

    def _settle_running(self, question: str) -> None:
        if not self.choose:
            _tell(question)
        elif self.reader.fork(self.details.source, self.facts):
            self.fork = self._ask(question, ["Fork it", "Open it anyway"]) == 0
        else:
            self._ask(question, ["Open it anyway"])

    def _launch(self, directory: str, flags: list[str]) -> Launch:
        source, facts, reader = self.details.source, self.facts, self.reader
        argv = reader.resume(source, facts)
        if not argv:
            raise UserError(f"it cannot be resumed: {reader.caveat(source, facts) or 'it can only be read'}")
        if facts.cwd and os.path.realpath(directory) != os.path.realpath(facts.cwd):
            argv = reader.resume_in(source, facts, directory)
            if not argv:
                raise UserError(f"{facts.agent} resumes a conversation only in its own directory, {facts.cwd}")
        if self.fork and not (argv := reader.fork(source, facts)):
            raise UserError(f"{facts.agent} has no command to fork a conversation")
        return launch_of(self.details, argv, directory, flags)

    def _auto_approve_flags(self) -> list[str]:
        flags, policy = list(self.reader.auto_approve_flags), config.load().yolo
        if self.request.yolo and not flags:
            _tell(f"{self.facts.agent} has no auto-approve flag")
        if policy == "ask" and flags and self.choose and not self.request.yolo:
            recorded = " It ran with auto-approve before." * bool(self.facts.auto_approve)
            answers = ["No, ask me for permission", f"Yes, with {' '.join(flags)}"]
            return flags * self._ask(f"Auto-approve what {self.facts.agent} does?{recorded}", answers)
        wanted = self.request.yolo or policy == "always" or (policy == "as-recorded" and self.facts.auto_approve)
        return flags if wanted else []

    def directory(self, any_will_do: bool = False) -> str:
        """`any_will_do` is for starting a new conversation, which no agent ties to the old directory."""
        recorded, here = self.facts.cwd, places.current_directory()
        if self.request.directory:
            if not os.path.isdir(self.request.directory):
                raise UserError(f"no such directory: {self.request.directory}")
            return os.path.abspath(self.request.directory)
        if not recorded:
            _tell(f"its directory is not recorded, so it starts in {here}")
            return here
        if places.is_there(recorded):
            return recorded
        if not self.choose:
            raise UserError(f"its directory is gone: {recorded}; name another with --cwd DIR")
        from fzf_ai.resume.worktree import ways_back

        movable = any_will_do or bool(self.reader.resume_in(self.details.source, self.facts, here))
        ways = ways_back(recorded, self.facts.branch, movable)
        directory = ways[self._ask(f"Its directory is gone: {recorded}", [label for label, _ in ways])][1]()
        _tell(f"starting in {directory}")
        return directory

    def _ask(self, question: str, answers: Sequence[str]) -> int:
        answer = self.choose(question, answers) if self.choose else None
        if answer is None:
            raise CancelledError
        return answer


def _tell(note: str) -> None:
    if note:
        print(f"fzf-ai: {clean_line(note)}", file=sys.stderr)
