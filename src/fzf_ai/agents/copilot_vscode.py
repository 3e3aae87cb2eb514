"""Copilot Chat in VS Code: one state object per conversation, or a log of changes that rebuilds it."""

from __future__ import annotations

import os

from fzf_ai.agents import files
from fzf_ai.agents.reader import Facts, Reader, Source, stem
from fzf_ai.agents.reading import ASSISTANT, USER, Reading
from fzf_ai.agents.scan import Scan
from fzf_ai.agents.shared.uris import local_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from fzf_ai.agents.reader import Time

_PROGRAMS = {"Code - Insiders": "code-insiders", ".vscode-server-insiders": "code-insiders", "VSCodium": "codium"}
_REPLACE, _SET, _EXTEND, _REMOVE = range(4)
_DRAFT_LINES = tuple(b'{"kind":%d,"k":["inputState"' % kind for kind in (_SET, _EXTEND, _REMOVE))
# The rest of the state, which is mostly attachments and tool output, is dropped as it is read.
_KEPT_KEYS = {
    *("sessionId", "creationDate", "lastMessageDate", "customTitle", "workingDirectory", "requests"),
    *("timestamp", "modelId", "message", "text", "response", "editedFileEvents"),
    *("result", "metadata", "resolvedModel", "promptTokens", "outputTokens"),
    *("kind", "value", "inlineReference", "name", "uri", "fsPath", "path", "scheme"),
    *("toolId", "toolSpecificData", "commandLine", "original"),
}


class CopilotInVSCode(Reader):
    program = "code"
    prompt_flag = "chat"

    def discover(self, scan: Scan) -> Iterator[Source]:
        for folder in _session_folders(scan):
            if sources := scan.files(folder, (".jsonl", ".json")):
                window, paths = _window(scan, f"{os.path.dirname(folder)}/workspace.json"), {s.path for s in sources}
                for source in sources:
                    source.context = window
                    if source.path + "l" not in paths:
                        yield source

    def read(self, reading: Reading) -> None:
        facts, state = reading.facts, _state(reading)
        facts.id = str(state.get("sessionId") or facts.id)
        facts.title = str(state.get("customTitle") or "")
        facts.created, facts.updated = state.get("creationDate"), state.get("lastMessageDate")
        facts.extra = reading.root
        kind, uri = reading.source.context or ("folder", state.get("workingDirectory"))
        reading.place(os.path.dirname(_local(uri)) if kind == "workspace" else _local(uri))
        reading.each(state.get("requests") or (), lambda request: _request(reading, request))

    def resume(self, source: Source, facts: Facts) -> list[str]:
        """Opens the window that has the conversation."""
        product = os.path.basename(os.path.dirname(facts.extra).removesuffix("/data"))
        program = _PROGRAMS.get(product, self.program)
        if not source.context:
            return [program]
        kind, uri = source.context
        if path := _local(uri):
            return [program, path]
        return [program, "--folder-uri" if kind == "folder" else "--file-uri", uri]

    def caveat(self, source: Source, facts: Facts) -> str:
        return 'VS Code cannot be told which chat to open: choose it under "Chat: Show Chats"'

    def files(self, source: Source, facts: Facts) -> list[str]:
        """Saving a window as a workspace copies its conversations."""
        name, folders = stem(source.path), _session_folders(Scan(facts.extra))
        copies = (f"{folder}/{name}{suffix}" for folder in folders for suffix in (".jsonl", ".json"))
        return list(dict.fromkeys([source.path, *filter(os.path.isfile, copies)]))


def _session_folders(scan: Scan) -> list[str]:
    in_workspaces = [f"{folder}/chatSessions" for folder in scan.folders(scan.path("workspaceStorage"))]
    return [*in_workspaces, scan.path("globalStorage", "emptyWindowChatSessions")]


def _window(scan: Scan, path: str) -> tuple[str, str] | None:
    """Whether a folder or a workspace file was open, and its URI."""

    def compute() -> tuple[str, str] | None:
        opened = files.read_settings(path)
        return next(((kind, str(opened[kind])) for kind in ("folder", "workspace") if opened.get(kind)), None)

    return scan.remember(path, compute, None)


def _local(uri: Any) -> str:
    """The path of a URI, written as text or as an object; empty if it is remote or on a Windows drive."""
    match uri:
        case str():
            path = local_path(uri)
        case {"scheme": "file", "path": str(path)}:
            pass
        case _:
            return ""
    return "" if path[2:3] == ":" else path


def _pruned(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _pruned(item) for key, item in value.items() if key in _KEPT_KEYS}
    return [_pruned(item) for item in value] if isinstance(value, list) else value


def _state(reading: Reading) -> Any:
    if reading.source.path.endswith(".json"):
        return files.read_json(reading.source.path)
    top: dict[str, Any] = {"state": {}}

    def apply(change: dict[str, Any]) -> None:
        kind, path, value = change["kind"], change.get("k", ()), change.get("v")
        if not all(isinstance(step, int) or step in _KEPT_KEYS for step in path):
            return
        steps = ["state", *path]
        holder, key = top, steps.pop()
        for step in steps:
            holder = holder[step]
        if kind == _REPLACE:
            top["state"] = dict(_pruned(value))
        elif kind in (_SET, _REMOVE) and path:
            holder[key] = _pruned(value)
        elif kind == _EXTEND:
            items = (holder.get(key) if isinstance(holder, dict) else holder[key]) or []
            items[change.get("i", len(items)) :] = _pruned(value or [])
            holder[key] = items
        else:
            reading.unknown(str(kind))

    reading.json_lines(apply, lambda line: line.startswith(_DRAFT_LINES))
    return top["state"]


def _request(reading: Reading, request: dict[str, Any]) -> None:
    get, message, time = request.get, request["message"], request.get("timestamp")
    reading.message(USER, message if isinstance(message, str) else message["text"], time)
    reply, response = _Reply(reading, time), get("response") or []
    reading.each(response if isinstance(response, list) else [response], reply.add)
    reply.flush()
    reading.each(get("editedFileEvents") or (), lambda event: reading.edited(_path(event["uri"]), time))
    metadata = (get("result") or {}).get("metadata") or {}
    model = metadata.get("resolvedModel") or get("modelId") or reading.facts.model
    reading.facts.model = model.removeprefix("copilot/")
    reading.usage(metadata.get("promptTokens"), metadata.get("outputTokens"))


def _path(uri: Any) -> str:
    return local_path(uri) if isinstance(uri, str) else str(uri.get("fsPath") or uri.get("path") or "")


class _Reply:
    """Text arrives in pieces, which may end in the middle of a word."""

    def __init__(self, reading: Reading, time: Time) -> None:
        self.reading = reading
        self.time = time
        self.pieces: list[str] = []

    def add(self, item: Any) -> None:
        match item:
            case str(text):
                self.pieces.append(text)
            case {"value": str(text)} if "kind" not in item:
                self.pieces.append(text)
            case {"kind": "inlineReference", "inlineReference": target}:
                name = item.get("name") or target.get("name") or os.path.basename(_path(target.get("uri", target)))
                self.pieces.append(str(name))
            case {"kind": "thinking", "value": str(thought)}:
                self.reading.reasoning(thought)
            case {"kind": "textEditGroup", "uri": uri}:
                self.reading.edited(_path(uri), self.time)
            case {"kind": "toolInvocationSerialized"}:
                self.flush()
                line = (item.get("toolSpecificData") or {}).get("commandLine") or {}
                self.reading.tool(item["toolId"], {"command": line.get("original")}, self.time)

    def flush(self) -> None:
        text, self.pieces = "".join(self.pieces), []
        if text.strip("`\n "):  # an edit is wrapped in a code fence that is otherwise empty
            self.reading.message(ASSISTANT, text, self.time)


READER = CopilotInVSCode()
