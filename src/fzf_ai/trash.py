"""Moves a conversation's files to the system trash, and takes what we hold of it away too."""

import os

from fzf_ai import live, places
from fzf_ai.agents.registry import agents
from fzf_ai.errors import UserError, describe
from fzf_ai.index.details import Details
from fzf_ai.index.refresh import refresh
from fzf_ai.index.snapshot import Row, Snapshot
from fzf_ai.userdata import kept
from fzf_ai.userdata.database import Transaction, database_path
from fzf_ai.userdata.kept.saving import discard

CONSEQUENCES = "Its kept copy, mark and summary, if it has any, go too."

_SOURCES = "SELECT data FROM conversations JOIN details USING (number) WHERE agent = ? AND id = ? ORDER BY shadowed"
_NEEDED_BY_OTHERS = """
    SELECT id, path FROM dependencies JOIN conversations USING (number) WHERE agent = ?1 AND id != ?2 AND NOT shadowed
    UNION ALL SELECT id, CAST(source AS BLOB) FROM conversations JOIN sources USING (number)
    WHERE agent = ?1 AND id != ?2 AND store NOT IN (SELECT number FROM stores WHERE agent = ?3)"""


def files_to_trash(snapshot: Snapshot, row: Row) -> list[str]:
    """Of every source with this id, since a hidden one would take the row's place; and the folder of its kept copy."""
    sources = [Details.unpack(data) for (data,) in snapshot.select(_SOURCES, *row.key)] or [snapshot.details(row)]
    paths = []
    for details in sources:
        _refuse_running(live.pid_of(details))
        if not kept.is_copy(details):
            paths += _own_paths(details)
    paths = [path for path in dict.fromkeys(paths) if os.path.lexists(path)]
    folders = tuple(f"{path}/" for path in paths)
    paths = [path for path in paths if not path.startswith(folders)]
    for id, needed in snapshot.select(_NEEDED_BY_OTHERS, *row.key, kept.STORE):
        if (needed := os.fsdecode(needed)) in paths or needed.startswith(folders):
            raise UserError(f"conversation {id} depends on {needed}; delete that one first")
    return [*paths, *filter(os.path.lexists, [kept.folder_of(row.key)])]


def _own_paths(details: Details) -> list[str]:
    agent = details.facts.agent
    paths = agents()[agent].reader.files(details.source, details.facts)
    if not paths:
        raise UserError(f"it is in {agent}'s database, {details.source.path}, which only {agent} should change")
    if not os.path.lexists(details.source.path):
        raise UserError(f"{details.source.path} is gone or out of reach")
    for path in paths:
        if places.is_within(details.root, os.path.normpath(path)) and os.path.isdir(path):
            raise UserError(f"{path} holds more than this conversation")
    return paths


def _refuse_running(pid: int | None) -> None:
    if pid:
        raise UserError(f"it is open in process {pid}; close it first")


def trash(key: tuple[str, str], paths: list[str]) -> None:
    """`paths` are from `files_to_trash`. This process must have no catalog connection open."""
    _refuse_running(live.running_conversations().get(key))  # the confirmation may have taken a while
    # In one transaction, so that damaged user data stops the deletion and a failed deletion keeps the mark.
    has_data = os.path.exists(database_path())
    with Transaction(write=has_data) as connection:
        for table in ("marks", "summaries") if has_data else ():
            connection.execute(f"DELETE FROM {table} WHERE agent = ? AND id = ?", key)
        for path in paths:
            if path != kept.folder_of(key) and os.path.lexists(path):
                _move_to_trash(path)
        discard(key, _move_to_trash)
    refresh(purge=True)


def _move_to_trash(path: str) -> None:
    from send2trash import send2trash

    try:
        send2trash(path)
    except (OSError, ValueError) as error:
        raise UserError(f"cannot move {path} to the trash: {describe(error)}") from error
