"""The tools. Their docstrings and argument descriptions are what the model reads."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Annotated, Any, Literal

from pydantic import Field

from fzf_ai import places
from fzf_ai.agents.registry import agents
from fzf_ai.errors import UserError
from fzf_ai.index.snapshot import Row
from fzf_ai.mcp_server.indexer import Indexer
from fzf_ai.mcp_server.paging import RESULT_CHARACTERS, json_result, list_page, text_page
from fzf_ai.mcp_server.terminal import resume_in_window
from fzf_ai.recovery.repositories import Repository, survey
from fzf_ai.recovery.unfinished import DEFAULT_HOURS, Recovery
from fzf_ai.render.briefing import DEFAULT_BUDGET, SMALLEST_BUDGET, briefing
from fzf_ai.render.listing import matching_passages, record
from fzf_ai.search.find import find
from fzf_ai.search.searcher import Searcher
from fzf_ai.search.view import View
from fzf_ai.views.showing import Showing, Shown
from fzf_ai.views.statistics import statistics
from fzf_ai.views.summary import summarise

Id = Annotated[str, Field(max_length=500, description="A conversation's id, a unique prefix of it, or agent:id")]
AgentName = Annotated[str, Field(max_length=100, description="Only this agent, such as claude or codex")]
Directory = Annotated[
    str, Field(max_length=1000, description="Only under this absolute path, or in paths with this text")
]
Limit = Annotated[int, Field(ge=1, le=100)]
Offset = Annotated[int, Field(ge=0, description="The next_offset of the previous result")]
Page = Annotated[int, Field(ge=1, description="The last line of a result says if there are more pages")]

_OUTLINE_CHARACTERS = 6000
_DAYS_REPORTED = 90


class Tools:
    def __init__(self, indexer: Indexer) -> None:
        self._read = indexer.read
        self._reading = indexer.reading

    def search_sessions(
        self,
        query: str,
        agent: AgentName = "",
        directory: Directory = "",
        include_automated: bool = False,
        limit: Limit = 10,
        offset: Offset = 0,
    ) -> str:
        """Search the user's past conversations with all their coding agents; best first, with the matching passage.

        Every word must occur, also inside longer words. Syntax: "exact phrase", !excluded, a | b, me:word (in the
        user's prompts), file:name (edited), cmd:text (run), branch:, model:, date:today, date:<2d, date:2026-11-03.
        """
        view = _view(agent, directory, include_automated)

        def search(searcher: Searcher) -> str:
            results = searcher.search(query, view)

            def entry(row: Row) -> dict[str, Any]:
                if results.sought:
                    return record(searcher, row) | {"match": matching_passages(searcher, row, results)}
                return record(searcher, row) | {"last_prompt": row.last_prompt}

            return list_page(results.rows, offset, limit, entry, notes=results.notes)

        return self._read(search)

    def recent_sessions(
        self, agent: AgentName = "", directory: Directory = "", limit: Limit = 10, offset: Offset = 0
    ) -> str:
        """List the user's latest conversations, newest first, each with its last prompt."""
        return self.search_sessions("", agent, directory, False, limit, offset)

    def read_session(
        self,
        id: Id,
        query: Annotated[str, Field(description="Only the messages around these words")] = "",
        context: Annotated[int, Field(ge=0, description="Messages on either side of a match")] = 1,
        include_tools: bool = False,
        page: Page = 1,
    ) -> str:
        """Read a conversation as Markdown."""
        return self._show(id, lambda showing: showing.conversation(query, context, include_tools), page)

    def session_summary(
        self,
        id: Id,
        generate: Annotated[
            bool, Field(description="Start the user's agent CLI to write a summary, at their cost. Only if they ask")
        ] = False,
        deep: Annotated[bool, Field(description="With generate, a longer summary")] = False,
    ) -> str:
        """A conversation's goal, edited files, latest request and where it stopped, with its summary if it has one."""
        with self._finding(id) as (searcher, row):
            if generate:
                return summarise(searcher, row, deep).text
            return briefing(searcher, [row], _OUTLINE_CHARACTERS, "summary")

    def merge_context(
        self,
        ids: Annotated[list[Id], Field(min_length=1, max_length=RESULT_CHARACTERS // SMALLEST_BUDGET)],
        budget: Annotated[
            int, Field(ge=SMALLEST_BUDGET, le=RESULT_CHARACTERS, description="Characters")
        ] = DEFAULT_BUDGET,
        parts: Literal["both", "summary", "messages"] = "both",
    ) -> str:
        """One Markdown briefing of one or several conversations, from which to carry on their work."""
        return self._read(
            lambda searcher: briefing(searcher, [find(searcher.snapshot, id) for id in ids], budget, parts)
        )

    def session_timeline(self, id: Id, page: Page = 1) -> str:
        """A conversation's instructions, file edits and commits, in order."""
        return self._show(id, Showing.timeline, page)

    def session_thread(self, id: Id, page: Page = 1) -> str:
        """The conversations that this one was forked or handed over from, and those that came of it."""
        return self._show(id, Showing.thread, page)

    def session_xray(self, id: Id, page: Page = 1) -> str:
        """A conversation's duration, tokens, tool counts, edited files and branches."""
        return self._show(id, Showing.xray, page)

    def session_insights(
        self, query: str = "", agent: AgentName = "", directory: Directory = "", include_automated: bool = False
    ) -> str:
        """Totals, activity, top directories, models and tools, and prompting habits.

        Over all conversations, or those that match `query`, as in search_sessions.
        """
        view = _view(agent, directory, include_automated)
        numbers = self._read(lambda searcher: statistics(searcher.snapshot, query, view))
        return json_result(numbers | {"prompts_by_day": dict([*numbers["prompts_by_day"].items()][-_DAYS_REPORTED:])})

    def boot_up(
        self,
        hours: Annotated[float, Field(ge=0, le=1e6, description="How far back counts as recent")] = DEFAULT_HOURS,
        limit: Limit = 10,
        offset: Offset = 0,
    ) -> str:
        """Unfinished work, most urgent first: interrupted and recent conversations, and uncommitted changes."""
        with self._reading(lambda searcher: searcher) as searcher:
            recovery = Recovery(searcher, hours, time.time())
            return list_page(recovery.items, offset, limit, recovery.record, **recovery.overview())

    def dirty_repos(self, limit: Limit = 20, offset: Offset = 0) -> str:
        """The repositories of the user's conversations that have uncommitted changes, most urgent first."""
        found = survey(self._read(lambda searcher: searcher.snapshot.rows()), time.time())
        return list_page(found.dirty, offset, limit, Repository.record, repositories=found.counts())

    def resume_in_terminal(self, id: Id) -> str:
        """Resume a conversation in its own agent, in a new tmux window, for the user. Never with auto-approve."""
        with self._finding(id) as (searcher, row):
            return json_result(resume_in_window(searcher.snapshot.details(row), searcher.annotations.title(row)))

    def _finding(self, id: str) -> AbstractContextManager[tuple[Searcher, Row]]:
        return self._reading(lambda searcher: (searcher, find(searcher.snapshot, id)))

    def _show(self, id: str, view: Callable[[Showing], Shown], page: int) -> str:
        with self._finding(id) as (searcher, row):
            return text_page(view(Showing(searcher, row)).markdown, page)


def _view(agent: str, directory: str, automated: bool) -> View:
    if agent and agent.lower() not in agents():
        raise UserError(f"unknown agent {agent!r}; choose from: {', '.join(agents())}")
    if "\0" in directory:
        raise UserError("the directory has a NUL character")
    view = View()
    view.agents = (agent.lower(),) if agent else ()
    view.directory, view.automated = places.expand(directory), automated
    return view
