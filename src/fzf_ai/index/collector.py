"""Turns one source's events into segment parts and a tally, in bounded memory."""

from __future__ import annotations

from fzf_ai.agents.reading import USER, Reading
from fzf_ai.agents.times import seconds
from fzf_ai.index.details import Tally
from fzf_ai.index.segment import REPLY_MARK, USER_MARK
from fzf_ai.text import clean_bytes, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator

    from fzf_ai.agents.reader import Source, Time
    from fzf_ai.index.segment_writer import Address, SegmentWriter

PART_BYTES = 256 << 10
PIECE_CHARACTERS = 1 << 20  # a longer message is stored in pieces
_PART_LINES = 5000
TITLE_CHARACTERS = 200
QUARTER_HOUR = 900
_GREETINGS = {"hi", "hello", "hey", "ok", "yes", "continue"}


class Collector(Reading):
    def __init__(self, agent: str, root: str, source: Source, segments: SegmentWriter) -> None:
        super().__init__(agent, root, source)
        self.tally = Tally()
        self.addresses: list[Address] = []
        self.last_reply = b""
        self._segments = segments
        self._reply_time: Time = None
        self._last_prompt = ""
        self._begin_part()

    def _begin_part(self) -> None:
        self._text: list[bytes] = []
        self._prompts: list[bytes] = []
        self._tools: list[str] = []
        self._commands: list[str] = []
        self._files: dict[str, None] = {}
        self._size = 0

    def on_message(self, role: str, text: str, time: Time) -> None:
        tally = self.tally
        tally.messages += 1
        tally.ended_with = role
        if role == USER:
            self._count_prompt(text, seconds(time))
        elif time:
            self._reply_time = time
        if len(text) <= PIECE_CHARACTERS:
            self._add(role, text)
        else:
            for piece in _pieces(text):
                self._add(role, piece)

    def on_message_part(self, role: str, text: str, time: Time) -> None:
        self.tally.prompt_characters += len(text) * (role == USER)
        self._add(role, text)

    def _add(self, role: str, text: str) -> None:
        if self._size > PART_BYTES:
            self.end_part()
        data = clean_bytes(text)
        if role == USER:
            data = USER_MARK + data
            self._prompts.append(data)
        else:
            self.last_reply = data = REPLY_MARK + data
        self._text.append(data)
        self._tools.append("")
        self._size += len(data)

    def _count_prompt(self, text: str, time: float) -> None:
        tally = self.tally
        tally.prompts += 1
        tally.prompt_characters += len(text)
        self._last_prompt = text[: 4 * TITLE_CHARACTERS]
        if not _is_title(tally.opening):
            opening = one_line(text, TITLE_CHARACTERS)
            if _is_title(opening) or not tally.opening:
                tally.opening = opening
        if time:
            quarter = int(time // QUARTER_HOUR)
            tally.activity[quarter] = tally.activity.get(quarter, 0) + 1
            if time > tally.updated:
                tally.updated = time
            if time < tally.created or not tally.created:
                tally.created = time

    def on_tool(self, name: str, subject: str, is_command: bool, time: Time) -> None:
        tally = self.tally
        tally.ended_with = "tool"
        tally.tools[name] = tally.tools.get(name, 0) + 1
        self._tools.append(f"{name}\t{subject[:200]}".replace("\n", " "))
        if is_command:
            self._commands.append(subject)
            self._size += len(subject)
        if len(self._tools) > _PART_LINES or self._size > 2 * PART_BYTES:
            self.end_part()

    def on_edit(self, path: str, time: Time) -> None:
        self._files[path] = None

    def close_tally(self) -> None:
        tally = self.tally
        tally.tokens, tally.problems, tally.unknown_types = self.tokens, self.problems, self.unknown_types
        tally.updated = max(tally.updated, seconds(self._reply_time))
        if self._last_prompt:
            tally.last_prompt = one_line(self._last_prompt, TITLE_CHARACTERS)

    def end_part(self, title: str = "", place: Collection[str] = ()) -> None:
        """The last part is given the title and the place, and the last reply unless it has that already."""
        tools = "\n".join([*self._tools, ""])
        fields = (
            b"".join(self._text),
            b"".join(self._prompts),
            _records(self._files),
            title.encode(),
            _records(place),
            clean_bytes(tools.replace(f"\t{self.facts.cwd}/", "\t") if self.facts.cwd else tools),
            _records(self._commands),
            self.last_reply if place and len(self._text) == len(self._prompts) else b"",
        )
        self.addresses.append(self._segments.add(fields))
        self._begin_part()


def _pieces(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > PIECE_CHARACTERS:
        middle, limit = start + PIECE_CHARACTERS // 2, start + PIECE_CHARACTERS
        end = text.rfind("\n", middle, limit) + 1 or text.rfind(" ", middle, limit) + 1 or limit
        yield text[start:end]
        start = end
    yield text[start:]


def _records(texts: Collection[str]) -> bytes:
    """Marked apart, so that no phrase matches across two of them."""
    together = "".join(texts)
    is_clean = together.isascii() and together.isprintable()
    return USER_MARK.join(map(str.encode if is_clean else clean_bytes, texts))


def _is_title(prompt: str) -> bool:
    """A lone link, command or greeting says little; a later prompt may do better."""
    if " " in prompt:
        return True
    return bool(prompt) and not prompt.startswith(("http://", "https://", "/")) and prompt.lower() not in _GREETINGS
