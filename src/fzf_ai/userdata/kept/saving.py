"""Makes, updates and removes copies."""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from dataclasses import replace

from fzf_ai import places
from fzf_ai.agents.registry import agents
from fzf_ai.errors import UserError, describe
from fzf_ai.index.details import Details
from fzf_ai.memo import file_stamp
from fzf_ai.userdata import kept
from fzf_ai.userdata.kept import archive
from fzf_ai.userdata.kept.disk import locked, sync_folder
from fzf_ai.userdata.kept.manifest import KeptFile, Manifest, Substance

_SCRATCH = ".scratch"  # a copy on its way in or out


class DiminishedError(UserError):
    """The original has lost what the copy holds."""


def save(details: Details) -> None:
    """On the user's word, so an earlier copy is checked too."""
    key = details.facts.agent, details.facts.id
    if not own_paths(details):
        raise UserError(f"{key[0]} holds this conversation in a shared database; only files can be kept")
    update(details, create=True)
    with locked(exclusive=False):
        archive.verify(kept.folder_of(key), Manifest.load(kept.folder_of(key)).files)


def own_paths(details: Details) -> list[str]:
    return agents()[details.facts.agent].reader.files(details.source, details.facts)


def update(details: Details, create: bool) -> Manifest | None:
    """Gives the copy as it now is, if there is one. An original that is being rewritten is left for the next time."""
    folder = kept.folder_of((details.facts.agent, details.facts.id))
    try:
        with locked():
            if os.path.lexists(folder):
                return _renew(folder, details, Manifest.load(folder))
            return _create(folder, details) if create else None
    except (OSError, TypeError, ValueError) as error:
        where = getattr(error, "filename", None) or kept.directory()
        raise UserError(f"cannot keep a copy: {where}: {describe(error)}") from error


def discard(key: tuple[str, str], dispose: Callable[[str], None] | None = None) -> bool:
    folder = kept.folder_of(key)
    if not os.path.lexists(folder):
        return False
    try:
        with locked():
            if dispose:
                dispose(folder)
            else:
                os.rename(folder, _cleared_scratch())
            _cleared_scratch()
    except OSError as error:
        raise UserError(f"cannot remove {folder}: {describe(error)}") from error
    return True


def _cleared_scratch() -> str:
    path = os.path.join(kept.directory(), _SCRATCH)
    if os.path.isdir(path):
        shutil.rmtree(path)
    elif os.path.lexists(path):
        os.unlink(path)
    return path


def _create(folder: str, details: Details) -> Manifest | None:
    if not (manifest := _describe(details)):
        return None
    scratch = _cleared_scratch()
    try:
        os.mkdir(scratch, 0o700)
        manifest = replace(manifest, files=[archive.extend(scratch, file) for file in manifest.files])
        manifest.write(scratch)
        os.rename(scratch, folder)
        sync_folder(kept.directory())
    finally:
        _cleared_scratch()
    return manifest


def _renew(folder: str, details: Details, old: Manifest) -> Manifest:
    if not (new := _describe(details)):
        return old
    if not old.is_of_this_home and old.root != new.root:
        raise UserError(f"a conversation with this id is already kept from {old.root}")
    for file in old.files:
        archive.require_present(folder, file)
    grown = {file.path: file for file in old.files if _only_grew(file)}
    retained: dict[str, KeptFile] = {}
    if not new.substance.holds_all_of(old.substance):
        if new.main != old.main or old.main not in grown:
            raise DiminishedError("its original has lost messages since it was kept, so the copy stays as it was")
        # A rewind was appended, or another of its files is gone or damaged: add to the copy, and give up nothing.
        retained = {file.path: file for file in old.files if file.path not in grown}
        if retained:
            new = replace(new, substance=old.substance)
    elif agents()[new.agent].reader.appends and new.main == old.main and old.main in grown:
        # Side files can expire before the transcript. In other stores, one that is gone has been superseded.
        retained = {file.path: file for file in old.files if not os.path.isfile(file.path)}
    if retained:
        new = replace(new, paths=sorted({*old.paths, *new.paths}))
    try:
        files = [grown.get(file.path, file) for file in new.files if file.path not in retained]
        files = [file if _is_unchanged(file) else archive.extend(folder, file) for file in files]
        new = replace(new, files=[*files, *retained.values()])
        gives_up_nothing = len(grown) + len(retained) == len(old.files)
        if new != old and (gives_up_nothing or _is_as_read(details, [f for f in files if f.path not in grown])):
            new.write(folder)
    finally:
        committed = Manifest.load(folder)
        _sweep(folder, committed)
    return committed


def _is_unchanged(file: KeptFile) -> bool:
    return file.stamp != "" and file.stamp == file_stamp(file.path)


def _only_grew(file: KeptFile) -> bool:
    return _is_unchanged(file) or (os.path.isfile(file.path) and archive.is_start_of_original(file))


def _is_as_read(details: Details, files: list[KeptFile]) -> bool:
    """Whether what was just copied is what the index judged to be whole."""
    return os.path.getmtime(details.source.path) <= details.source.modified and all(map(_is_unchanged, files))


def _sweep(folder: str, manifest: Manifest) -> None:
    for name in set(os.listdir(folder)) - {file.archive for file in manifest.files}:
        if name.endswith(".zst"):
            os.unlink(os.path.join(folder, name))


def _describe(details: Details) -> Manifest | None:
    """The conversation as it is in its store, with nothing copied yet."""
    facts, main = details.facts, details.source.path
    if not (own := own_paths(details)):
        return None
    paths = sorted({*own, *facts.depends})
    files = [archive.empty(path) for path in sorted({main, *(file for path in paths for file in _files_in(path))})]
    home = os.environ.get(places.HOME_VARIABLE, "")
    source = json.loads(json.dumps(details.source.fields()))  # as it will be loaded
    return Manifest(facts.agent, facts.id, home, details.root, source, paths, files, Substance.of(details.tally))


def _files_in(path: str) -> Iterator[str]:
    if os.path.isdir(path):
        with os.scandir(path) as entries:
            inside = [entry.path for entry in entries if not entry.is_symlink() or entry.is_file()]
        for entry in inside:
            yield from _files_in(entry)
    elif os.path.isfile(path) and not path.endswith("-shm"):  # SQLite makes that one again
        yield path
