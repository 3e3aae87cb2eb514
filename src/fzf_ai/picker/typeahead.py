"""Keys typed before a popup has opened wait in the pane's terminal, where the shell or the agent would get them."""

import os
import re
import termios

_LOCAL_FLAGS, _SPECIAL_CHARACTERS = 3, 6


def take() -> tuple[str, bool]:
    """The text that is waiting, and whether Enter followed it."""
    with open("/dev/tty", "rb", 0) as terminal:
        before, now = termios.tcgetattr(terminal), termios.tcgetattr(terminal)
        now[_LOCAL_FLAGS] &= ~termios.ICANON  # so that half a line can be read too
        now[_SPECIAL_CHARACTERS][termios.VMIN] = now[_SPECIAL_CHARACTERS][termios.VTIME] = 0
        termios.tcsetattr(terminal, termios.TCSANOW, now)
        try:
            waiting = os.read(terminal.fileno(), 4096).decode(errors="ignore")
        finally:
            termios.tcsetattr(terminal, termios.TCSANOW, before)
    text, *after_enter = re.split(r"[\r\n]", waiting, maxsplit=1)
    return re.sub(r"\x1b[\[O][0-9;]*.|\x1b.|[\x00-\x1f\x7f]", "", text), bool(after_enter)
