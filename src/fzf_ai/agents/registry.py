"""The list of agents. Finding out that one is not installed takes a `stat` and no import."""

from __future__ import annotations

import os
import sys

from fzf_ai import memo, places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fzf_ai.agents.reader import Reader

ENTRY_POINT_GROUP = "fzf_ai.agents"
# A relative value does not mean our directory: OpenCode takes it inside its data folder, and the others ignore it.
_ABSOLUTE_ONLY = ("OPENCODE_DB", "GOOSE_PATH_ROOT", "XDG_")


class Agent:
    """An agent's name, its 256-colour number and the places where its store may be.

    A location lists alternatives with `|`; the first whose `$VARIABLE` is set, or that has none, is used.
    It may end in `*`. `module` holds a `Reader` instance called `READER`. The agent sets `id_variable` and
    `markers` in the shells that it starts, and an agent that we start must not inherit them.
    """

    __slots__ = ("colour", "id_variable", "locations", "markers", "module", "name")

    def __init__(
        self,
        name: str,
        colour: int,
        *locations: str,
        module: str = "",
        id_variable: str = "",
        markers: tuple[str, ...] = (),
    ) -> None:
        self.name = name
        self.colour = colour
        self.locations = locations
        self.module = module or f"fzf_ai.agents.{name.replace('-', '_')}"
        self.id_variable = id_variable
        self.markers = markers

    @property
    def session_variables(self) -> tuple[str, ...]:
        return (self.id_variable, *self.markers) if self.id_variable else self.markers

    @property
    def reader(self) -> Reader:
        try:
            reader: Reader = __import__(self.module, fromlist=["READER"]).READER
        except Exception as error:
            if self in BUILT_IN:
                raise
            from fzf_ai.agents.reader import Unavailable

            return Unavailable(self.name, f"the plugin's reader, {self.module}, cannot be loaded: {error!r}")
        return reader

    def default_roots(self) -> list[str]:
        roots = [root for location in self.locations if (root := _resolve(location))]
        return list(dict.fromkeys(path for root in roots for path in _starting_with(root)))

    def variables_selecting(self, root: str) -> dict[str, str]:
        """The environment in which the agent's own CLI uses the store at `root`."""
        if os.environ.get(places.HOME_VARIABLE) or root not in self.default_roots():
            candidates = [location for location in self.locations if _values_giving(location, root)]
            return _selection(max(candidates, key=lambda location: _likeness(location, root), default=""), root)
        for location in self.locations:
            if _resolve(location) != root and root in map(_resolve, location.split("|")):  # a variable leads away
                return _selection(location, root)
        return {}


def _variable_choices(location: str) -> list[tuple[str, str]]:
    """Each alternative that has a variable, as its name and the rest of the path."""
    choices = [choice[1:].partition("/") for choice in location.split("|") if choice.startswith("$")]
    return [(name, slash + rest) for name, slash, rest in choices]


def _values_giving(location: str, root: str) -> dict[str, str]:
    return {name: root.removesuffix(rest) for name, rest in _variable_choices(location) if root.endswith(rest)}


def _likeness(location: str, root: str) -> int:
    """How much of `root` the location spells out."""
    endings = [choice[choice.index("/") :] for choice in location.split("|") if "/" in choice]
    return max((len(ending) for ending in endings if root.endswith(ending)), default=0)


def _selection(location: str, root: str) -> dict[str, str]:
    values, selection = _values_giving(location, root), dict[str, str]()
    for name, _ in _variable_choices(location):
        if name not in values:
            if not selection and os.environ.get(name):  # it would win over the one that can name this root
                selection[name] = ""
        elif not (name.startswith("XDG_") and any(selection.values())):  # those also move what the agent runs
            selection[name] = values[name]
    return selection


def _starting_with(pattern: str) -> list[str]:
    folder, name = os.path.split(pattern)
    if not name.endswith("*"):
        return [pattern]
    try:
        return [f"{folder}/{entry}" for entry in sorted(os.listdir(folder)) if entry.startswith(name[:-1])]
    except OSError:
        return []


def _resolve(location: str) -> str:
    for choice in location.split("|"):
        if not choice.startswith("$"):
            return places.expand(choice)
        name, slash, rest = choice[1:].partition("/")
        value = places.variable(name)
        if os.path.isabs(value) or (value and not name.startswith(_ABSOLUTE_ONLY)):
            return os.path.abspath(value + slash + rest)
    return ""


_MAC = "~/Library/Application Support"
_VSCODE_FOLDERS = (
    *(
        f"$VSCODE_APPDATA/{product}/User|{base}/{product}/User"
        for product in ("Code", "Code - Insiders", "VSCodium")
        for base in (f"$XDG_CONFIG_HOME/{product}/User|~/.config", _MAC)
    ),
    "$VSCODE_PORTABLE/user-data/User",
    "~/.vscode-server/data/User",
    "~/.vscode-server-insiders/data/User",
)

# The order is that of the keys alt-1 to alt-9. The colours are readable on light and dark backgrounds.
BUILT_IN = (
    Agent(
        "claude",
        166,
        "$CLAUDE_CONFIG_DIR|~/.claude",
        id_variable="CLAUDE_CODE_SESSION_ID",
        markers=("CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_CHILD_SESSION"),
    ),
    Agent(
        "codex",
        36,
        "$CODEX_HOME|~/.codex",
        id_variable="CODEX_THREAD_ID",
        markers=("CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED"),
    ),
    Agent("opencode", 32, "$XDG_DATA_HOME/opencode|~/.local/share/opencode", "$OPENCODE_DB"),
    Agent("droid", 136, "$FACTORY_HOME_OVERRIDE/.factory|~/.factory"),
    Agent("pi", 134, "$PI_CODING_AGENT_DIR|~/.pi/agent", "$PI_CODING_AGENT_SESSION_DIR"),
    Agent("gemini", 69, "$GEMINI_CLI_HOME/.gemini|~/.gemini", "~/.cache/.gemini", markers=("GEMINI_CLI",)),
    Agent("copilot", 98, "$COPILOT_HOME|~/.copilot", id_variable="COPILOT_AGENT_SESSION_ID", markers=("COPILOT_CLI",)),
    Agent(
        "cursor",
        66,
        "~/.cursor",
        "$CURSOR_CONFIG_DIR|~/.cursor",
        *(f"$XDG_CONFIG_HOME/{n}|~/.config/{n}" for n in ("cursor", "Cursor")),
        id_variable="CURSOR_CONVERSATION_ID",
        markers=("CURSOR_AGENT",),
    ),
    Agent(
        "qwen",
        99,
        "$QWEN_RUNTIME_DIR|$QWEN_HOME|~/.qwen",
        "$QWEN_HOME|~/.qwen",
        id_variable="QWEN_CODE_SESSION_ID",
        markers=("QWEN_CODE", "QWEN_CODE_PROJECT_DIR"),
    ),
    Agent("antigravity", 33, "~/.gemini/antigravity-cli", id_variable="ANTIGRAVITY_CONVERSATION_ID"),
    Agent(
        "cline", 64, "$CLINE_SESSION_DATA_DIR|$CLINE_DATA_DIR/sessions|$CLINE_DIR/data/sessions|~/.cline/data/sessions"
    ),
    Agent("copilot-vscode", 31, *_VSCODE_FOLDERS),
    Agent("crush", 169, "$CRUSH_GLOBAL_DATA|$XDG_DATA_HOME/crush|~/.local/share/crush"),
    Agent("fx", 102, "$FX_HOME|~/.fx"),
    Agent("goose", 100, "$GOOSE_PATH_ROOT/data|$XDG_DATA_HOME/goose|~/.local/share/goose", f"{_MAC}/Block/goose"),
    Agent("grok", 103, "$GROK_HOME|~/.grok"),
    Agent("hermes", 172, "$HERMES_HOME|~/.hermes"),
    Agent("kimi", 30, "$KIMI_CODE_HOME|~/.kimi-code", "$KIMI_SHARE_DIR|~/.kimi"),
    Agent(
        "kiro",
        135,
        "$KIRO_HOME|~/.kiro",
        "~/.kiro",
        "$XDG_DATA_HOME/kiro-cli|~/.local/share/kiro-cli",
        f"{_MAC}/kiro-cli",
    ),
    Agent(
        "openclaw",
        167,
        "$OPENCLAW_STATE_DIR|$OPENCLAW_HOME/.openclaw|~/.openclaw",
        "$OPENCLAW_HOME/.clawdbot|~/.clawdbot",
        "$OPENCLAW_HOME/.openclaw-*|~/.openclaw-*",
    ),
    Agent("vibe", 202, "$VIBE_HOME|~/.vibe"),
)


def _installed_plugins() -> list[tuple[str, int, tuple[str, ...], str, str, tuple[str, ...]]]:
    from importlib.metadata import entry_points

    found = []
    for point in entry_points(group=ENTRY_POINT_GROUP):
        try:
            agent = point.load()
            locations, markers = tuple(map(str, agent.locations)), tuple(map(str, agent.markers))
            found.append(
                (str(agent.name), int(agent.colour), locations, str(agent.module), str(agent.id_variable), markers)
            )
        except Exception as error:
            print(f"fzf-ai: the agent plugin {point.name} is left out: {error!r}", file=sys.stderr)
    return found


_agents: dict[str, Agent] = {}


def agents() -> dict[str, Agent]:
    """Every agent by name, other packages' included."""
    if not _agents:
        # Installing or removing a package changes the directory that holds it.
        stamp = [memo.file_stamp(folder) for folder in sys.path[1:]]
        _agents.update((agent.name, agent) for agent in BUILT_IN)
        plugins = memo.remembered("agent-plugins", stamp, _installed_plugins)
        for name, colour, locations, module, id_variable, markers in plugins:
            _agents[name] = Agent(name, colour, *locations, module=module, id_variable=id_variable, markers=markers)
    return _agents
