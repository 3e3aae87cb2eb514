"""Gets an up-to-date index to look at, whatever is broken."""

import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from fzf_ai import config
from fzf_ai.errors import UserError
from fzf_ai.index.background import with_index
from fzf_ai.index.refresh import refresh
from fzf_ai.index.snapshot import Snapshot

T = TypeVar("T")


def examine(look: Callable[[Snapshot], T]) -> tuple[T, dict[str, str]]:
    """Also gives the fault, if any, of the "config" and of the "cache"."""
    faults = {}
    try:
        config.load()
    except UserError as error:
        faults["config"] = str(error)
        config.use_defaults()
    else:
        try:
            refresh()
            return with_index(look, refresh=False), faults
        except UserError as error:
            faults["cache"] = str(error)
    return _with_scratch_index(look), faults


def _with_scratch_index(look: Callable[[Snapshot], T]) -> T:
    """The real index is left alone: without the config it would lose the stores that the config adds."""
    earlier = os.environ.get("XDG_CACHE_HOME", "")
    try:
        with suppress(OSError, UserError), tempfile.TemporaryDirectory(prefix="fzf-ai-") as scratch:
            os.environ["XDG_CACHE_HOME"] = scratch
            refresh()
            return look(Snapshot())
        return look(Snapshot(empty=True))
    finally:
        os.environ["XDG_CACHE_HOME"] = earlier
