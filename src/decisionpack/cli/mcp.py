"""`dpack mcp`. Hosts wait for its first replies, so what is costly to import comes after them."""

import os
import sys
from functools import cache

import click

from decisionpack.limits import MAX_TOOL_WAIT_SECONDS
from decisionpack.mcp.greeting import greet


@click.command("mcp")
@click.option("--core", is_flag=True, help="List only the everyday tools, in few words.")
@click.option(
    "--longest-wait",
    metavar="S",
    type=click.FloatRange(0, MAX_TOOL_WAIT_SECONDS),
    default=MAX_TOOL_WAIT_SECONDS,
    help="For a host that gives up on a tool call sooner.",
)
@click.option("--db", metavar="PATH|URL", help="The ledger to use, instead of the project's.")
@click.pass_context
def mcp_command(ctx: click.Context, core: bool, longest_wait: float, db: str | None) -> None:
    """Serve the MCP tools on stdin and stdout. `dpack setup HOST` makes a coding agent start this."""
    incoming = ctx.with_resource(os.fdopen(os.dup(0), "rb"))
    first_lines = greet(incoming, sys.stdout.buffer, core)
    if not first_lines:
        return

    import asyncio

    from decisionpack.cli.options import open_project
    from decisionpack.mcp.server import build_server
    from decisionpack.mcp.stdio import take_over

    ctx.meta["db"] = db or ctx.meta.get("db")
    # Found on first use, so that a fault in the settings reaches the agent as a tool's error.
    project = cache(open_project)
    server = build_server(lambda _request: project(), core=core, longest_wait=longest_wait)
    asyncio.run(take_over(server, first_lines, incoming))
