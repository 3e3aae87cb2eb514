"""The report as lines for a person."""

from collections.abc import Iterator

from fzf_ai.doctor.report import Report
from fzf_ai.places import abbreviate
from fzf_ai.text import plural

_EXAMPLES = 10  # files of each kind; the JSON has them all
_LABEL_WIDTH = 16


def lines(report: Report) -> Iterator[str]:
    fzf, config, cache, data = (report[part] for part in ("fzf", "config", "cache", "data"))
    yield _labelled("fzf-ai", f"{report['version']} on Python {report['python']}")
    held = f"{plural(data['marks'], 'mark')}, {data['kept']:,} kept ({data['only_kept']:,} without an original)"
    for part, summary in {
        "fzf": f"{fzf['version']} at {abbreviate(fzf['path'])}" if fzf["path"] else "none",
        "config": abbreviate(config["path"]) + " (none; using the defaults)" * (not config["exists"]),
        "cache": f"{abbreviate(cache['path'])}, {_megabytes(cache['bytes'])}",
        "data": f"{abbreviate(data['path'])}, {_megabytes(data['bytes'])}, format {data['format']}: {held}",
    }.items():
        yield _labelled(part, summary)
        yield from (_labelled("", f"! {fault}") for fault in report[part]["faults"])
    yield ""
    for agent in sorted(report["agents"], key=lambda agent: not any(store["exists"] for store in agent["stores"])):
        yield from _agent(agent)
    if report["warnings"]:
        yield ""
        yield from (f"! {warning.removesuffix('; see fzf-ai doctor')}" for warning in report["warnings"])


def counted(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} ({count:,})" for name, count in counts.items())


def _labelled(label: str, text: str) -> str:
    return f"{label:<{_LABEL_WIDTH - 1}} {text}"


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"


def _agent(agent: Report) -> Iterator[str]:
    path = agent["program_path"]
    program = f"{agent['program']} is " + (f"at {abbreviate(path)}" if path else "not on PATH")
    absent = ", ".join(abbreviate(store["root"]) for store in agent["stores"] if not store["exists"])
    found = [line for store in agent["stores"] if store["exists"] for line in _store(store)]
    if not found:
        yield _labelled(agent["agent"], f"{program}; nothing in {absent}")
        return
    yield _labelled(agent["agent"], program)
    yield from (_labelled("", line) for line in [*found, *[f"nothing in {absent}"] * bool(absent)])


def _store(store: Report) -> Iterator[str]:
    total = store["conversations"] + store["automated"]
    hidden = f", of which {store['automated']:,} automated and hidden" * bool(store["automated"])
    unrecognised = "; no file here is laid out as a conversation" * (not total and not store["skipped"])
    yield f"{abbreviate(store['root'])}: {plural(total, 'conversation')}{hidden}{unrecognised}"
    if store["skipped"]:
        yield f"  skipped: {counted(store['skipped'])}"
    if store["unknown_types"]:
        yield f"  unknown record types: {counted(dict(list(store['unknown_types'].items())[:_EXAMPLES]))}"
    for faults in (
        [f"cannot read {abbreviate(file['path'])}: {file['reason']}" for file in store["unreadable"]],
        [f"records lost in {abbreviate(file['path'])}: {counted(file['records'])}" for file in store["damaged"]],
    ):
        yield from (f"  ! {fault}" for fault in faults[:_EXAMPLES])
        if faults[_EXAMPLES:]:
            yield f"  ! and {len(faults) - _EXAMPLES:,} more; --json lists them"
