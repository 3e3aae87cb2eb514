"""Runs the installed commands as a user would, and stands in for the agents."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

BIN = Path(sys.executable).parent
ORIGINAL_ENVIRONMENT = dict(os.environ)  # taken before any test replaces it


def run(program, *arguments, check=True, **options):
    command = [BIN / program, *map(str, arguments)]
    options = {"stdin": subprocess.DEVNULL, "timeout": 60} | options
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", **options)
    assert "Traceback" not in result.stderr, result.stderr
    assert not check or result.returncode == 0, result.stderr
    return result


def listed(*arguments):
    return [json.loads(line) for line in run("fzf-ai-index", "--json", *arguments).stdout.split("\n")[:-1]]


def found(query, *arguments):
    return [row["id"] for row in listed("-q", query, *arguments)]


def own_bin():
    """The first folder on the test's PATH."""
    folder = Path(os.environ["PATH"].split(":")[0])
    folder.mkdir(exist_ok=True)
    return folder


def allow(*programs):
    """Put these of the machine's programs on PATH, which has nothing else, so that no real agent can start."""
    for program in programs:
        path = shutil.which(program, path=f"/usr/bin:/bin:{ORIGINAL_ENVIRONMENT['PATH']}")
        if not path:
            assert "CI" not in ORIGINAL_ENVIRONMENT, f"{program} is not installed"
            pytest.skip(f"{program} is not installed")
        if not (own_bin() / program).exists():
            (own_bin() / program).symlink_to(path)


def fake_agent(name, then=""):
    """A program that records how it was started, says so, and runs the Python in `then`."""
    script = own_bin() / name
    script.write_text(f"""#!{sys.executable}
import json, os, sys
call = {{"argv": [{name!r}, *sys.argv[1:]], "cwd": os.getcwd(), "env": dict(os.environ), "tty": os.isatty(0)}}
with open({str(own_bin() / "calls.jsonl")!r}, "a") as log:
    log.write(json.dumps(call) + "\\n")
print("fake", {name!r}, "started", flush=True)
{then}
""")
    script.chmod(0o755)


def calls():
    log = own_bin() / "calls.jsonl"
    return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


def configure(text):
    from fzf_ai import config

    path = Path(config.config_path())
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    config.forget()
