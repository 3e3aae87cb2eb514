"""Compressed copies of conversations, which outlast the originals. The rest of the package is imported when needed."""

from __future__ import annotations

import os

from fzf_ai import places
from fzf_ai.errors import UserError, describe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fzf_ai.index.details import Details

    Key = tuple[str, str]

STORE = "kept"  # in place of an agent's name, for the copies that stand in for their originals
MANIFEST = "manifest.json"
_ESCAPES = (("%", "%25"), ("/", "%2F"), (" ", "%20"), ("\0", "%00"))


def directory() -> str:
    return os.path.join(places.user_directory("data"), "kept")


def folder_name(key: Key) -> str:
    agent, id = key
    for character, escape in _ESCAPES:
        id = id.replace(character, escape)
    return f"{agent}@{id.encode(errors='replace').decode()}"


def folder_of(key: Key) -> str:
    return os.path.join(directory(), folder_name(key))


def key_of(name: str) -> Key:
    agent, _, id = name.partition("@")
    for character, escape in reversed(_ESCAPES) if "%" in id else ():
        id = id.replace(escape, character)
    return agent, id


def kept_keys() -> set[Key]:
    """The conversations that have a copy."""
    try:
        return {key_of(name) for name in os.listdir(directory()) if "@" in name and name[0] != "."}
    except (FileNotFoundError, NotADirectoryError):
        return set()
    except OSError as error:
        raise UserError(f"cannot read your copies in {directory()}: {describe(error)}") from error


def is_copy(details: Details) -> bool:
    """Whether this was read from a copy. Its root and source are still those of the original."""
    return details.agent == STORE


def keep(details: Details) -> None:
    """Make a copy, or bring it up to date. From then on each refresh does."""
    from fzf_ai.userdata.kept.saving import save

    if not is_copy(details):
        save(details)


def forget(key: Key) -> bool:
    """False if there was no copy."""
    from fzf_ai.userdata.kept.saving import discard

    return discard(key)


def restore(details: Details) -> Details:
    """Put a copy's files back, and give the details of the conversation in its own store."""
    if not is_copy(details):
        return details
    from fzf_ai.userdata.kept.restoring import put_back

    return put_back(details)
