"""`dpack mcp`."""

import asyncio
from functools import cache

import click

from decisionpack.cli.options import db_option, open_project
from decisionpack.limits import MAX_TOOL_WAIT_SECONDS
from decisionpack.mcp.server import build_server, serve_stdio


@click.command("mcp")
@click.option(
    "--longest-wait",
    metavar="S",
    type=click.FloatRange(0, MAX_TOOL_WAIT_SECONDS),
    default=MAX_TOOL_WAIT_SECONDS,
    help="For a host that gives up on a tool call sooner.",
)
@db_option
def mcp_command(longest_wait: float) -> None:
    """Serve the MCP tools on stdin and stdout. `dpack setup HOST` makes a coding agent start this."""
    # Found on first use, so that a fault in the settings reaches the agent as a tool's error.
    project = cache(open_project)
    asyncio.run(serve_stdio(build_server(lambda _request: project(), longest_wait=longest_wait)))
