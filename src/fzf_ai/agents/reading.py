"""The one stream of events that every reader reports to, and that the index, preview and export consume."""

from __future__ import annotations

from itertools import filterfalse

from fzf_ai.agents import files
from fzf_ai.agents.lines import Lines
from fzf_ai.agents.reader import Facts, Source, stem
from fzf_ai.errors import describe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any, TypeVar

    from fzf_ai.agents.bulk import Bulk
    from fzf_ai.agents.reader import Time
    from fzf_ai.agents.shape import Shape

    T = TypeVar("T")

USER = "user"
ASSISTANT = "assistant"

# What a record of an unexpected shape raises in the code that handles it.
_SHAPE_ERRORS = (AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError)
_COMMAND_KEYS = ("command", "cmd", "CommandLine")
_PATH_KEYS = ("file_path", "path", "filePath", "notebook_path", "TargetFile", "target_file")
_SUBJECT_KEYS = ("pattern", "query", "url", "description", "prompt")
_EDITING_TOOLS = {
    *("Write", "Edit", "MultiEdit", "NotebookEdit", "Create", "StrReplace"),
    *("write", "edit", "multiedit", "create", "replace", "patch", "write_file", "edit_file", "search_replace"),
}


class Reading:
    """One pass over one source. Readers call the methods; a consumer overrides those that start with `on_`."""

    wants_reasoning = False  # if not, a reader may skip reasoning unparsed
    _bulk: Bulk | None = None  # once a huge line has been met

    def __init__(self, agent: str, root: str, source: Source) -> None:
        self.root = root
        self.source = source
        self.facts = Facts()
        self.facts.agent = agent
        self.facts.id = source.key or stem(source.path)
        self.state: dict[str, Any] = {}  # the reader's own plain data, kept until the file grows
        self.offset = 0  # where `json_lines` starts in the main file, and then where it ended
        self.tokens = [0, 0, 0]  # input, output, read from the cache
        self.problems: dict[str, int] = {}  # records lost, by reason
        self.unknown_types: dict[str, int] = {}
        self.ends_torn = False

    def on_message(self, role: str, text: str, time: Time) -> None:
        pass

    def on_message_part(self, role: str, text: str, time: Time) -> None:
        """More of a message that is too large to be given at once."""
        self.on_message(role, text, time)

    def on_reasoning(self, text: str) -> None:
        pass

    def on_tool(self, name: str, subject: str, is_command: bool, time: Time) -> None:
        pass

    def on_edit(self, path: str, time: Time) -> None:
        pass

    def message(self, role: str, text: str | None, time: Time = None) -> None:
        """What the person typed or the agent answered, with nothing injected."""
        if not (text and (text := str.strip(text))):
            return
        if self._bulk is None:
            self.on_message(role, text, time)
        else:
            for position, part in enumerate(self._bulk.expand(text)):
                (self.on_message_part if position else self.on_message)(role, part, time)

    def reasoning(self, text: str | None) -> None:
        if self.wants_reasoning and text and (text := str.strip(text)):
            self.on_reasoning(text)

    def tool(self, name: str, arguments: Any = None, time: Time = None) -> None:
        """A tool call. The usual argument names tell which command it ran or which file it edited."""
        if not isinstance(arguments, dict):
            text = arguments if isinstance(arguments, str) else ""
            arguments = files.loads(text) if text.startswith("{") else {"description": text}
        name = f"{name}"
        for key in _PATH_KEYS:
            if key in arguments and isinstance(path := arguments[key], str):
                self.on_tool(name, path, False, time)
                if name in _EDITING_TOOLS:
                    self.on_edit(path, time)
                return
        for key in _COMMAND_KEYS:
            if command := arguments.get(key):
                self.on_tool(name, _command_text(command), True, time)
                return
        subject = next((arguments[key] for key in _SUBJECT_KEYS if key in arguments), "")
        self.on_tool(name, str(subject), False, time)

    def edited(self, path: str, time: Time = None) -> None:
        """A file edit that `tool` cannot see."""
        if path := str.strip(path):
            self.on_edit(path, time)

    def usage(self, input: int | None, output: int | None, cached: int | None = 0) -> None:
        """Tokens to add. `input` counts cache writes but not cache reads, which are `cached`."""
        tokens = self.tokens
        tokens[0] += input or 0
        tokens[1] += output or 0
        tokens[2] += cached or 0

    def usage_with_cached_input(self, input: int | None, output: int | None, cached: int | None) -> None:
        """For stores whose `input` counts the cache reads too."""
        self.usage(max((input or 0) - (cached or 0), 0), output, cached)

    def place(self, cwd: object, branch: object = None) -> None:
        """Where the conversation is at this point. The first directory and the last branch are its own."""
        facts = self.facts
        if cwd and cwd not in facts.directories and isinstance(cwd, str):
            facts.directories += (cwd,)
            facts.cwd = facts.cwd or cwd
        if branch and branch != facts.branch and branch != "HEAD" and isinstance(branch, str):
            facts.branch = branch
            if branch not in facts.branches:
                facts.branches += (branch,)

    def problem(self, reason: str) -> None:
        """A lost record. The reason is shown by `doctor`, so it holds none of the record."""
        self.problems[reason] = self.problems.get(reason, 0) + 1

    def unknown(self, record_type: object) -> None:
        """A record of a type that the reader has never heard of."""
        name = record_type if isinstance(record_type, str) and len(record_type) < 50 else "?"
        self.unknown_types[name] = self.unknown_types.get(name, 0) + 1

    def each(self, records: Iterable[T], handle: Callable[[T], object]) -> None:
        """Handle each record so that a faulty one costs only itself."""
        for record in records:
            try:
                handle(record)
            except _SHAPE_ERRORS as error:
                self.problem(describe(error))

    def json_lines(
        self,
        handle: Callable[[Any], object],
        skip: Callable[[bytes], object] | None = None,
        path: str | None = None,
        shape: Shape | None = None,
    ) -> None:
        """Like `each`, for the lines of `path`, or of the main file from `offset` on.

        A line is not parsed if `skip` knows it by its first bytes. `handle` returns True to stop. It is given plain
        values, unless they have a `shape`.
        """
        decode = shape.decode if shape else _plain_decoder()
        with files.open_binary(path or self.source.path) as file:
            if not path:
                start, self.offset = self.offset, 0  # if stopped, it cannot be carried on
                if start:
                    file.seek(start)
            lines = Lines(file, skip, self._set_bulk_aside)
            for block in lines:
                for line in filterfalse(skip, block) if skip else block:
                    try:
                        try:
                            record = decode(line)
                        except (ValueError, RecursionError):
                            if (record := self._salvage(line, lines.unfinished)) is None:
                                continue
                            lines.unfinished = 0
                            record = shape.convert(record) if shape else record
                        lines.unfinished = 0
                        if handle(record) is True:
                            return
                    except _SHAPE_ERRORS as error:
                        self.problem(describe(error))
            if not path and not self.source.path.endswith(".zst"):
                self.offset = file.tell() - lines.unfinished  # half a line may be still being written

    def _set_bulk_aside(self, line: bytes) -> bytes:
        from fzf_ai.agents.bulk import Bulk

        self._bulk = self._bulk or Bulk()
        return self._bulk.shorten(line)

    def _salvage(self, line: bytes, unfinished: int) -> Any:
        try:
            return None if line.removeprefix(b"\xef\xbb\xbf").isspace() else files.loads(line)
        except ValueError as error:
            if unfinished:
                self.ends_torn = True
            elif error.args == (files.TOO_DEEP,):
                self.problem(files.TOO_DEEP)
            else:
                self.problem("not valid JSON" if line else files.TOO_LONG)
                return _record_after_a_cut(line)
            return None


def _plain_decoder() -> Callable[[bytes], Any]:
    import orjson

    return orjson.loads


def _record_after_a_cut(line: bytes) -> Any:
    """An agent that was killed in the middle of a line writes its next record onto the same one."""
    start = line.rfind(line[: line.find(b'":', 0, 40) + 2], 1) if line.startswith(b'{"') else -1
    try:
        return files.loads(line[start:]) if start > 0 else None
    except ValueError:
        return None


def _command_text(command: Any) -> str:
    if not isinstance(command, list):
        return str(command)
    is_script = len(command) == 3 and command[1] in ("-c", "-lc")
    return str(command[2]) if is_script else " ".join(map(str, command))
