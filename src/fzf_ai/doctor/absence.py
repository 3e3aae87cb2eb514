"""Answers "why is this conversation not listed?" for an id, the start of one, or a path."""

import marshal
import os
from collections.abc import Iterator
from dataclasses import dataclass

from fzf_ai import config
from fzf_ai.agents.registry import agents
from fzf_ai.agents.scan import Scan
from fzf_ai.doctor.report import losses
from fzf_ai.doctor.wording import counted
from fzf_ai.index import stores
from fzf_ai.index.details import Details
from fzf_ai.index.snapshot import Snapshot
from fzf_ai.places import is_within
from fzf_ai.search import filters
from fzf_ai.text import plural
from fzf_ai.userdata import kept

_SOURCES = """
    SELECT unlisted, shadowed, data FROM sources JOIN details USING (number)
    LEFT JOIN conversations USING (number) ORDER BY name"""
_NOT_A_CONVERSATION = "not where {} puts a conversation of its own: a subagent, a side file, or an unknown layout"


@dataclass(frozen=True)
class Finding:
    listed: bool
    reason: str
    agent: str | None = None
    id: str | None = None
    path: str | None = None


def explain(snapshot: Snapshot, reference: str) -> list[Finding]:
    if "/" in reference or os.path.isfile(reference):
        return _of_path(snapshot, os.path.realpath(os.path.expanduser(reference)))
    agent, _, id = reference.partition(":")
    return _of_id(snapshot, id if id and agent in agents() else reference)


def _of_id(snapshot: Snapshot, id: str) -> list[Finding]:
    found = [finding for finding in _indexed(snapshot) if str(finding.id).startswith((id, id.lower()))]
    found += [finding for finding in _unreadable(snapshot) if id in str(finding.path)]
    if found := found or list(_files_named(id)):
        return found
    return [Finding(False, f"no store holds this id. {_elsewhere()}", id=id), *_expiries(), *_unreadable(snapshot)]


def _of_path(snapshot: Snapshot, path: str) -> list[Finding]:
    found = [finding for finding in _indexed(snapshot) if is_within(os.path.realpath(str(finding.path)), path)]
    for finding in _unreadable(snapshot):
        if is_within(path, other := os.path.realpath(str(finding.path))) or is_within(other, path):
            found.append(finding)
    if found:
        return found
    if not os.path.lexists(path):
        return [Finding(False, "there is no such file", path=path)]
    for agent, root in sorted(stores.present(), key=lambda store: -len(store[1])):
        if is_within(path, os.path.realpath(root)):
            return [Finding(False, _NOT_A_CONVERSATION.format(agent), agent, path=path)]
    if count := len(list(filter(filters.in_any_directory(filters.under([path])), snapshot.rows()))):
        return [Finding(True, f"this is the directory of {plural(count, 'conversation')}", path=path)]
    return [Finding(False, f"it is outside every store. {_elsewhere()}", path=path)]


def _elsewhere() -> str:
    return f"For a store elsewhere, as of another account, set agents.NAME.roots in {config.config_path()}"


def _indexed(snapshot: Snapshot) -> Iterator[Finding]:
    for unlisted, shadowed, data in snapshot.select(_SOURCES):
        details = Details.unpack(data)
        facts, tally = details.facts, details.tally
        reasons = [_standing(details, unlisted, shadowed)]
        if lost := losses(details):
            reasons.append(f"records lost: {counted(lost)}")
        if tally.unknown_types:
            reasons.append(f"unknown record types: {counted(tally.unknown_types)}")
        listed = not (unlisted or shadowed or facts.automated)
        yield Finding(listed, "; ".join(reasons), facts.agent, facts.id, details.source.path)


def _standing(details: Details, unlisted: str, shadowed: bool) -> str:
    if unlisted == "no prompt":
        return "no typed prompt was found in it"
    if unlisted:
        return f"left out: {unlisted}"
    if shadowed:
        return "another source with the same id is listed in its place"
    if details.facts.automated:
        return "an automated run, which --all or is:automated shows"
    if kept.is_copy(details):
        return "read from its kept copy, because the original is gone or incomplete"
    return plural(details.tally.messages, "message")


def _unreadable(snapshot: Snapshot) -> Iterator[Finding]:
    for agent, problems in snapshot.select("SELECT agent, problems FROM stores WHERE problems NOT NULL"):
        for path, reason in marshal.loads(problems):
            yield Finding(False, reason if agent == kept.STORE else f"cannot be read: {reason}", agent, path=path)


def _files_named(id: str) -> Iterator[Finding]:
    for agent, root in stores.present():
        for folder, folders, files in os.walk(root):
            for name in (*folders, *files):
                if id in name:
                    yield Finding(False, _NOT_A_CONVERSATION.format(agent), agent, path=os.path.join(folder, name))


def _expiries() -> Iterator[Finding]:
    for agent, root in stores.present():
        if retention := stores.reader_of(agent).retention_days(Scan(root)):
            days, setting = retention
            yield Finding(False, f"it may have expired: conversations last {days:g} days ({setting})", agent, path=root)
