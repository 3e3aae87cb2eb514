"""fzf-ai keep"""

import json
import sys

from fzf_ai import config
from fzf_ai.cli.arguments import JSON, Arguments, Command, Option
from fzf_ai.errors import UserError
from fzf_ai.index.background import look_up
from fzf_ai.index.refresh import refresh
from fzf_ai.index.snapshot import Snapshot
from fzf_ai.search.find import find
from fzf_ai.text import clean_line
from fzf_ai.userdata import kept


def run(arguments: Arguments) -> int:
    return _forget(arguments) if arguments.forget else _keep(arguments)


def _keep(arguments: Arguments) -> int:
    status = 0
    for details in look_up(lambda snapshot: [snapshot.details(find(snapshot, id)) for id in arguments.operands]):
        key = details.facts.agent, details.facts.id
        try:
            kept.keep(details)
        except UserError as error:
            print(clean_line(f"fzf-ai: {key[1]}: {error}"), file=sys.stderr)
            status = 1
        else:
            _report(arguments, key, True, f"kept in {kept.folder_of(key)}")
    return status


def _forget(arguments: Arguments) -> int:
    def find_copy(snapshot: Snapshot, id: str) -> tuple[str, str]:
        """A damaged copy may have no row."""
        exact = [key for key in kept.kept_keys() if id in (key[1], ":".join(key))]
        return exact[0] if len(exact) == 1 else find(snapshot, id).key

    for key in look_up(lambda snapshot: [find_copy(snapshot, id) for id in arguments.operands]):
        _report(arguments, key, False, "its copy is removed" if kept.forget(key) else "it has no copy")
    if config.load().keep == "all":
        print('fzf-ai: with keep = "all", what is still in its store is copied again', file=sys.stderr)
    refresh(purge=True)
    return 0


def _report(arguments: Arguments, key: tuple[str, str], is_kept: bool, news: str) -> None:
    if arguments.json:
        folder = kept.folder_of(key) if is_kept else None
        print(json.dumps({"agent": key[0], "id": key[1], "kept": is_kept, "folder": folder}), flush=True)
    else:
        print(clean_line(f"{key[0]} {key[1]}: {news}"), flush=True)


COMMAND = Command(
    "Keep a copy of a conversation, so that it outlasts the agent's clean-up. Each refresh keeps the copy current.",
    run,
    "ID...",
    Option("--forget", "remove the copy instead, for good"),
    JSON,
)
