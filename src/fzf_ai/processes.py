"""The process table. On Linux it is read from /proc, since importing psutil would delay the picker's first rows."""

from __future__ import annotations

import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_HAS_PROC = sys.platform == "linux"


class Status:
    __slots__ = ("parent", "started")

    def __init__(self, parent: int, started: float) -> None:
        self.parent = parent
        self.started = started  # epoch seconds


def status(pid: int) -> Status | None:
    """None if there is no such process, or it has ended and only waits to be collected."""
    if not 0 < pid < 1 << 31:
        return None
    if _HAS_PROC:
        fields = _read(pid, "stat").rpartition(b")")[2].split()
        if not fields or fields[0] in b"ZX":
            return None
        with open("/proc/uptime", "rb") as file:
            age = float(file.read().split()[0]) - int(fields[19]) / os.sysconf("SC_CLK_TCK")
        return Status(int(fields[1]), time.time() - age)
    import psutil

    try:
        process = psutil.Process(pid)
        return None if process.status() == psutil.STATUS_ZOMBIE else Status(process.ppid(), process.create_time())
    except psutil.Error:
        return None


def ancestors(pid: int) -> Iterator[int]:
    """Nearest first."""
    while (found := status(pid)) and 0 < found.parent != pid:
        pid = found.parent
        yield pid


def pids() -> list[int]:
    if _HAS_PROC:
        return sorted(int(name) for name in os.listdir("/proc") if name.isdecimal())
    import psutil

    return psutil.pids()


def command_line(pid: int) -> list[str]:
    if _HAS_PROC:
        return os.fsdecode(_read(pid, "cmdline")).split("\0")[:-1]
    import psutil

    try:
        return psutil.Process(pid).cmdline()
    except (psutil.Error, OSError):
        return []


def files_being_written(pid: int) -> Iterator[str]:
    """Only Linux tells how a file was opened."""
    try:
        for name in os.listdir(f"/proc/{pid}/fd") if _HAS_PROC else ():
            link = f"/proc/{pid}/fd/{name}"
            try:
                if os.lstat(link).st_mode & 0o200:
                    yield os.readlink(link)
            except FileNotFoundError:
                pass
    except OSError:
        return


def _read(pid: int, name: str) -> bytes:
    try:
        with open(f"/proc/{pid}/{name}", "rb", 0) as file:
            return file.read(1 << 16)
    except OSError:
        return b""
