"""Reads a conversation again from its store, for what the index leaves out."""

from fzf_ai.agents.transcript import Transcript
from fzf_ai.errors import UserError, describe
from fzf_ai.index import stores
from fzf_ai.index.details import Details


def replay(details: Details) -> Transcript:
    transcript = Transcript(details.agent, details.root, details.source)
    try:
        stores.reader_of(details.agent).read(transcript)
    except Exception as error:
        if not transcript.events:
            raise UserError(f"cannot read {details.source.path}: {describe(error)}") from error
    return transcript
