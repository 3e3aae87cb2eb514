"""How fzf's bindings reach the picker, and the picker reaches fzf.

Starting Python for each key would take too long. Instead a binding writes its request to a file, rings a FIFO with
its process id, and copies the answer from a FIFO of its own. All of it lives in one private, temporary directory.
"""

from __future__ import annotations

import errno
import os
import time

_PID_DIGITS = 10
_PREFIX = "fzf-ai-"
_LONGEST_SOCKET_PATH = 100
_FZF_VARIABLES = (
    *("QUERY", "POS", "MATCH_COUNT", "SELECT_COUNT", "COLUMNS", "LINES"),
    *("PREVIEW_COLUMNS", "PREVIEW_LINES", "CLICK_HEADER_COLUMN"),
)
_ASK = f"""umask 77; PATH=$PATH:/usr/bin:/bin; to=$FZFAI_WIRE/$$
printf '%s\\0' {" ".join(f'"$FZF_{name}"' for name in _FZF_VARIABLES)} "$@" > "$to.request" || exit
printf '%{_PID_DIGITS}d' $$ 1<> "$FZFAI_WIRE/bell"
tries=0; until test -p "$to"; do test $((tries += 1)) = 200 && {{ mkfifo "$to" 2> /dev/null; break; }}; done
exec cat "$to"
"""


class Request:
    def __init__(self, client: int, fields: list[str]) -> None:
        self.client = client
        self.query, *numbers = fields[: len(_FZF_VARIABLES)]
        self.name, self.token, *selection = [*fields[len(_FZF_VARIABLES) :], ""]
        self.position, self.count, selected, self.columns, self.lines, *pane = [int(n or 0) for n in numbers]
        self.selection = selection[:-1] if selected else []
        self.pane_columns, self.pane_lines, self.clicked_column = pane


class Wire:
    def __init__(self) -> None:
        name = f"{_PREFIX}{os.urandom(6).hex()}"
        base = os.environ.get("XDG_RUNTIME_DIR") or os.environ.get("TMPDIR") or "/tmp"
        if len(os.fsencode(f"{base}/{name}/fzf.sock")) > _LONGEST_SOCKET_PATH or not os.access(base, os.W_OK):
            base = "/tmp"
        self.directory = os.path.abspath(os.path.join(base, name))
        self.socket = f"{self.directory}/fzf.sock"
        os.mkdir(self.directory, 0o700)
        os.mkfifo(f"{self.directory}/bell", 0o600)
        self.bell = os.open(f"{self.directory}/bell", os.O_RDWR)
        self.variables = {"FZFAI_WIRE": self.directory, "FZFAI_ASK": _ASK}

    def open_input(self, data: bytes) -> int:
        """A nameless file: fzf paints at once if all of its input is there when it first looks."""
        fd = os.open(path := f"{self.directory}/rows", os.O_RDWR | os.O_CREAT, 0o600)
        os.unlink(path)
        os.pwrite(fd, data, 0)
        return fd

    def next_request(self) -> Request | None:
        """For when the bell has rung. None if the asker is gone: fzf kills a reload when another key is typed."""
        client = int(os.read(self.bell, _PID_DIGITS))
        path = f"{self.directory}/{client}"
        try:
            os.mkfifo(path, 0o600)  # the asker waits a moment for this, which is quicker than starting mkfifo
        except FileExistsError:
            pass
        with open(path + ".request", "rb", 0) as file:
            fields = file.readall().decode(errors="replace").split("\0")[:-1]
        os.unlink(path + ".request")
        if _is_alive(client):
            return Request(client, fields)
        os.unlink(path)
        return None

    def answer(self, request: Request, text: str) -> None:
        path = f"{self.directory}/{request.client}"
        try:
            while (fd := _open_if_read(path)) is None:
                if not _is_alive(request.client):
                    return
                time.sleep(0.0001)
            os.set_blocking(fd, True)
            with open(fd, "wb") as pipe:
                pipe.write(text.encode(errors="replace"))
        except BrokenPipeError:
            pass
        finally:
            _let_go(path)  # a signal may have come before the asker was answered

    def send(self, action: str) -> bool:
        """Have fzf do something. Text is safe as the last action's argument, after a colon."""
        import socket

        body = action.encode(errors="replace")
        with socket.socket(socket.AF_UNIX) as connection:
            try:
                connection.connect(self.socket)
                connection.sendall(b"POST / HTTP/1.1\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))
            except OSError:  # it is not listening yet, or not any more
                return False
        return True

    def sweep(self) -> None:
        """Remove what a picker that was killed outright has left."""
        base = os.path.dirname(self.directory)
        try:
            for name in os.listdir(base):
                path = os.path.join(base, name)
                if name.startswith(_PREFIX) and _is_abandoned(path):
                    _remove(path)
        except OSError:
            pass

    def close(self) -> None:
        os.close(self.bell)
        _remove(self.directory)


def _is_abandoned(directory: str) -> bool:
    info = os.lstat(directory)
    if info.st_uid != os.getuid() or info.st_mode != 0o40700 or time.time() - info.st_mtime < 5:
        return False
    if not os.path.exists(f"{directory}/bell"):
        return False
    if (fd := _open_if_read(f"{directory}/bell")) is not None:
        os.close(fd)
    return fd is None


def _open_if_read(fifo: str) -> int | None:
    try:
        return os.open(fifo, os.O_WRONLY | os.O_NONBLOCK)
    except OSError as error:
        if error.errno != errno.ENXIO:
            raise
        return None


def _let_go(fifo: str) -> None:
    """Remove it so that anyone who waits on it sees its end."""
    writer = os.open(fifo, os.O_RDWR)
    os.unlink(fifo)
    os.close(writer)


def _remove(directory: str) -> None:
    """Renamed first, so that no asker can add to it; those that wait for an answer are let go."""
    os.rename(directory, directory := directory + ".done")
    for name in os.listdir(directory):
        path = os.path.join(directory, name)
        (_let_go if name.isdigit() else os.unlink)(path)
    os.rmdir(directory)


def _is_alive(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    return True
