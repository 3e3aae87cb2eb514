"""The list of agents. Finding out that one is not installed takes a `stat` and no import."""

from __future__ import annotations

import os
import sys

from fzf_ai import memo, places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fzf_ai.agents.reader import Reader

ENTRY_POINT_GROUP = "fzf_ai.agents"


class Agent:
    """An agent's name, its 256-colour number and the places where its store may be.

    A location lists alternatives with `|`; the first whose `$VARIABLE` is set, or that has none, is used.
    It may end in `*`. `module` holds a `Reader` instance called `READER`.
    """

    __slots__ = ("colour", "locations", "module", "name")

    def __init__(self, name: str, colour: int, *locations: str, module: str = "") -> None:
        self.name = name
        self.colour = colour
        self.locations = locations
        self.module = module or f"fzf_ai.agents.{name.replace('-', '_')}"

    @property
    def reader(self) -> Reader:
        reader: Reader = __import__(self.module, fromlist=["READER"]).READER
        return reader

    def default_roots(self) -> list[str]:
        roots = [root for location in self.locations if (root := _resolve(location))]
        return list(dict.fromkeys(path for root in roots for path in _starting_with(root)))

    def variables_selecting(self, root: str) -> dict[str, str]:
        """The environment in which the agent's own CLI uses the store at `root`."""
        if not places.is_within(root, os.environ.get(places.HOME_VARIABLE, "\0")) and root in self.default_roots():
            return {}
        for location in self.locations:
            name, slash, rest = location.partition("|")[0].partition("/")
            if name.startswith("$") and root.endswith(slash + rest):
                return {name[1:]: root.removesuffix(slash + rest)}
        return {}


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
        if value := places.variable(name):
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
    Agent("claude", 166, "$CLAUDE_CONFIG_DIR|~/.claude"),
    Agent("codex", 36, "$CODEX_HOME|~/.codex"),
    Agent("opencode", 32, "$XDG_DATA_HOME/opencode|~/.local/share/opencode", "$OPENCODE_DB"),
    Agent("droid", 136, "$FACTORY_HOME_OVERRIDE/.factory|~/.factory"),
    Agent("pi", 134, "$PI_CODING_AGENT_DIR|~/.pi/agent", "$PI_CODING_AGENT_SESSION_DIR"),
    Agent("gemini", 69, "$GEMINI_CLI_HOME/.gemini|~/.gemini", "~/.cache/.gemini"),
    Agent("copilot", 98, "$COPILOT_HOME|~/.copilot"),
    Agent(
        "cursor",
        66,
        "~/.cursor",
        "$CURSOR_CONFIG_DIR",
        *(f"$XDG_CONFIG_HOME/{n}|~/.config/{n}" for n in ("cursor", "Cursor")),
    ),
    Agent("qwen", 99, "$QWEN_HOME|~/.qwen", "$QWEN_RUNTIME_DIR"),
    Agent("antigravity", 33, "~/.gemini/antigravity-cli"),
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


def _installed_plugins() -> list[tuple[str, int, tuple[str, ...], str]]:
    from importlib.metadata import entry_points

    found = []
    for point in entry_points(group=ENTRY_POINT_GROUP):
        try:
            agent = point.load()
            found.append((agent.name, agent.colour, agent.locations, agent.module))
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
        for name, colour, locations, module in memo.remembered("plugins", stamp, _installed_plugins):
            _agents[name] = Agent(name, colour, *locations, module=module)
    return _agents
