"""Stages of bench.wide for `recover` and the MCP server."""

import asyncio
import subprocess
import time
from dataclasses import replace

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from stores import Chat, claude, write_text

from bench.race import OURS

REPOSITORIES, FILES, ROUNDS = 50, 1500, 7


def milliseconds(function, *arguments, **options):
    start = time.perf_counter()
    function(*arguments, **options)
    return (time.perf_counter() - start) * 1e3


def recover(programs, scratch):
    git = ["git", "-c", "user.name=Bench", "-c", "user.email=bench@example.com"]
    for number in range(REPOSITORIES):
        top = scratch / f"work/{number}"
        for file in range(FILES):
            write_text(top / f"{file % 30}/{file}.txt", "text")
        for command in ("init", "add .", "commit -m start"):
            subprocess.run([*git, *command.split()], cwd=top, env=programs[0].env, check=True, capture_output=True)
        claude.write(scratch, Chat(number, cwd=str(top)))
    time.sleep(2)  # git reads a file again if it is as young as the index
    bare = "ls -d work/* | xargs -P$(getconf _NPROCESSORS_ONLN) -I{} git -C {} status --porcelain"
    for p in [replace(p, home=scratch) for p in programs if p.name == OURS] * ROUNDS:
        options = {"env": p.env, "cwd": scratch, "check": True, "capture_output": True}
        yield p, {"  git status in each instead, ms": milliseconds(subprocess.run, ["sh", "-c", bare], **options)}
        yield p, {"recover, 50 repositories, ms": milliseconds(subprocess.run, [*p.picker, "recover"], **options)}


def mcp(programs, _):
    async def search(p):
        server = StdioServerParameters(command=p.picker[0], args=["mcp"], env=p.env)
        figures = []
        async with stdio_client(server) as streams, ClientSession(*streams) as session:
            await session.initialize()
            for turn in range(ROUNDS):
                for name, query in (("rare word", p.needle(turn)[0]), ("common words", "socket timeout")):
                    start = time.perf_counter()
                    result = await session.call_tool("search_sessions", {"query": query, "limit": 20})
                    assert not result.is_error
                    figures.append({f"MCP search, {name}, ms": (time.perf_counter() - start) * 1e3})
        return figures

    for p in programs:
        if p.name == OURS:
            yield from ((p, figure) for figure in asyncio.run(search(p)))
