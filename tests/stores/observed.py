"""What a reader reports, in shapes that a test can compare whole."""

from fzf_ai.agents.registry import agents
from stores import read_all


def by_id(agent):
    """The conversations that may become rows."""
    transcripts = [transcript for transcript in read_all(agent) if not transcript.facts.excluded]
    found = {transcript.facts.id: transcript for transcript in transcripts}
    assert len(found) == len(transcripts)
    return found


def events(transcript):
    return [(event.kind, event.text) for event in transcript.events]


def ask(transcript, method, *arguments):
    """The answer of a reader's method that takes a source and its facts."""
    reader = agents()[transcript.facts.agent].reader
    return getattr(reader, method)(transcript.source, transcript.facts, *arguments)


def version(transcript):
    """The index reads a conversation again only if this changes."""
    return transcript.source.stamp, transcript.source.context
