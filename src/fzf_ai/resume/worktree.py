"""What can stand in for a directory that is gone."""

import os
import subprocess
from collections.abc import Callable

from fzf_ai import places, repository
from fzf_ai.errors import UserError, describe
from fzf_ai.index.snapshot import Snapshot
from fzf_ai.resume.command import find_program

Way = tuple[str, Callable[[], str]]  # a label, and what makes the directory ready and gives it


def ways_back(gone: str, branch: str, movable: bool) -> list[Way]:
    """`movable` says that the agent can carry on in another directory."""
    main, top = _origin(gone, branch) if os.path.isabs(gone) else ("", "")
    here = places.current_directory()
    ways: list[Way] = []
    if movable and main:
        ways.append((f"Use the main checkout, {places.abbreviate(main)}", lambda: main))
    if movable and here != main:
        ways.append((f"Use the current directory, {places.abbreviate(here)}", lambda: here))
    if main and _has_branch(main, branch) and not _is_checked_out(main, branch):
        ways.append((f"Recreate the worktree from the branch {branch}", lambda: _add_worktree(main, top, gone, branch)))
    if os.path.isabs(gone):
        ways.append(("Recreate the directory, empty", lambda: _make_directory(gone)))
    if not ways:
        raise UserError(f"its directory is not on this machine: {gone}")
    return ways


def _origin(gone: str, branch: str) -> tuple[str, str]:
    """The main checkout of the repository that `gone` was in, if it can be told, and the top of its worktree."""
    resolved, snapshot = os.path.realpath(gone), Snapshot()
    known = [cwd for (cwd,) in snapshot.select("SELECT DISTINCT cwd FROM conversations WHERE cwd != ''")]
    snapshot.close()
    tops = dict.fromkeys(filter(None, map(repository.checkout_of, [gone, places.current_directory(), *known])))
    repositories = {trees[0]: trees for trees in map(repository.worktrees, tops) if trees}
    for main, trees in repositories.items():  # git still lists a worktree that was removed behind its back
        for tree in trees:
            if places.is_within(resolved, tree) and not os.path.exists(tree):
                return main, tree
    if around := repository.worktrees(gone):
        return around[0], gone
    # Worktrees are commonly named after their repository: shop-fix beside shop, or worktrees/1a2b/shop.
    names = resolved.split("/")[-3:]
    alike = [main for main in repositories if any(name.startswith(os.path.basename(main)) for name in names)]
    having = [main for main in repositories if branch not in ("main", "master") and _has_branch(main, branch)]
    candidates = [main for main in alike if main in having] or having or alike
    return candidates[0] if len(candidates) == 1 else "", gone


def _git(checkout: str, *arguments: str) -> subprocess.CompletedProcess[str]:
    command = ["git", "-C", checkout, *arguments]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")


def _has_branch(checkout: str, branch: str) -> bool:
    usable = bool(branch) and branch.isprintable() and find_program("git") is not None
    return usable and _git(checkout, "show-ref", "--verify", "--quiet", f"refs/heads/{branch}").returncode == 0


def _is_checked_out(checkout: str, branch: str) -> bool:
    trees = _git(checkout, "worktree", "list", "--porcelain").stdout.split("\n\n")
    return any(f"branch refs/heads/{branch}" in tree.splitlines() and "\nprunable" not in tree for tree in trees)


def _add_worktree(main: str, top: str, directory: str, branch: str) -> str:
    # --force, because git may still have the missing worktree on its books.
    result = _git(main, "worktree", "add", "--force", "--", top, branch)
    if result.returncode:
        raise UserError(f"git could not recreate the worktree: {result.stderr.strip().splitlines()[-1]}")
    return _make_directory(directory)


def _make_directory(path: str) -> str:
    try:
        os.makedirs(path, exist_ok=True)
    except OSError as error:
        raise UserError(f"cannot create {path}: {describe(error)}") from error
    return path
