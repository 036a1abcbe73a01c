"""A real MCP client on a real `dpack mcp` process, held to one protocol version."""

import os
from contextlib import asynccontextmanager
from unittest.mock import patch

from mcp import Client, StdioServerParameters

from tests.preloaded import dpack_program

PROTOCOLS = ["2025-06-18", "2025-11-25", "2026-07-28"]
PACK = {"agent_id": "decision_pack"}


class Tools:
    def __init__(self, client):
        self.client = client

    async def __call__(self, name, **arguments):
        result = await self.client.call_tool(name, arguments)
        assert not result.is_error, result.content
        return result.structured_content

    async def error(self, name, **arguments):
        result = await self.client.call_tool(name, arguments)
        assert result.is_error, result.content
        return result.content[0].text


@asynccontextmanager
async def connect(protocol=PROTOCOLS[-1], on_form=None, longest_wait=45, flags=()):
    arguments = ["mcp", "--longest-wait", str(longest_wait), *flags]
    server = StdioServerParameters(command=dpack_program(), args=arguments, env=dict(os.environ))
    is_modern = protocol == PROTOCOLS[-1]
    # The client has no setting for an older handshake version.
    with patch("mcp.client.session.LATEST_HANDSHAKE_VERSION", PROTOCOLS[1] if is_modern else protocol):
        async with Client(server, mode="auto" if is_modern else "legacy", elicitation_callback=on_form) as client:
            assert client.protocol_version == protocol
            yield Tools(client)
