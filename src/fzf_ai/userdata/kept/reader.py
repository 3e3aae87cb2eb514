"""Reads a copy with its agent's own reader, from a private folder that mirrors the original paths."""

import os
import shutil
import tempfile
from collections.abc import Callable
from typing import Any

from fzf_ai import places, processes
from fzf_ai.agents.reader import Reader, Source
from fzf_ai.agents.reading import Reading
from fzf_ai.agents.registry import agents
from fzf_ai.errors import UserError
from fzf_ai.userdata import kept
from fzf_ai.userdata.kept import archive
from fzf_ai.userdata.kept.disk import locked
from fzf_ai.userdata.kept.manifest import KeptFile, Manifest

_PRIORITY = 1000  # a copy is indexed only while its store has nothing as good


class CopyReader(Reader):
    """A source is the original's, but for its stamp, which starts with the name of the copy's folder and a slash."""

    def read(self, reading: Reading) -> None:
        places.make_private_directory(_unpacking_directory())
        sweep_unpacked()
        with tempfile.TemporaryDirectory(prefix=f"{os.getpid()}-", dir=_unpacking_directory()) as mirror:
            try:
                manifest = _unpack(os.path.join(kept.directory(), reading.source.stamp.partition("/")[0]), mirror)
            except UserError as error:  # as for any file that cannot be read: its row stays, and it is tried again
                raise OSError(0, str(error)) from error
            _read_mirrored(reading, manifest, mirror)


def _unpack(folder: str, mirror: str) -> Manifest:
    with locked(exclusive=False):
        manifest = Manifest.load(folder)
        if manifest.agent not in agents():
            raise UserError(f"no reader is installed for {manifest.agent}")
        for file in _files_to_read(manifest):
            places.make_private_directory(os.path.dirname(mirror + file.path))
            with open(mirror + file.path, "xb", opener=places.open_private) as target:
                target.writelines(archive.unpacked(folder, file))
    return manifest


def _files_to_read(manifest: Manifest) -> list[KeptFile]:
    """A reader that follows one growing file has no use for a side folder, where tool output can run to gigabytes."""
    if not agents()[manifest.agent].reader.appends:
        return manifest.files
    folders = tuple(f"{path}/" for path in manifest.paths if not places.is_within(manifest.main, path))
    return [file for file in manifest.files if not file.path.startswith(folders)]


def _read_mirrored(reading: Reading, manifest: Manifest, mirror: str) -> None:
    def mirrored(text: str) -> str:
        return mirror + text if any(places.is_within(text, path) for path in manifest.paths) else text

    root, source, facts = reading.root, reading.source, reading.facts
    reading.root, reading.source = mirror + manifest.root, Source(*_with_texts(manifest.source, mirrored))
    facts.agent = manifest.agent
    try:
        agents()[manifest.agent].reader.read(reading)
    finally:
        reading.root, reading.source = root, source
        vars(facts).update(_with_texts(vars(facts), lambda text: text.removeprefix(mirror)))
        facts.id, facts.priority, facts.depends = manifest.id, _PRIORITY, ()


def _with_texts(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {name: _with_texts(item, change) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(_with_texts(item, change) for item in value)
    return change(value) if isinstance(value, str) else value


def _unpacking_directory() -> str:
    """Not the system's temporary folder, which may be in memory."""
    return os.path.join(places.user_directory("cache"), "unpacked")


def sweep_unpacked() -> None:
    """Remove what killed processes had unpacked."""
    for name in os.listdir(_unpacking_directory()) if os.path.isdir(_unpacking_directory()) else ():
        owner = name.partition("-")[0]
        if not (owner.isdecimal() and processes.status(int(owner))):
            shutil.rmtree(os.path.join(_unpacking_directory(), name), ignore_errors=True)


READER = CopyReader()
