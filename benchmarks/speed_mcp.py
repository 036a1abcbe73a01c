"""How soon a new MCP server lists its tools, and answers its first call. Release 0.2.0 is taken from git."""

import json
import subprocess
import sys
import tempfile
import time

from measure import DPACK, finish, medians, release, report, timed

HANDSHAKE = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
OPENING = [
    {"id": 1, "method": "initialize", "params": HANDSHAKE},
    {"method": "notifications/initialized"},
    {"id": 2, "method": "tools/list"},
]
CALL = {"id": 3, "method": "tools/call", "params": {"name": "search_decisions"}}


def until_answered(program, messages, folder):
    start = time.perf_counter()
    with subprocess.Popen([*program, "mcp"], cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        for message in messages:
            server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            server.stdin.flush()
            if "id" in message and "result" not in json.loads(server.stdout.readline()):
                sys.exit(f"{message['method']} failed")
        return time.perf_counter() - start


with tempfile.TemporaryDirectory() as scratch:
    released = release(scratch, "4fdb110")
    # Both run from bytecode, as installed programs do.
    subprocess.run([sys.executable, "-m", "compileall", "-q", scratch], check=True)
    click, listed, listed_before, called, called_before = medians(
        [
            lambda: timed([sys.executable, "-c", "import click"])[0],
            lambda: until_answered([DPACK], OPENING, scratch),
            lambda: until_answered(released, OPENING, scratch),
            lambda: until_answered([DPACK], [*OPENING, CALL], scratch),
            lambda: until_answered(released, [*OPENING, CALL], scratch),
        ],
        rounds=5,
    )
report("the list of tools / importing Click", listed / click, most=2.5, detail=f"{listed:.2f} s, {click:.2f} s")
report("the list of tools / release 0.2.0", listed / listed_before, most=0.15, detail=f"{listed_before:.2f} s")
report("start and a first call / release 0.2.0", called / called_before, most=1.25, detail=f"{called:.2f} s")
finish()
