"""fzf-ai mcp"""

from __future__ import annotations

import gc

from fzf_ai.cli.arguments import Arguments, Command, Option
from fzf_ai.cli.output import print_json
from fzf_ai.errors import UserError


def run(arguments: Arguments) -> None:
    from fzf_ai.mcp_server.indexer import Indexer

    indexer = Indexer()  # it forks, so before the SDK can start a thread
    try:
        from fzf_ai.mcp_server.server import build
    except ImportError as error:
        advice = "in the clone of fzf-ai, run: pip install '.[mcp]'"
        raise UserError(f"the MCP server needs version 2 of the mcp package ({error}); {advice}") from error
    server = build(indexer)
    gc.freeze()
    gc.enable()
    if arguments.json:
        import asyncio

        tools = asyncio.run(server.list_tools())
        print_json(tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in tools)
    else:
        server.run("stdio")


COMMAND = Command(
    "Serve your history to an agent, over MCP on standard input and output.",
    run,
    "",
    Option("--json", "print each tool's description and schema instead"),
)
