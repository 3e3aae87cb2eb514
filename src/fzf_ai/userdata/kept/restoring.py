"""Puts a copy's files back into the agent's store."""

import os
from contextlib import suppress

from fzf_ai import places
from fzf_ai.agents.reader import Source
from fzf_ai.errors import UserError, describe
from fzf_ai.index.details import Details
from fzf_ai.userdata import kept
from fzf_ai.userdata.kept import archive
from fzf_ai.userdata.kept.disk import locked, sync_file, sync_folder
from fzf_ai.userdata.kept.manifest import KeptFile, Manifest

_DRAFT = ".fzf-ai-restoring"  # always the same, so that the next attempt clears what a killed one left


def put_back(details: Details) -> Details:
    folder = kept.folder_of((details.facts.agent, details.facts.id))
    try:
        with locked():
            if not os.path.lexists(folder):
                raise UserError("its kept copy has been removed")
            manifest = Manifest.load(folder)
            # The main file comes last: until it is there, the copy is still what is listed.
            *others, main = sorted(manifest.files, key=lambda file: file.path == manifest.main)
            if os.path.lexists(main.path) and not archive.is_start_of_original(main):
                raise UserError(f"cannot restore it over {main.path}, which differs from the copy; move that file away")
            missing = [file for file in (*others, main) if not os.path.lexists(file.path)]
            archive.verify(folder, missing[1:])  # the first is checked as it is written
            for file in missing:
                _write(folder, file)
            if missing:
                os.utime(main.path)  # if it was there already, this has it read again with what it lacked
    except OSError as error:
        raise UserError(f"cannot restore {details.source.path}: {describe(error)}") from error
    return Details(manifest.agent, manifest.root, Source(*manifest.source), details.facts, details.tally)


def _write(folder: str, file: KeptFile) -> None:
    parent = os.path.dirname(file.path)
    draft = os.path.join(parent, _DRAFT)
    places.make_private_directory(parent)
    with suppress(FileNotFoundError):
        os.unlink(draft)
    try:
        with open(draft, "xb", opener=places.open_private) as target:
            target.writelines(archive.unpacked(folder, file))
            if file.executable:
                os.fchmod(target.fileno(), 0o700)
            sync_file(target)
        try:
            os.link(draft, file.path)  # unlike a rename, it never replaces
        except OSError:
            if not os.path.lexists(file.path):  # a file system without links
                os.rename(draft, file.path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)
    sync_folder(parent)
