"""The fields of Claude Code's records that are read."""

from typing import Any

from msgspec import field

from fzf_ai.agents.shape import Fields, Other, Shape


class Block(Fields):
    type: Any = None
    text: Any = None
    thinking: Any = None
    name: Any = None
    input: Any = None


class Usage(Fields):
    input_tokens: Any = 0
    cache_creation_input_tokens: Any = 0
    output_tokens: Any = 0
    cache_read_input_tokens: Any = 0


class Message(Fields):
    id: Any = None
    model: Any = None
    content: list[Block | Other] | Other = None
    usage: Usage | list[Any] | Other = None


class Prompted(Fields, rename="camel"):
    """Tells a prompt that the person typed from one that was injected."""

    type: Any = None
    is_meta: Any = False
    is_compact_summary: Any = False
    origin: Any = None


class Attachment(Prompted):
    command_mode: Any = "prompt"
    prompt: list[Block | Other] | Other = None


class Record(Prompted):
    parent_uuid: Any = None
    is_sidechain: Any = False
    message: Message | list[Any] | Other = None
    uuid: Any = None
    timestamp: Any = None
    entrypoint: Any = None
    cwd: Any = None
    git_branch: Any = None
    forked_from: Any = None
    request_session_id: Any = None
    permission_mode: Any = None
    attachment: Attachment | list[Any] | Other = None
    custom_title: Any = None
    ai_title: Any = None
    summary: Any = None
    cost: Any = field(default=0, name="totalCostUSD")


RECORD = Shape(Record)
