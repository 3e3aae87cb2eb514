"""The stores on this machine, and what has changed in each since it was indexed."""

from __future__ import annotations

import os

from fzf_ai import config
from fzf_ai.agents.registry import agents
from fzf_ai.agents.scan import Scan
from fzf_ai.errors import describe
from fzf_ai.places import abbreviate, is_within
from fzf_ai.userdata import kept

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from fzf_ai.agents.reader import Reader, Source

OUT_OF_REACH = "out of reach; its conversations are kept"


def roots(agent: str) -> list[str]:
    """Where `agent`'s stores are looked for."""
    return list(dict.fromkeys([*agents()[agent].default_roots(), *config.load().agent(agent).roots]))


def locations() -> list[tuple[str, str]]:
    """Every agent and root, whether or not there is a store."""
    return [(agent, root) for agent in agents() for root in roots(agent)]


def present() -> list[tuple[str, str]]:
    return [(agent, root) for agent, root in locations() if os.path.exists(root)]


def nothing_found() -> str:
    import textwrap

    usual = ", ".join(abbreviate(root) for agent in agents() for root in roots(agent)[:1])
    looked = textwrap.fill(f"Looked in {usual}.", 78, break_long_words=False, break_on_hyphens=False)
    return f"no agent's store was found.\n{looked}\n`fzf-ai doctor` lists every place; the config can add more."


def reader_of(agent: str) -> Reader:
    if agent == kept.STORE:
        from fzf_ai.userdata.kept.reader import READER

        return READER
    return agents()[agent].reader


def is_out_of_reach(root: str, device: int) -> bool:
    """Whether a store that was on `device` is now unmounted or barred, as opposed to there or deleted."""
    path = root
    while True:
        try:
            info = os.stat(path)
            if path == root and info.st_dev != device and (not os.path.isdir(root) or os.listdir(root)):
                return False  # mounted under another number
        except FileNotFoundError:
            if os.path.islink(path):
                return True
            path = os.path.dirname(path)
        except OSError:
            return True
        else:
            return info.st_dev != device


def source_name(source: Source) -> bytes:
    return (f"{source.path}\0{source.key}" if source.key else source.path).encode("utf-8", "surrogatepass")


def name_path(name: bytes) -> str:
    return name.decode(errors="surrogatepass").partition("\0")[0]


def source_stamp(source: Source) -> str:
    return source.stamp if source.context is None else f"{source.stamp} {source.context!r}"


def _dangling_links(root: str, folders: set[str]) -> set[str]:
    """Among `folders` and those above them: part of a store may be on a disk that is not plugged in."""
    links = set()
    for folder in folders:
        while folder != root and is_within(folder, root) and not os.path.exists(folder):
            if os.path.islink(folder):
                links.add(folder)
            folder = os.path.dirname(folder)
    return links


def find_changes(agent: str, root: str, known: dict[bytes, str], memory: Any) -> tuple[Any, ...]:
    """Plain data: the sources to read, the names that are gone, the scan's memory and its problems."""
    scan, changed, unmatched = Scan(root, memory), [], known.copy()
    try:
        for source in reader_of(agent).discover(scan):
            if unmatched.pop(source_name(source), None) != source_stamp(source):
                changed.append(source.fields())
    except Exception as error:
        scan.problems.append((root, describe(error)))
        scan.unseen.append(root)
    for link in _dangling_links(root, {os.path.dirname(name_path(name)) for name in unmatched}) - {*scan.unseen}:
        scan.problems.append((link, OUT_OF_REACH))
        scan.unseen.append(link)
    gone = [name for name in unmatched if not any(is_within(name_path(name), path) for path in scan.unseen)]
    return changed, gone, None if scan.memory == (memory or {}) else scan.memory, scan.problems
