"""Which conversations are open in an agent right now."""

from __future__ import annotations

import os

from fzf_ai import places, processes
from fzf_ai.agents.reader import stem
from fzf_ai.agents.scan import Scan
from fzf_ai.index import stores

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from fzf_ai.agents.reader import Reader, Running
    from fzf_ai.index.details import Details

_INTERPRETERS = ("node", "bun", "deno", "python", "Python")
_RESUME_FLAGS = ("--resume", "-r", "--session", "--session-id", "--resume-id")
_UUID_LENGTH = 36
_CLOCK_SLACK = 2  # seconds


def running_conversations() -> dict[tuple[str, str], int]:
    """The process id for each agent and conversation id. Some keys, read off a command line, may name nothing."""
    return _running(stores.present())


def pid_of(details: Details) -> int | None:
    """Looks at one store only, and also knows a conversation that was opened by its path."""
    agent = details.facts.agent
    running = _running([(agent, details.root)])
    return running.get((agent, details.facts.id)) or running.get((agent, details.source.path))


def _running(locations: list[tuple[str, str]]) -> dict[tuple[str, str], int]:
    roots: dict[str, list[str]] = {}
    declared: dict[tuple[str, str], int] = {}
    for agent, root in locations:
        roots.setdefault(agent, []).append(os.path.realpath(root))
        declared |= {(agent, entry.id): entry.pid for entry in _declared(stores.reader_of(agent), root)}
    # A store follows a change of conversation within a process; the command line, and its launcher's, does not.
    settled = {(agent, pid) for (agent, _), pid in declared.items()}
    settled |= {(agent, status.parent) for agent, pid in settled if (status := processes.status(pid))}
    found: dict[tuple[str, str], int] = {}
    programs = programs_of(roots)
    for pid in processes.pids() if programs else ():
        agent, arguments = agent_of(pid, programs)
        if agent and (agent, pid) not in settled:
            ids = [*_being_written(pid, roots[agent])] or _resumed(stores.reader_of(agent), arguments)
            found |= {(agent, id): pid for id in ids}
    return found | declared


def recorded_as_open() -> set[tuple[str, str]]:
    """Those among them that are not running were cut off."""
    return {(agent, entry.id) for agent, root in stores.present() for entry in _recorded(stores.reader_of(agent), root)}


def _declared(reader: Reader, root: str) -> list[Running]:
    return [entry for entry in _recorded(reader, root) if _is_alive(reader, entry)]


def _recorded(reader: Reader, root: str) -> list[Running]:
    try:
        return list(reader.running(Scan(root)))
    except Exception:  # a lock file of an unknown shape must not stop the list
        return []


def _is_alive(reader: Reader, entry: Running) -> bool:
    """A process younger than the record has only inherited its pid, unless the clock has jumped since."""
    if not (status := processes.status(entry.pid)):
        return False
    if entry.written and status.started > entry.written + _CLOCK_SLACK:
        return bool(agent_of(entry.pid, {reader.program: "same"})[0])
    return True


def programs_of(agents: Iterable[str]) -> dict[str, str]:
    """The agent for each name of a program."""
    readers = {agent: stores.reader_of(agent) for agent in agents}
    others = {name[0]: agent for agent, reader in readers.items() for name in reader.other_programs if len(name) == 1}
    return others | {reader.program: agent for agent, reader in readers.items()}


def agent_of(pid: int, programs: dict[str, str]) -> tuple[str, list[str]]:
    """The agent that a process is, and its arguments; or two empty values."""
    words = processes.command_line(pid)
    if words and os.path.basename(words[0]).startswith(_INTERPRETERS):
        words = words[next((at for at, word in enumerate(words) if at and not word.startswith("-")), len(words)) :]
    if not words:
        return "", []
    name = os.path.basename(words[0]).partition(".")[0]
    if name not in programs and "/node_modules/" in words[0]:  # as in @google/gemini-cli/dist/index.js
        package = words[0].rpartition("/node_modules/")[2].split("/")
        name = package[package[0].startswith("@") and len(package) > 1].partition("-")[0]
    return (programs[name], words[1:]) if name in programs else ("", [])


def _resumed(reader: Reader, arguments: list[str]) -> list[str]:
    if {"fork", "--fork", *reader.fork_flags}.intersection(arguments):
        return []
    if "resume" in arguments:  # a subcommand, whose id may follow any of its options
        return [word for word in arguments[arguments.index("resume") + 1 :] if not word.startswith("--")]
    ids = []
    for word, following in zip(arguments, [*arguments[1:], ""], strict=False):
        flag, joined, value = word.partition("=")
        if flag == reader.resume_flag or flag in _RESUME_FLAGS:
            ids.append(value if joined else following)
    return list(filter(None, ids))


def _being_written(pid: int, roots: list[str]) -> Iterator[str]:
    for path in processes.files_being_written(pid):
        if path.endswith(".jsonl") and any(places.is_within(path, root) for root in roots):
            id = stem(path).partition("_")[0][-_UUID_LENGTH:]
            if len(id) == _UUID_LENGTH and id.count("-") == 4:
                yield id
