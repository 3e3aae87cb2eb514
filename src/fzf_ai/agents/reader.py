"""What an agent's module provides.

A reader is imported on every run in which its store exists, so it imports anything slow
(`re`, `typing`, `orjson`, `pathlib`, `dataclasses`) inside the function that needs it.
"""

from __future__ import annotations

import os

from fzf_ai.errors import UserError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from fzf_ai.agents.reading import Reading
    from fzf_ai.agents.scan import Scan

    Time = str | float | None


class Source:
    """One conversation as discovery sees it, before it is read."""

    __slots__ = ("context", "key", "modified", "path", "size", "stamp")

    def __init__(
        self, path: str, stamp: str, modified: float, size: int = 0, key: str = "", context: Any = None
    ) -> None:
        self.path = path  # the main file
        self.stamp = stamp  # differs whenever the conversation's part of that file does
        self.modified = modified  # seconds; the newest are read first
        self.size = size  # bytes, to share out the work
        self.key = key  # which conversation, in a file that holds many
        self.context = context  # plain data from outside the main file; a change makes it be read again

    def fields(self) -> tuple[str, str, float, int, str, Any]:
        return self.path, self.stamp, self.modified, self.size, self.key, self.context


class Facts:
    """What a reader learns about a conversation apart from its messages. It sets those that its store has."""

    agent = ""  # filled in before reading
    id = ""  # what the agent resumes by; by default the source's key, else its file name without the suffix
    cwd = ""  # where to resume
    cwd_digest = ""  # "md5:HEX" or "sha256:HEX" if only a hash of it is stored; matched to known directories
    title = ""  # the user's or the agent's; by default the first meaningful prompt
    model = ""
    branch = ""
    parent = ""  # the id that this was forked from or continues
    automated = False  # a headless run: hidden unless asked for
    auto_approve = False
    archived = False
    excluded = ""  # why this is never a row, such as "subagent"
    priority = 0  # of several sources with one id the highest is listed, then the latest
    created: Time = None  # used if the messages have no times
    updated: Time = None  # likewise; by default the source's
    cost = 0.0  # US dollars
    directories: tuple[str, ...] = ()  # every cwd and branch seen: see Reading.place
    branches: tuple[str, ...] = ()
    depends: tuple[str, ...] = ()  # other conversations' files that hold part of this one
    extra: Any = None  # plain data that the reader's own commands need


class Running:
    """A conversation that a store says is open. The process may have died since."""

    __slots__ = ("id", "pid", "written")

    def __init__(self, id: str, pid: int, written: float = 0.0) -> None:
        self.id = id
        self.pid = pid
        self.written = written  # when the store last said so; tells a reused pid


class Reader:
    """Finds and reads one agent's conversations, and knows its command line."""

    program = ""
    other_programs: tuple[tuple[str, ...], ...] = ()  # tried in order if `program` is not on PATH
    resume_flag = "--resume"
    fork_flags: tuple[str, ...] = ()  # added to the resume command, these make it fork
    prompt_flag: str | None = None  # what precedes a first prompt: an option, "--", or "" for nothing
    auto_approve_flags: tuple[str, ...] = ()
    appends = False  # `read` can carry on where it stopped, given the same facts and state
    works_elsewhere = False  # a conversation can be carried on in a directory other than its own

    def discover(self, scan: Scan) -> Iterable[Source]:
        """Every conversation under `scan.root`, cheaply: this runs before each search."""
        raise NotImplementedError

    def read(self, reading: Reading) -> None:
        """Report `reading.source` to `reading`, in order."""
        raise NotImplementedError

    def resume(self, source: Source, facts: Facts) -> list[str] | None:
        """None if the conversation can only be read."""
        return [self.program, *option(self.resume_flag, facts.id)]

    def resume_in(self, source: Source, facts: Facts, directory: str) -> list[str] | None:
        """The command to run in `directory`, which is not the conversation's own."""
        return self.resume(source, facts) if self.works_elsewhere else None

    def fork(self, source: Source, facts: Facts) -> list[str] | None:
        command = self.resume(source, facts)
        return [*command, *self.fork_flags] if command and self.fork_flags else None

    def start(self, prompt: str) -> list[str] | None:
        """An interactive conversation that opens with `prompt`, which begins with a capital letter."""
        if self.prompt_flag is None:
            return None
        return [self.program, *filter(None, [self.prompt_flag]), prompt]

    def variables(self, source: Source, selecting: dict[str, str]) -> dict[str, str]:
        """What to set for `resume` and `fork`, given the variables that select the source's root."""
        return selecting

    def with_flags(self, command: list[str], flags: Iterable[str]) -> list[str]:
        at = command.index("--") if "--" in command else len(command)
        return [*command[:at], *flags, *command[at:]]

    def caveat(self, source: Source, facts: Facts) -> str:
        """Why `resume` gives None, or what the user must know or do when it runs."""
        return ""

    def files(self, source: Source, facts: Facts) -> list[str]:
        """The files and folders that are this conversation's alone; none for rows of a shared database."""
        return [] if source.key else [source.path]

    def running(self, scan: Scan) -> Iterable[Running]:
        return ()

    def retention_days(self, scan: Scan) -> tuple[float, str] | None:
        """After how long the agent deletes a conversation, and the setting that says so."""
        return None


class Unavailable(Reader):
    """Stands in for a plugin's reader that cannot be loaded. What it had indexed stays searchable."""

    def __init__(self, agent: str, reason: str) -> None:
        self.program = agent
        self.reason = reason

    def discover(self, scan: Scan) -> Iterable[Source]:
        raise UserError(self.reason)

    def read(self, reading: Reading) -> None:
        raise UserError(self.reason)

    def resume(self, source: Source, facts: Facts) -> list[str] | None:
        return None

    def caveat(self, source: Source, facts: Facts) -> str:
        return self.reason


def option(flag: str, value: str) -> list[str]:
    """A flag and its value, joined if the value could be taken for another flag."""
    return [f"{flag}={value}"] if value.startswith("-") else [flag, value]


def operand(value: str) -> list[str]:
    return ["--", value] if value.startswith("-") else [value]


def stem(path: str) -> str:
    return os.path.basename(path).rpartition(".")[0]
