"""The fields of Codex's records that are read."""

from typing import Any

from fzf_ai.agents.shape import Fields, Other, Shape


class Usage(Fields):
    input_tokens: Any = 0
    output_tokens: Any = 0
    cached_input_tokens: Any = 0


class TokenInfo(Fields):
    total_token_usage: Usage | None = None
    last_token_usage: Usage | None = None


class Item(Fields):
    type: Any = None
    id: Any = None
    content: Any = None
    source: Any = None
    command: Any = None
    changes: Any = None
    summary_text: Any = None


class Payload(Fields):
    timestamp: Any = None
    type: Any = None
    # An event
    info: TokenInfo | list[Any] | Other = None
    turn_id: Any = "~"
    item: Item | list[Any] | Other = None
    message: Any = None
    text: Any = None
    thread_name: Any = None
    # A tool call, or a message as the model saw it
    name: Any = "shell"
    arguments: Any = None
    call_id: Any = ""
    input: Any = None
    action: Any = None
    role: Any = None
    content: Any = None
    # The header, or a turn's context
    id: Any = None
    cwd: Any = None
    source: Any = None
    git: Any = None
    forked_from_id: Any = None
    history_mode: Any = None
    history_base: Any = None
    approval_policy: Any = None
    sandbox_policy: Any = None
    model: Any = None


class Record(Payload):
    """In the earliest formats it is its own payload."""

    ordinal: Any = 0
    record_type: Any = None
    payload: Payload | list[Any] | Other = None


RECORD = Shape(Record)
