"""The key table, from which the bindings, the help and the docs are made."""

from __future__ import annotations

from fzf_ai import config
from fzf_ai.agents.registry import BUILT_IN
from fzf_ai.errors import UserError


class Key:
    """`name` is its name in the config. Unless fzf has an `action` for it, the picker is asked what to do."""

    __slots__ = ("action", "help", "key", "name")

    def __init__(self, key: str, name: str, help: str, action: str = "") -> None:
        self.key = key
        self.name = name
        self.help = help
        self.action = action


KEYS = (
    Key("enter", "resume", "resume; with several selected, each in its own tmux window"),
    Key("alt-enter", "yolo", "resume with the agent's auto-approve flag"),
    Key("alt-o", "fork", "fork the conversation"),
    Key("alt-h", "handoff", "carry on in another agent"),
    Key("ctrl-o", "shell", "open a shell in its directory"),
    Key("ctrl-e", "source", "open its raw source in $EDITOR"),
    Key("alt-v", "read", "read it in $PAGER"),
    Key("ctrl-y", "copy-id", "copy the id"),
    Key("ctrl-k", "copy-command", "copy the resume command"),
    Key("alt-e", "export", "export a Markdown briefing"),
    Key("tab", "complete", "complete a half-typed filter; otherwise select the row"),
    Key("ctrl-s", "scope", "search all, cwd, title, content or agent"),
    Key("ctrl-t", "place", "look everywhere, in this repository or in this directory"),
    Key("alt-s", "sort", "sort by relevance, recent, resumable, messages or project"),
    Key("alt-a", "automated", "show or hide automated runs"),
    Key("ctrl-r", "refresh", "refresh, staying on the conversation"),
    Key("ctrl-p", "up", "move up, wrapping around", "up"),
    Key("ctrl-n", "down", "move down, wrapping around", "down"),
    Key("pgup", "page-up", "move a page up", "page-up"),
    Key("pgdn", "page-down", "move a page down", "page-down"),
    Key("alt-<", "first", "go to the first row", "first"),
    Key("alt->", "last", "go to the last row", "last"),
    Key("alt-up", "previous-query", "the previous query from the history", "prev-history"),
    Key("alt-down", "next-query", "the next query from the history", "next-history"),
    Key("?", "preview", "show or hide the preview, when the query is empty"),
    Key("alt-p", "move-preview", "move the preview"),
    Key("alt-w", "wrap", "wrap or cut long lines"),
    Key("alt-j", "next-match", "go to the next match in the preview"),
    Key("alt-k", "previous-match", "go to the previous match"),
    Key("shift-up", "scroll-up", "scroll the preview up by half a page"),
    Key("shift-down", "scroll-down", "scroll it down by half a page"),
    Key("ctrl-shift-up", "scroll-page-up", "scroll it up by a page"),
    Key("ctrl-shift-down", "scroll-page-down", "scroll it down by a page"),
    Key("alt-r", "reasoning", "show or hide the model's reasoning"),
    Key("alt-i", "details", "show or hide the full details"),
    Key("alt-t", "pin", "pin to the top, or unpin"),
    Key("alt-n", "name", "give it a name of your own"),
    Key("alt-m", "state", "mark it done, paused, blocked or handoff"),
    Key("alt-c", "note", "note what comes next"),
    Key("alt-z", "keep", "keep a copy that outlives the agent's own"),
    Key("alt-x", "delete", "move its files to the trash"),
    *(Key(f"alt-{n}", f"agent-{agent.name}", f"only {agent.name}") for n, agent in enumerate(BUILT_IN[:9], 1)),
    Key("alt-0", "all-agents", "all agents"),
    Key("f1", "help", "list the keys"),
)


def bound_keys() -> dict[str, Key]:
    """By name, as the config has them. A key that the user gives to one action is taken from any other."""
    chosen = {name: key.strip() for name, key in config.load().keys.items()}
    known = {key.name: key for key in KEYS}
    for name in chosen.keys() - known.keys():
        raise UserError(f"{config.config_path()}: unknown key {name!r} in [keys]; choose from: {', '.join(known)}")
    for name, given in chosen.items():
        if given and (first := next(other for other in chosen if chosen[other] == given)) != name:
            raise UserError(f"{config.config_path()}: keys.{first} and keys.{name} are both {given!r}")
    for name, key in known.items():
        wanted = chosen.get(name, "" if key.key in chosen.values() else key.key)
        known[name] = Key(wanted, name, key.help, key.action) if wanted != key.key else key
    return {name: key for name, key in known.items() if key.key}
