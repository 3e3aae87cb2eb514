"""One file as a series of zstd frames, one for each time that it grew."""

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import IO
from zlib import crc32

import zstandard

from fzf_ai import places
from fzf_ai.agents.files import CHUNK, require_regular
from fzf_ai.errors import describe
from fzf_ai.memo import stat_stamp
from fzf_ai.userdata.kept.disk import sync_file
from fzf_ai.userdata.kept.manifest import DamagedCopyError, KeptFile


def empty(path: str) -> KeptFile:
    return KeptFile(path, f"{os.urandom(6).hex()}.zst")


def _chunks(stream: IO[bytes], size: int) -> Iterator[bytes]:
    while size > 0 and (chunk := stream.read(min(size, CHUNK))):
        size -= len(chunk)
        yield chunk


def is_start_of_original(file: KeptFile) -> bool:
    """Whether the file at `file.path` is as it was kept, or has only grown."""
    require_regular(file.path)
    checksum = 0
    with open(file.path, "rb", 0) as original:
        if os.fstat(original.fileno()).st_size < file.size:
            return False
        for chunk in _chunks(original, file.size):
            checksum = crc32(chunk, checksum)
    return checksum == file.crc32


def extend(folder: str, file: KeptFile) -> KeptFile:
    """Add what the original has beyond `file.size`."""
    require_regular(file.path)
    size, checksum = file.size, file.crc32
    with (
        open(file.path, "rb", 0) as original,
        open(os.path.join(folder, file.archive), "ab", opener=places.open_private) as archive,
    ):
        info = os.fstat(original.fileno())
        original.seek(size)
        archive.truncate(file.archive_size)
        frame = zstandard.ZstdCompressor(write_checksum=True).compressobj()
        for chunk in _chunks(original, info.st_size - size):
            archive.write(frame.compress(chunk))
            size, checksum = size + len(chunk), crc32(chunk, checksum)
        archive.write(frame.flush())
        sync_file(archive)
        packed = os.fstat(archive.fileno()).st_size
    executable = bool(info.st_mode & 0o100)
    return replace(file, size=size, crc32=checksum, archive_size=packed, stamp=stat_stamp(info), executable=executable)


def require_present(folder: str, file: KeptFile) -> None:
    path = os.path.join(folder, file.archive)
    if not os.path.isfile(path) or os.path.getsize(path) < file.archive_size:
        raise DamagedCopyError(folder, f"{file.archive} is missing or cut short")


def unpacked(folder: str, file: KeptFile) -> Iterator[bytes]:
    """The original's bytes. Damage is known for certain only at the end."""
    require_present(folder, file)
    checksum = 0
    try:
        with open(os.path.join(folder, file.archive), "rb") as archive:
            for chunk in _chunks(
                zstandard.ZstdDecompressor().stream_reader(archive, read_across_frames=True), file.size
            ):
                checksum = crc32(chunk, checksum)
                yield chunk
    except (OSError, zstandard.ZstdError) as error:
        raise DamagedCopyError(folder, f"{file.archive}: {describe(error)}") from error
    if checksum != file.crc32:
        raise DamagedCopyError(folder, f"{file.archive}: wrong checksum")


def verify(folder: str, files: list[KeptFile]) -> None:
    for file in files:
        for _ in unpacked(folder, file):
            pass
