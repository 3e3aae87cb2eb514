"""Looks at what the commands left on disk, and sets limits on them."""

import json
import resource
from pathlib import Path
from uuid import uuid4

from running import run
from stores import Chat, json_line

from fzf_ai import places


def cache():
    return Path(places.user_directory("cache"))


def data():
    return Path(places.user_directory("data"))


def contents(folder):
    return {path: path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file()}


def files_holding(folder, text):
    return [path for path, content in contents(folder).items() if text.encode() in content]


def append(path, *records):
    with path.open("a") as file:
        file.writelines(record if isinstance(record, str) else json_line(record) for record in records)


def everything(*arguments):
    """Each conversation's row and whole text."""
    return run("fzf-ai-index", "--all", *arguments).stdout


def doctor(*arguments):
    return json.loads(run("fzf-ai", "doctor", "--json", *arguments).stdout)


def unique_chat(*arguments, **fields):
    """For a test that depends on the process table, which it shares with all others."""
    return Chat(0, *arguments, id=str(uuid4()), **fields)


def limited(kind, size):
    """Options for `run`."""
    return {"preexec_fn": lambda: resource.setrlimit(kind, (size, size))}


def full_disk(size=0):
    return limited(resource.RLIMIT_FSIZE, size)


def refusal(*arguments, **options):
    """The one line with which a command fails."""
    result = run(*arguments, check=False, **options)
    assert result.returncode in (1, 2)
    assert len(result.stderr.splitlines()) == 1, result.stderr
    return result.stderr
