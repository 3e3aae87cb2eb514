"""The fzf command line. Bindings hold no logic and no text from a conversation: they ask the running picker."""

from __future__ import annotations

import os
from select import select

from fzf_ai import config, memo, places
from fzf_ai.errors import UserError
from fzf_ai.picker import fzf_program
from fzf_ai.picker.first_screen import Screen
from fzf_ai.picker.geometry import Geometry
from fzf_ai.picker.keys import bound_keys
from fzf_ai.render.style import colour_allowed

# Columns 1 to 9 are those of fzf-ai-index. The tenth tells the picker which row of which listing a line is.
_TOKEN = "{10}"
_SELECTED_TOKENS = "{+10}"
# The fields that each scope lights up, among those shown.
SCOPE_FIELDS = {"all": "..", "cwd": "4", "title": "5", "content": "6", "agent": "1"}
POPUP_PERCENT = 94
PREVIEW_STEPS = {
    "scroll-up": (-0.5, 0),
    "scroll-down": (0.5, 0),
    "scroll-page-up": (-1.0, 0),
    "scroll-page-down": (1.0, 0),
    "wheel-up": (-0.15, 0),
    "wheel-down": (0.15, 0),
    "next-match": (0.0, 1),
    "previous-match": (0.0, -1),
}
# No backgrounds, and the terminal's own text colour, so that it suits light and dark terminals alike.
_THEME = (
    "16,fg+:-1:bold,bg+:-1,selected-bg:-1,gutter:-1,header:-1,footer:-1,label:-1,query:-1,"
    "prompt:32,pointer:32,marker:166,border:244,scrollbar:244,ghost:244"
)
_NO_THEME = "--color=bw,footer:-1"  # left alone, the footer would be black
POPUP_OPTION = f"--tmux=center,{POPUP_PERCENT}%,{POPUP_PERCENT}%,border-native"


def ask(name: str, *placeholders: str) -> str:
    return f'set -- {" ".join([name, *placeholders])}; eval "$FZFAI_ASK"'


def transform(name: str) -> str:
    return f"transform[{ask(name, _TOKEN, _SELECTED_TOKENS)}]"


RELOAD = f"reload-sync[{ask('rows')}]"
# The load event puts the cursor back by way of an event that never happens by itself. Unbinding `load` would come
# too late for the first one, which fzf has looked up before it acts on `start`.
_RETURN = "jump-cancel"
RETURNING = f"rebind({_RETURN})"
RETURNED = f"unbind({_RETURN})"
QUIT = "print-query"  # unlike an abort, this adds the query to the history


def follow_cursor(preview_is_hidden: bool) -> str:
    """Each request for a preview says where the cursor is; with no preview, a request of its own must."""
    return "rebind(focus)" if preview_is_hidden else "unbind(focus)"


def _bindings(returning: bool, preview_is_hidden: bool, typed_ahead: bool) -> list[str]:
    events = {
        "start": follow_cursor(preview_is_hidden) + f"+{RETURNED}" * (not returning),
        "load": f"trigger({_RETURN})",
        _RETURN: transform("loaded"),
        "change": f"first+{RELOAD}",
        "focus": f"bg-transform[{ask('moved')}]",
        "resize": transform("resize"),
        "click-header": transform("click"),
        "double-click": transform("resume"),
        "preview-scroll-up": transform("wheel-up"),
        "preview-scroll-down": transform("wheel-down"),
        "enter": "ignore",
        # Until fzf has the terminal, that turns Enter into a line feed.
        "ctrl-j": transform("resume") if typed_ahead else "down",
    }
    keys = {key.key: key.action or transform(key.name) for key in bound_keys().values()}
    return [f"--bind={trigger}:{action}" for trigger, action in (events | keys).items()]


def base_command() -> list[str]:
    """For the picker and for its questions."""
    program = fzf_program.locate()[0]
    colours = [f"--color={_THEME}", *fzf_program.user_colours(program)] if colour_allowed() else [_NO_THEME]
    look = ["--layout=reverse", "--info=hidden", "--no-separator", "--gutter= ", "--pointer=▶", "--cycle"]
    return [program, *colours, *look, "--with-shell=/bin/sh -c", "--delimiter=\t"]


def picker_command(screen: Screen, scope: str, geometry: Geometry, socket: str, popup: bool) -> list[str]:
    command = base_command()
    _check_keys(command[0])
    return [
        *command,
        *["--color=fg:dim,nth:regular"] * colour_allowed(),
        *("--disabled", "--ansi", "--multi", "--marker=●", "--no-hscroll", "--ellipsis=", "--tabstop=1"),
        *(
            "--with-nth=4..9",
            f"--nth={SCOPE_FIELDS[scope]}",
            f"--query={screen.query}",
            "--ghost=anything that was said",
        ),
        *("--list-border=top", "--list-label-pos=2", "--footer-border=none", "--no-scrollbar"),
        *(f"--{name}={text}" for name, text in screen.texts.items()),
        *(f"--preview={ask('page', _TOKEN)}", f"--preview-window={geometry.preview_window}", f"--listen={socket}"),
        *_history_option(),
        *_bindings(screen.returning, geometry.hidden, _has_typed_line()),
        *[POPUP_OPTION] * popup,
    ]


def _has_typed_line() -> bool:
    return os.isatty(0) and bool(select([0], [], [], 0)[0])


def _history_option() -> list[str]:
    folder = places.user_directory("data")
    try:
        places.make_private_directory(folder)
        os.close(os.open(path := os.path.join(folder, "queries"), os.O_CREAT | os.O_RDWR, 0o600))
    except OSError:  # searching works without a history
        return []
    return [f"--history={path}"]


def _check_keys(program: str) -> None:
    def rejected() -> list[tuple[str, str]]:
        return [
            (name, key) for name, key in keys.items() if key and not fzf_program.accepts(program, f"--expect={key}")
        ]

    keys = config.load().keys
    for name, key in memo.remembered("keys", (program, keys), rejected) if keys else ():
        examples = "alt-x, ctrl-g, f2 or another name under AVAILABLE KEYS in `man fzf`"
        raise UserError(f"{config.config_path()}: keys.{name} is {key!r}; choose from: {examples}")
