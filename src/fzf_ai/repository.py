"""Git repositories and their worktrees, found from the files alone: starting git for each row would be too slow."""

from __future__ import annotations

import os


def checkout_of(directory: str) -> str:
    """The top of the checkout that holds `directory`, which need not exist any more; empty if there is none."""
    while directory and not os.path.exists(os.path.join(directory, ".git")):
        directory = "" if directory == os.path.dirname(directory) else os.path.dirname(directory)
    return directory


def worktrees(directory: str) -> list[str]:
    """Every checkout of the repository that holds `directory`, resolved, the main one first."""
    top = checkout_of(os.path.realpath(directory))
    if not top:
        return []
    own = os.path.join(top, ".git")
    own = os.path.join(top, _pointer(own).removeprefix("gitdir: ")) if os.path.isfile(own) else own
    common = os.path.realpath(os.path.join(own, _pointer(os.path.join(own, "commondir"))))
    found = [os.path.dirname(common)] if os.path.basename(common) == ".git" else []
    linked = os.path.join(common, "worktrees")
    for name in sorted(os.listdir(linked)) if os.path.isdir(linked) else ():
        if target := _pointer(os.path.join(linked, name, "gitdir")):
            found.append(os.path.dirname(os.path.realpath(os.path.join(linked, name, target))))
    return list(dict.fromkeys([*found, top]))


def _pointer(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read(4096)).strip()
    except OSError:
        return ""
