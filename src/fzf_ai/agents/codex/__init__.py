"""Codex CLI: rollout files of four generations, of which several may make up one thread."""

from __future__ import annotations

from fzf_ai.agents.codex.rollouts import age_order, ids_of, rollouts
from fzf_ai.agents.reader import Facts, Reader, Source, operand
from fzf_ai.agents.shared.side_files import each_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fzf_ai.agents.reading import Reading
    from fzf_ai.agents.scan import Scan


class Codex(Reader):
    program = "codex"
    prompt_flag = "--"
    auto_approve_flags = ("--dangerously-bypass-approvals-and-sandbox",)
    appends = True
    works_elsewhere = True

    def discover(self, scan: Scan) -> list[Source]:
        index = scan.path("session_index.jsonl")
        titles: dict[str, str] = scan.remember(index, lambda: _titles(index), {})
        latest: dict[str, Source] = {}
        earlier: dict[str, list[str]] = {}
        for source in rollouts(scan):
            thread = ids_of(source.path)[0]
            if (other := latest.setdefault(thread, source)) is not source:
                # Rewound: the latest file is the thread, and it names the one before.
                older, latest[thread] = sorted([other, source], key=age_order)
                earlier.setdefault(thread, []).append(older.path)
        for thread in latest.keys() & {*titles, *earlier}:
            latest[thread].context = titles.get(thread), sorted(earlier.get(thread, ()))
        return list(latest.values())

    def read(self, reading: Reading) -> None:
        from fzf_ai.agents.codex.transcript import Thread

        source, facts = reading.source, reading.facts
        if not reading.offset:
            facts.id = ids_of(source.path)[0]
        Thread(reading).read()
        facts.archived = "/archived_sessions/" in source.path
        facts.title = (source.context and source.context[0]) or facts.title

    def resume(self, source: Source, facts: Facts) -> list[str] | None:
        return None if facts.extra == "bare" else ["codex", "resume", *operand(facts.id)]

    def resume_in(self, source: Source, facts: Facts, directory: str) -> list[str] | None:
        return self.resume(source, facts) and ["codex", "resume", "-C", directory, *operand(facts.id)]

    def fork(self, source: Source, facts: Facts) -> list[str] | None:
        return self.resume(source, facts) and ["codex", "fork", *operand(facts.id)]

    def caveat(self, source: Source, facts: Facts) -> str:
        return "current Codex versions cannot load its 2025 format" if facts.extra == "bare" else ""

    def files(self, source: Source, facts: Facts) -> list[str]:
        return [source.path, *(source.context[1] if source.context else ())]


def _titles(path: str) -> dict[str, str]:
    titles: dict[str, str] = {}
    each_line(path, lambda line: titles.update({line["id"]: str.strip(line["thread_name"])}))
    return titles


READER = Codex()
