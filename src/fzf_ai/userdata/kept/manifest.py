"""What a copy holds. Renaming its manifest into place is the one step that changes a copy."""

import json
import os
from dataclasses import asdict, dataclass
from typing import Any, Self
from zlib import crc32

from fzf_ai import places
from fzf_ai.agents.files import read_bytes
from fzf_ai.agents.reader import Source
from fzf_ai.errors import UserError, describe
from fzf_ai.index.details import Tally
from fzf_ai.userdata.database import VERSION
from fzf_ai.userdata.kept import MANIFEST
from fzf_ai.userdata.kept.disk import sync_file, sync_folder


class DamagedCopyError(UserError):
    def __init__(self, folder: str, reason: str) -> None:
        super().__init__(f"the kept copy in {folder} is damaged ({reason}); it is left as it is")


@dataclass(frozen=True)
class KeptFile:
    path: str
    archive: str  # its name in the copy's folder
    size: int = 0
    crc32: int = 0
    archive_size: int = 0  # what follows is from an append that was cut short
    stamp: str = ""
    executable: bool = False


@dataclass(frozen=True)
class Substance:
    """Enough to tell that a rewritten original has lost something."""

    messages: int
    damaged_records: int
    opening_crc32: int
    created: float

    @classmethod
    def of(cls, tally: Tally) -> Self:
        # An opening such as "hi" gives way to a later prompt, so it says nothing.
        opening = crc32(tally.opening.encode()) if " " in tally.opening else 0
        return cls(tally.messages, sum(tally.problems.values()), opening, tally.created)

    def holds_all_of(self, earlier: Self) -> bool:
        return (
            self.messages >= earlier.messages
            and self.damaged_records <= earlier.damaged_records
            and self.created == earlier.created
            and earlier.opening_crc32 in (0, self.opening_crc32)
        )


@dataclass(frozen=True)
class Manifest:
    agent: str
    id: str
    home: str  # as given to --home
    root: str
    source: list[Any]  # the fields of the original's Source
    paths: list[str]  # the conversation's files and folders, and the files that it depends on
    files: list[KeptFile]
    substance: Substance
    format: int = VERSION

    @property
    def main(self) -> str:
        return Source(*self.source).path

    @property
    def is_of_this_home(self) -> bool:
        return (self.home or os.path.expanduser("~")) == places.home()

    def can_make_good(self, original: Tally) -> bool:
        """Whether the original has lost something along with a file that can be put back."""
        whole = Substance.of(original).holds_all_of(self.substance)
        return not whole and not all(os.path.lexists(file.path) for file in self.files)

    @classmethod
    def load(cls, folder: str) -> Self:
        try:
            fields = json.loads(read_bytes(os.path.join(folder, MANIFEST)))
            if fields["format"] > VERSION:
                raise UserError(f"{folder} has format {fields['format']}, from a newer fzf-ai; upgrade to use it")
            fields["files"] = [KeptFile(**file) for file in fields["files"]]
            fields["substance"] = Substance(**fields["substance"])
            manifest = cls(**fields)
            manifest._check()
        except (OSError, ValueError, LookupError, TypeError, RecursionError) as error:
            raise DamagedCopyError(folder, f"{MANIFEST}: {describe(error)}") from error
        return manifest

    def _check(self) -> None:
        """No path may lead out of the folder that it is joined to."""
        for file in self.files:
            if not os.path.isabs(file.path) or "/../" in file.path or "/" in file.archive:
                raise ValueError
        if self.main not in (file.path for file in self.files):
            raise ValueError

    def write(self, folder: str) -> None:
        path = os.path.join(folder, MANIFEST)
        with open(path + ".new", "wb", opener=places.open_private) as file:
            file.write(json.dumps(asdict(self), indent=1).encode())
            sync_file(file)
        os.rename(path + ".new", path)
        sync_folder(folder)
