"""Cursor CLI: a chat folder with a database of blobs, and a transcript elsewhere. Either may be missing."""

from __future__ import annotations

import os

from fzf_ai.agents import content, files
from fzf_ai.agents.reader import Facts, Reader, Source, stem
from fzf_ai.agents.reading import ASSISTANT, USER, Reading
from fzf_ai.agents.registry import agents
from fzf_ai.agents.shared import protobuf
from fzf_ai.agents.shared.database import Database, connect
from fzf_ai.agents.shared.uris import local_path
from fzf_ai.errors import describe
from fzf_ai.memo import file_stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from fzf_ai.agents.scan import Scan

_ASIDES = ("[Thinking]", "[Tool call] ", "[Tool result]")


class Cursor(Reader):
    program = "cursor-agent"
    other_programs = (("agent",), ("cursor", "agent"))
    prompt_flag = ""
    auto_approve_flags = ("--force",)

    def discover(self, scan: Scan) -> Iterator[Source]:
        # The chats may be under one root and their transcripts under another.
        roots = agents()["cursor"].default_roots()
        roots = roots if scan.root in roots else [scan.root]
        chats = {root: _chat_folders(scan, root) for root in roots}
        if not chats[scan.root] and not os.path.lexists(scan.path("projects")):
            return
        transcripts, subagents = _transcripts(scan, roots)
        for chat in chats[scan.root]:
            if (id := os.path.basename(chat)) not in subagents:
                transcript = transcripts.get(id)
                if source := scan.database_file(chat + "/store.db") or transcript:
                    yield _joined(source, id, chat, transcript)
        taken = subagents.union(os.path.basename(chat) for folders in chats.values() for chat in folders)
        for id, transcript in transcripts.items():
            if id not in taken and transcript.path.startswith(scan.path("projects/")):
                yield _joined(transcript, id, "", transcript)

    def read(self, reading: Reading) -> None:
        facts, context, chat = reading.facts, reading.source.context, _Chat(reading)
        folder, transcript = context["chat"], context["transcript"]
        facts.id = context["id"]
        meta = files.read_settings(folder + "/meta.json") if folder else {}
        if meta.get("hasConversation") is False:
            facts.excluded = "never used"
            return
        facts.title = _name(meta.get("title"))
        facts.created, facts.updated = meta.get("createdAtMs"), meta.get("updatedAtMs")
        reading.place(meta.get("cwd"))
        if transcript.endswith(".txt"):
            reading.each(_plain_messages(files.read_text(transcript)), chat.message)
        elif transcript:
            reading.json_lines(chat.message, path=transcript)
        if reading.source.path.endswith(".db"):
            chat.read_database()
        digest = os.path.basename(os.path.dirname(folder))
        if transcript and not facts.cwd:
            slug = os.path.basename(transcript.rpartition("/agent-transcripts/")[0])
            reading.place(_directory(slug, digest))
        if digest and not facts.cwd:
            facts.cwd_digest = f"md5:{digest}"

    def caveat(self, source: Source, facts: Facts) -> str:
        return "" if source.path.endswith(".db") else "it may be from the Cursor editor, which the CLI cannot resume"

    def files(self, source: Source, facts: Facts) -> list[str]:
        transcript = source.context["transcript"]
        if os.path.basename(folder := os.path.dirname(transcript)) == facts.id:
            transcript = folder
        return [path for path in (source.context["chat"], transcript) if path]


def _chat_folders(scan: Scan, root: str) -> list[str]:
    return [chat for bucket in scan.folders(root + "/chats") for chat in scan.folders(bucket)]


def _transcripts(scan: Scan, roots: list[str]) -> tuple[dict[str, Source], set[str]]:
    """The best transcript of each id, and the ids of subagents."""
    found: list[Source] = []
    subagents: set[str] = set()
    for project in (project for root in roots for project in scan.folders(root + "/projects")):
        folder = project + "/agent-transcripts"
        found += scan.files(folder, (".jsonl", ".txt"))
        for own in scan.folders(folder):
            found += scan.files(own, (".jsonl", ".txt"), os.path.basename(own) + ".")
            subagents.update(map(stem, scan.names(own + "/subagents")))
    found.sort(key=lambda source: (source.size > 0, source.path.endswith(".jsonl"), source.modified, source.path))
    return {stem(source.path): source for source in found}, subagents


def _joined(main: Source, id: str, chat: str, transcript: Source | None) -> Source:
    context = {
        "id": id,
        "chat": chat,
        "transcript": transcript.path if transcript else "",
        "stamps": (chat and file_stamp(chat + "/meta.json"), transcript and transcript.stamp),
    }
    return Source(main.path, main.stamp, max(main.modified, (transcript or main).modified), main.size, context=context)


def _name(title: object) -> str:
    return title if isinstance(title, str) and title != "New Agent" else ""


def _directory(slug: str, digest: str) -> str:
    """The slug turns all punctuation into dashes, so the file system and the chat folder's hash must decide."""
    import re
    from hashlib import md5

    def words(name: str) -> list[str]:
        return re.findall(r"[^\W_]+", name)

    def walk(folder: str, rest: list[str]) -> Iterator[str]:
        if not rest:
            yield folder
            return
        try:
            names = sorted(os.listdir(folder), reverse=True)  # hidden ones last
        except OSError:
            return
        for name in names:
            if rest[0] in name and (start := words(name)) == rest[: len(start)] and start:
                yield from walk(os.path.join(folder, name), rest[len(start) :])

    existing = filter(os.path.isdir, walk("/", words(slug)))
    if not digest:
        return next(existing, "")
    paths = [spelling for path in existing for spelling in (path, os.path.realpath(path))]
    paths.append("/" + slug.replace("-", "/"))
    return next((path for path in paths if md5(os.fsencode(path), usedforsecurity=False).hexdigest() == digest), "")


def _plain_messages(text: str) -> Iterator[dict[str, str]]:
    import re

    _, *parts = re.split(r"(?m)^(user|assistant):[ \r]*$", text)
    for role, body in zip(parts[::2], parts[1::2], strict=True):
        kept, in_aside = [], False
        for line in body.splitlines():
            # An aside goes on for as long as its lines are indented.
            in_aside = role == ASSISTANT and (line.startswith(_ASIDES) or (in_aside and not line[:1].strip()))
            if not in_aside:
                kept.append(line)
        yield {"role": role, "content": "\n".join(kept)}


def _typed(text: str) -> str:
    if (query := content.inside(text, "user_query")) is not None:
        return query
    text = text.lstrip()
    is_tagged = text.startswith("<") and text[1:2].isalpha()
    return "" if is_tagged or text.startswith("[Previous conversation summary]") else text


class _Chat:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.has_prompt = False

    def message(self, record: dict[str, Any]) -> None:
        role, blocks = record.get("role"), record.get("message", record)
        if role == USER:
            text = "\n".join(filter(None, map(_typed, content.texts(blocks["content"]))))
            self.has_prompt = self.has_prompt or bool(text)
            self.reading.message(USER, text)
        elif role == ASSISTANT:
            for block in content.as_blocks(blocks["content"]):
                if block.get("type") == "text":
                    self.reading.message(ASSISTANT, block["text"].rstrip().removesuffix("[REDACTED]"))
                else:
                    content.report_reply(self.reading, [block])

    def read_database(self) -> None:
        import sqlite3

        try:
            with connect(self.reading.source.path) as database:
                if database.columns("meta"):
                    rows = database.execute("SELECT CAST(value AS TEXT) FROM meta WHERE key = '0' AND value != ''")
                    self.reading.each(rows.fetchall(), lambda row: self.read_root(database, row[0]))
        except sqlite3.DatabaseError as error:
            if not self.has_prompt:
                raise
            self.reading.problem(describe(error))

    def read_root(self, database: Database, encoded: str) -> None:
        def blob(id: bytes) -> bytes:
            row = database.execute("SELECT CAST(data AS BLOB) FROM blobs WHERE id = ?", (id.hex(),)).fetchone()
            return (row and row[0]) or b""

        def report(id: bytes) -> None:
            if (data := blob(id)).startswith(b"{"):
                self.message(files.loads(data))
            elif id not in reported:
                reported.add(id)
                self.reading.each(protobuf.blobs(data, 1), report)

        facts = self.reading.facts
        meta = files.loads(encoded if encoded.startswith("{") else bytes.fromhex(encoded))
        facts.title = facts.title or _name(meta.get("name"))
        facts.model = meta.get("lastUsedModel") or ""
        facts.created = facts.created or meta.get("createdAt")
        root = blob(bytes.fromhex(meta.get("latestRootBlobId") or ""))
        for uri in protobuf.blobs(root, 9):
            self.reading.place(local_path(uri.decode(errors="replace")))
        if self.has_prompt:
            return
        reported: set[bytes] = set()
        for listing in (*map(blob, protobuf.blobs(root, 13)), root):  # what compaction replaced comes first
            # Equal messages have one id, so a repeat within a listing was really said twice.
            ids = [id for id in protobuf.blobs(listing, 1) if id not in reported]
            self.reading.each(ids, report)
            reported.update(ids)
        if not self.has_prompt:
            for turn in map(blob, protobuf.blobs(root, 8)):
                for prompt in map(blob, protobuf.blobs(turn, 1, 1)):
                    self.reading.message(USER, protobuf.text(prompt, 1))
                for step in map(blob, protobuf.blobs(turn, 1, 2)):
                    self.reading.message(ASSISTANT, protobuf.text(step, 1, 1))


READER = Cursor()
