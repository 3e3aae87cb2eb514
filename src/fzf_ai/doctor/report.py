"""The state of the installation and of each store, as plain data."""

import marshal
import os
import sys
from collections import Counter
from typing import Any

from fzf_ai import __version__, config, expiry, places
from fzf_ai.agents.registry import agents
from fzf_ai.doctor.examination import examine
from fzf_ai.errors import UserError
from fzf_ai.index import health, stores
from fzf_ai.index.details import Details
from fzf_ai.index.snapshot import Snapshot
from fzf_ai.picker.fzf_program import locate
from fzf_ai.resume.command import Launch, configured, find_program, require_program
from fzf_ai.userdata import database, kept
from fzf_ai.userdata.annotations import Annotations
from fzf_ai.userdata.kept.archive import require_present
from fzf_ai.userdata.kept.manifest import Manifest

Report = dict[str, Any]

_SOURCES = """
    SELECT unlisted, shadowed, automated, data FROM sources JOIN details USING (number)
    LEFT JOIN conversations USING (number) WHERE store = ?"""


def report() -> Report:
    annotations = Annotations()

    def look(snapshot: Snapshot) -> Report:
        return {
            "agents": [_agent(snapshot, agent) for agent in agents()],
            "copies": _store(snapshot, kept.STORE, kept.directory()),
            "warnings": [*health.warnings(snapshot), *expiry.warnings(snapshot, annotations.kept)],
        }

    found, faults = examine(look)
    path, cache = config.config_path(), places.index_directory()
    return {
        "version": __version__,
        "python": sys.version.split()[0],
        "fzf": _fzf(),
        "config": {"path": path, "exists": os.path.exists(path), "faults": _listed(faults.get("config"))},
        "cache": {"path": cache, "bytes": _size(cache), "faults": _listed(faults.get("cache"))},
        "data": _data(annotations, found.pop("copies")),
        **found,
    }


def _listed(fault: str | None) -> list[str]:
    return [fault] if fault else []


def _size(directory: str) -> int:
    paths = (os.path.join(folder, name) for folder, _, names in os.walk(directory) for name in names)
    return sum(os.path.getsize(path) for path in paths if os.path.exists(path))


def _fzf() -> Report:
    try:
        path, version = locate()
    except UserError as error:
        return {"path": None, "version": None, "faults": [str(error)]}
    return {"path": path, "version": ".".join(map(str, version)), "faults": []}


def _data(annotations: Annotations, copies: Report) -> Report:
    faults = _listed(annotations.fault)
    for problem in copies["unreadable"]:
        names_copy = kept.directory() in problem["reason"]
        faults.append(problem["reason"] if names_copy else f"{problem['path']}: {problem['reason']}")
    for folder in map(kept.folder_of, sorted(annotations.kept)):
        try:
            for file in Manifest.load(folder).files:
                require_present(folder, file)
        except UserError as error:
            faults.append(str(error))
    directory = places.user_directory("data")
    return {
        "path": directory,
        "format": database.VERSION,
        "bytes": _size(directory),
        "marks": len(annotations.marks),
        "summaries": len(annotations.summaries),
        "kept": len(annotations.kept),
        "only_kept": copies["conversations"] + copies["automated"],
        "faults": list(dict.fromkeys(faults)),
    }


def _agent(snapshot: Snapshot, agent: str) -> Report:
    launch = Launch(configured(agent, [agents()[agent].reader.program]), "")
    try:
        require_program(agent, launch)
    except UserError:
        path = None
    else:
        path = find_program(launch.argv[0])
    found = [_store(snapshot, agent, root) for root in stores.roots(agent)]
    return {"agent": agent, "program": launch.argv[0], "program_path": path, "stores": found}


def _store(snapshot: Snapshot, agent: str, root: str) -> Report:
    listed, skipped, lost, unknown = Counter[bool](), Counter[str](), [], Counter[str]()
    query = "SELECT number, problems FROM stores WHERE agent = ? AND root = ?"
    number, problems = next(iter(snapshot.select(query, agent, os.fsencode(root))), (0, None))
    for unlisted, shadowed, automated, data in snapshot.select(_SOURCES, number):
        details = Details.unpack(data)
        if unlisted or shadowed:
            skipped[unlisted or "same id as a listed one"] += 1
        else:
            listed[bool(automated)] += 1
        unknown.update(details.tally.unknown_types)
        if reasons := losses(details):
            lost.append({"path": details.source.path, "records": reasons})
    return {
        "root": root,
        "exists": os.path.lexists(root) or bool(number),
        "conversations": listed[False],
        "automated": listed[True],
        "skipped": dict(skipped),
        "unreadable": [{"path": path, "reason": why} for path, why in (marshal.loads(problems) if problems else ())],
        "damaged": sorted(lost, key=lambda file: file["path"]),
        "unknown_types": dict(unknown.most_common()),
    }


def losses(details: Details) -> dict[str, int]:
    return details.tally.problems | ({"half a line at the end": 1} if details.tally.ends_torn else {})
