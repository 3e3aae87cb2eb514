"""Everything known about one conversation, as labelled lines."""

from collections import Counter

from fzf_ai.index.details import Details
from fzf_ai.index.snapshot import Row
from fzf_ai.render.phrases import local_time
from fzf_ai.resume.command import resume_line
from fzf_ai.text import clean_line


def particulars(row: Row, details: Details) -> str:
    facts, tally = details.facts, details.tally
    tokens = zip(tally.tokens, ("in", "out", "cached"), strict=True)
    values = {
        "id": row.id,
        "resume": resume_line(details),
        "source": row.source,
        "directory": ", ".join(row.directories),
        "branch": ", ".join(facts.branches) or row.branch,
        "fork of": row.parent,
        "started": local_time(row.created),
        "updated": local_time(row.updated),
        "messages": f"{row.messages:,}, of which {row.prompts:,} yours",
        "tokens": ", ".join(f"{count:,} {kind}" for count, kind in tokens if count),
        "cost": f"${facts.cost:.2f}" if facts.cost and isinstance(facts.cost, int | float) else "",
        "tools": ", ".join(f"{name} {count}" for name, count in Counter(tally.tools).most_common()),
        "first": tally.opening,
        "latest": row.last_prompt,
    }
    return "\n".join(f"{label:<10}{clean_line(value)}" for label, value in values.items() if value)
