"""The SDK takes over a connection that the greeting has begun."""

import os
from collections.abc import Iterator
from itertools import chain
from typing import IO, Any, BinaryIO, cast

import anyio
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

from decisionpack.mcp.greeting import REPLAYED


class _Lines:
    """As much of a text file as the SDK reads."""

    def __init__(self, lines: Iterator[bytes]) -> None:
        self._lines = lines

    def readline(self) -> str:
        return next(self._lines, b"").decode(errors="replace")


async def take_over(server: Server[Any], first_lines: list[bytes], rest: BinaryIO) -> None:
    """`rest` is a copy of stdin. Stdin itself is emptied, so that no child process can read the host's messages."""
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
    lines = anyio.wrap_file(cast(IO[str], _Lines(chain(first_lines, rest))))
    written, to_send = anyio.create_memory_object_stream[SessionMessage]()
    async with stdio_server(lines) as (incoming, outgoing), outgoing, to_send, anyio.create_task_group() as tasks:
        tasks.start_soon(server.run, incoming, written, server.create_initialization_options())
        async for sent in to_send:
            if getattr(sent.message, "id", None) != REPLAYED:
                await outgoing.send(sent)
