import asyncio
import json
import os
import shutil

import pytest
from inspecting import cache, refusal
from mcp import Client, StdioServerParameters
from reporting import answer, chat_in, counted_claude, counted_codex, printed, repository, unanswered
from running import BIN, calls, configure, fake_agent, run
from stores import Chat, claude, write_json
from terminal import Terminal, wait_until

pytestmark = pytest.mark.anyio

LIMIT = 20_000
TOOLS = {
    *("search_sessions", "recent_sessions", "read_session", "session_summary", "merge_context", "session_timeline"),
    *("session_thread", "session_xray", "session_insights", "boot_up", "dirty_repos", "resume_in_terminal"),
}


class Server(Client):
    """The SDK's client, on the real command."""

    def __init__(self):
        super().__init__(StdioServerParameters(command=str(BIN / "fzf-ai"), args=["mcp"], env=dict(os.environ)))

    async def text(self, tool, fails=False, **arguments):
        result = await self.call_tool(tool, arguments, read_timeout_seconds=60)
        (block,) = result.content
        assert result.is_error == fails, block.text
        assert len(block.text) <= LIMIT
        return block.text

    async def data(self, tool, **arguments):
        return json.loads(await self.text(tool, **arguments))

    async def ids(self, tool, **arguments):
        return [item["id"] for item in (await self.data(tool, **arguments))["items"]]


@pytest.fixture
def anyio_backend():
    return "asyncio"


async def test_the_tools():
    async with Server() as server:
        tools = (await server.list_tools()).tools
        assert await server.ids("recent_sessions") == []
    assert {tool.name for tool in tools} == TOOLS
    assert all(tool.description for tool in tools)
    assert {tool.name for tool in tools if not tool.annotations.read_only_hint} == {
        "session_summary",
        "resume_in_terminal",
    }
    assert {json.loads(line)["name"] for line in printed("mcp", "--json").splitlines()} == TOOLS


async def test_it_answers_as_the_commands_do(home):
    chat, (parent, fork) = counted_claude(home), counted_codex(home)
    async with Server() as server:
        assert await server.ids("recent_sessions") == [fork.id, parent.id, chat.id]
        assert await server.ids("recent_sessions", agent="claude") == [chat.id]
        assert await server.ids("recent_sessions", directory="/work/lib") == [fork.id, parent.id]
        (match,) = (await server.data("search_sessions", query="cold file:Makefile"))["items"]
        assert match["id"] == chat.id and "The cache is cold." in match["match"]
        assert await server.text("read_session", id=chat.id[:8]) == printed("show", chat.id)
        assert await server.text("read_session", id=chat.id, query="cold") == printed("show", chat.id, "-q", "cold")
        for view in ("timeline", "thread", "xray"):
            assert await server.text(f"session_{view}", id=fork.id) == printed("show", fork.id, f"--{view}")
        assert await server.text("merge_context", ids=[chat.id, fork.id]) == printed("export", chat.id, fork.id)
        insights = await server.data("session_insights", agent="codex")
        assert insights | {"index_bytes": 0} == answer("stats", "codex") | {"index_bytes": 0}


async def test_unfinished_work(home):
    chat = chat_in(home, repository(home / "shop", 500), 1, ending=unanswered)
    chat_in(home, repository(home / "clean"), 900)
    async with Server() as server:
        (item,) = (await server.data("boot_up"))["items"]
        dirty = await server.data("dirty_repos")
    assert (item["id"], item["stopped"]) == (chat.id, "unanswered prompt: Now fix the linker")
    assert dirty["repositories"] == {"dirty": 1, "clean": 1, "unchecked": []}
    assert (dirty["items"][0]["changed"], len(dirty["items"][0]["files"])) == (500, 30)


async def test_the_index_is_fresh_at_each_call(home):
    chat = Chat(1)
    async with Server() as server:
        claude.write(home, chat)
        assert await server.ids("search_sessions", query="zeppelin") == []
        chat.turns.append(("Land the zeppelin", "Landed."))
        claude.write(home, chat)
        assert await server.ids("search_sessions", query="zeppelin") == [chat.id]
        for spoil in (lambda: run("fzf-ai-index", "--rebuild"), lambda: shutil.rmtree(cache())):
            spoil()
            assert await server.ids("search_sessions", query="zeppelin") == [chat.id]
        claude.delete(home, chat)
        assert await server.ids("search_sessions", query="zeppelin") == []


async def test_calls_at_the_same_time(home):
    chats = [Chat(number, [(f"Topic{number}x please", "Done.")]) for number in range(12)]
    async with Server() as server:

        async def write_and_read(chat):
            claude.write(home, chat)
            return await server.text("read_session", id=chat.id)

        texts = await asyncio.gather(*map(write_and_read, chats))
    assert all(chat.turns[0][0] in text for chat, text in zip(chats, texts, strict=True))


async def test_pages_of_a_list_miss_nothing(home):
    chats = [Chat(number, [("long words " * 50, "Done.")], start=1_790_000_000 - number) for number in range(70)]
    for chat in chats:
        claude.write(home, chat)
    seen, offset = [], 0
    async with Server() as server:
        while offset is not None:
            page = await server.data("recent_sessions", limit=100, offset=offset)
            assert page["total"] == 70 > len(page["items"])
            seen, offset = seen + [item["id"] for item in page["items"]], page["next_offset"]
    assert seen == [chat.id for chat in chats]


async def test_pages_of_a_text_miss_nothing(home):
    chat = Chat(1, [("設" * 30_000, "line\n" * 5000)])
    claude.write(home, chat)
    async with Server() as server:
        pages = [await server.text("read_session", id=chat.id, page=page) for page in (1, 2, 3)]
        assert "it has 3 pages" in await server.text("read_session", fails=True, id=chat.id, page=4)
    assert pages[0].endswith("[page 1 of 3; next: page=2]")
    assert "".join(page.rpartition("\n")[0] for page in pages) == printed("show", chat.id)


async def test_errors_name_their_cause(home):
    chats = counted_codex(home)
    async with Server() as server:
        for tool in ("read_session", "session_summary", "session_xray", "resume_in_terminal"):
            ambiguous = await server.text(tool, fails=True, id="a000")
            assert all(chat.id in ambiguous for chat in chats)
        assert "no conversation has the id 'zzz'" in await server.text("merge_context", fails=True, ids=["zzz"])
        assert "choose from: claude" in await server.text("recent_sessions", fails=True, agent="clod")
        assert "limit" in await server.text("recent_sessions", fails=True, limit=0)
        assert "the limit is 1,000" in await server.text("search_sessions", fails=True, query="x" * 2000)
        assert len(await server.ids("recent_sessions")) == 2


async def test_a_summary_is_written_only_on_request(home):
    chat = counted_claude(home)
    fake_agent("claude", "print('About a zeppelin.')")
    async with Server() as server:
        assert "Why is the build slow?" in await server.text("session_summary", id=chat.id, deep=True)
        assert calls() == []
        assert "About a zeppelin." in await server.text("session_summary", id=chat.id, generate=True)
        assert "About a zeppelin." in await server.text("session_summary", id=chat.id)
        assert await server.ids("search_sessions", query="zeppelin") == [chat.id]
    assert len(calls()) == 1


@pytest.fixture
def tmux(monkeypatch):
    fake_agent("claude", "input()")
    with Terminal() as terminal:
        monkeypatch.setenv("TMUX", f"{terminal.socket},0,0")
        yield terminal


async def test_resume_opens_a_window_without_auto_approve(home, tmux):
    chat = chat_in(home, home, 1)
    configure('yolo = "always"\n[agents.claude]\nflags = "--permission-mode bypassPermissions"')
    async with Server() as server:
        window = (await server.data("resume_in_terminal", id=chat.id))["tmux_window"]
    (call,) = wait_until(calls)
    assert (call["argv"], call["cwd"], call["tty"]) == (["claude", "--resume", chat.id], str(home), True)
    assert window in tmux.tmux("list-windows", "-F", "#{window_id}").split()


async def test_resume_holds_back(home, tmux):
    chat, open_chat = chat_in(home, home, 1), chat_in(home, home, 2)
    write_json(home / ".claude/sessions/1.json", {"pid": os.getpid(), "sessionId": open_chat.id})
    configure('[agents.claude]\ncommand = "claude --dangerously-skip-permissions"')
    async with Server() as server:
        assert "turns on auto-approve" in await server.text("resume_in_terminal", fails=True, id=chat.id)
        assert not (await server.data("resume_in_terminal", id=open_chat.id))["opened"]
    assert len(tmux.tmux("list-windows").splitlines()) == 1


async def test_resume_outside_tmux_gives_the_command(home):
    chat = chat_in(home, home, 1)
    async with Server() as server:
        assert f"fzf-ai-resume claude:{chat.id}" in await server.text("resume_in_terminal", fails=True, id=chat.id)


def test_it_ends_with_its_input_and_leaves_nothing_behind():
    # `run` waits for every process that holds the pipes.
    result = run("fzf-ai", "mcp")
    assert (result.stdout, result.stderr) == ("", "")


def test_without_the_sdk(home, monkeypatch):
    (home / "mcp.py").write_text("")
    monkeypatch.setenv("PYTHONPATH", str(home))
    assert "pip install '.[mcp]'" in refusal("fzf-ai", "mcp")
