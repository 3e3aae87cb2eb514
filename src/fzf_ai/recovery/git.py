"""Asks git what is uncommitted, without writing to the repository or running any program that it names."""

import os
import subprocess
from dataclasses import dataclass, field

from fzf_ai.errors import UserError, describe
from fzf_ai.text import one_line

TIMEOUT_SECONDS = 10
_OPTIONS = ("--no-optional-locks", "--no-pager", "-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}")
# Looking inside a submodule would start another git, under that submodule's own filters.
_STATUS = ("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--ignore-submodules=dirty")
_USERS_VARIABLES = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH")
_FIELDS_BEFORE_PATH = {"1": 8, "2": 9, "u": 10, "?": 1}


@dataclass
class Change:
    status: str  # two letters, as `git status --short` prints them
    path: str
    modified: float  # 0 if it is deleted


@dataclass
class Status:
    branch: str = ""
    changes: list[Change] = field(default_factory=list)
    error: str = ""  # why it could not be checked


def status(git: str, checkout: str) -> Status:
    try:
        output = _run(git, checkout, *_without_filters(git, checkout), *_STATUS)
    except UserError as error:
        return Status(error=str(error))
    found, entries = Status(), iter(output.split("\0"))
    for entry in entries:
        if entry.startswith("# branch.head "):
            found.branch = readable(entry.split(" ", 2)[2])
        elif before := _FIELDS_BEFORE_PATH.get(entry[:1]):
            kind, *fields, path = entry.split(" ", before)
            letters = fields[0].replace(".", " ") if fields else "??"
            found.changes.append(Change(letters, readable(path), _modified(os.path.join(checkout, path))))
            if kind == "2":
                next(entries)  # the name that it had
    return found


def _without_filters(git: str, checkout: str) -> list[str]:
    """Options that turn off every filter driver. The user's own go too: Git LFS runs what a repository configures."""
    keys = _run(git, checkout, "config", "--list", "--name-only", "-z").split("\0")
    drivers = {key.rpartition(".")[0] for key in keys if key.startswith("filter.")}
    if any("=" in driver for driver in drivers):
        raise UserError("it has a filter driver that cannot be turned off")
    return [
        word for driver in drivers for name in ("clean", "process", "required") for word in ("-c", f"{driver}.{name}=")
    ]


def _run(git: str, checkout: str, *arguments: str) -> str:
    inherited = {name: value for name, value in os.environ.items() if name[:4] != "GIT_" or name in _USERS_VARIABLES}
    # A partial clone would fetch a missing object, through whichever program its config names.
    offline = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
    try:
        result = subprocess.run(
            [git, "-C", checkout, *_OPTIONS, *arguments],
            env=inherited | offline | {"GIT_CEILING_DIRECTORIES": os.path.dirname(checkout)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired as error:
        raise UserError(f"git did not answer in {TIMEOUT_SECONDS} s") from error
    except OSError as error:
        raise UserError(f"cannot run git: {describe(error)}") from error
    if result.returncode:
        reason = result.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
        raise UserError(one_line(reason, 200) or f"git ended with status {result.returncode}")
    return os.fsdecode(result.stdout)


def readable(name: str) -> str:
    """A file name need not be UTF-8, but JSON must."""
    return os.fsencode(name).decode(errors="replace")


def _modified(path: str) -> float:
    try:
        return os.lstat(path).st_mtime
    except OSError:
        return 0.0
