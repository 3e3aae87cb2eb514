"""fzf-ai mark"""

import json

from fzf_ai import current
from fzf_ai.cli.arguments import JSON, Arguments, Command, Option, UsageError
from fzf_ai.index.background import with_index
from fzf_ai.search.find import find
from fzf_ai.text import clean_line
from fzf_ai.userdata.annotations import STATES
from fzf_ai.userdata.marks import get_mark, set_mark


def run(arguments: Arguments) -> None:
    if arguments.pin and arguments.unpin:
        raise UsageError("--pin and --unpin contradict each other")
    hook = None if arguments.operands else current.read_hook()
    if arguments.operands:
        key = with_index(lambda snapshot: find(snapshot, arguments.operands[0]).key)
    else:
        key = with_index(hook.conversation if hook else current.conversation)
    unchanged = "" if arguments.clear else None
    name, state, note = (
        unchanged if text is None else text for text in (arguments.name, arguments.state, arguments.note)
    )
    pinned = True if arguments.pin else False if arguments.unpin or arguments.clear else None
    if (pinned, name, state, note) == (None,) * 4:
        mark = get_mark(key)
    else:
        mark = set_mark(key, pinned=pinned, name=name, state="" if state == "none" else state, note=note)
    fields = {"pinned": mark.pinned, "name": mark.name, "state": mark.state, "note": mark.note}
    if arguments.json:
        print(json.dumps({"agent": key[0], "id": key[1]} | fields))
    elif not hook:  # an agent takes a hook's output for instructions
        parts = [label if value is True else f"{label}: {value}" for label, value in fields.items() if value]
        print(clean_line(f"{key[0]} {key[1]}: {', '.join(parts) or 'not marked'}"))


COMMAND = Command(
    "Pin, name or annotate a conversation, or show its mark. With no ID, the one from which an agent runs this.",
    run,
    "[ID]",
    Option("--pin", "list it first"),
    Option("--unpin", "take the pin off"),
    Option("--name", "a title of your own; empty for none", "TEXT"),
    Option("--state", f"{', '.join(STATES)} or none", "STATE", lambda: (*STATES, "none")),
    Option("--note", "what comes next; empty for none", "TEXT"),
    Option("--clear", "remove all that is not set in this command"),
    JSON,
)
