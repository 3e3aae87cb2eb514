"""fzf-ai doctor"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict

from fzf_ai.cli.arguments import JSON, Arguments, Command, UsageError
from fzf_ai.cli.output import print_text
from fzf_ai.doctor import wording
from fzf_ai.doctor.absence import Finding, explain
from fzf_ai.doctor.examination import examine
from fzf_ai.doctor.report import report
from fzf_ai.text import clean_line

_FINDINGS_SHOWN = 20


def run(arguments: Arguments) -> None:
    lines: Iterable[str]
    if not arguments.operands:
        state = report()
        lines = [json.dumps(state)] if arguments.json else wording.lines(state)
    elif reference := arguments.operands[0].strip():
        findings, faults = examine(lambda snapshot: explain(snapshot, reference))
        if arguments.json:
            lines = [json.dumps({"findings": list(map(asdict, findings)), "faults": list(faults.values())})]
        else:
            lines = [*(f"! {fault}" for fault in faults.values()), *_finding_lines(findings)]
    else:
        raise UsageError("the id or path is empty")
    print_text("".join(f"{clean_line(line)}\n" for line in lines))


def _finding_lines(findings: list[Finding]) -> Iterator[str]:
    for finding in sorted(findings, key=lambda finding: finding.listed)[:_FINDINGS_SHOWN]:
        yield " ".join(filter(None, [finding.agent, finding.id, finding.path]))
        yield f"  {'listed' if finding.listed else 'not listed'}: {finding.reason}"
    if findings[_FINDINGS_SHOWN:]:
        yield f"and {len(findings) - _FINDINGS_SHOWN:,} more; --json lists them"


COMMAND = Command(
    "Show what was found and what was skipped, or why one conversation is not listed. No conversation text is shown.",
    run,
    "[ID-or-PATH]",
    JSON,
)
