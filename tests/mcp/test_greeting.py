"""The start of a connection, line by line, with a real process."""

import json
import re
import subprocess
from contextlib import contextmanager

import pytest

from tests.preloaded import INSTALLED, dpack_program
from tests.support import dpack, prompt

CLIENT = {"name": "tester", "version": "1"}
LISTS = ("tools/list", "resources/list", "prompts/list")


def modern(version="2026-07-28"):
    meta = {"protocolVersion": version, "clientInfo": CLIENT, "clientCapabilities": {}}
    return {"_meta": {f"io.modelcontextprotocol/{key}": value for key, value in meta.items()}}


def handshake(version="2025-11-25", **capabilities):
    return {"protocolVersion": version, "capabilities": capabilities, "clientInfo": CLIENT}


def line(method, params=None, **more):
    return json.dumps({"jsonrpc": "2.0", "method": method, "params": params or {}, **more}) + "\n"


class Wire:
    def __init__(self, process):
        self.process = process

    def send(self, *lines):
        self.process.stdin.write("".join(lines))
        self.process.stdin.flush()

    def read(self):
        return json.loads(self.process.stdout.readline())

    def request(self, method, params=None):
        self.send(line(method, params, id=1))
        return self.read()


@contextmanager
def server(*flags):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([dpack_program(), "mcp", *flags], **pipes) as process:
        yield Wire(process)
        assert (process.communicate(timeout=60)[0], process.returncode) == ("", 0)


OPENINGS = {
    **{
        version: [("initialize", handshake(version)), ("ping", {}), *((method, {}) for method in LISTS)]
        for version in ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "1999-01-01")
    },
    "modern": [(method, modern()) for method in ("server/discover", *LISTS, "ping")],
    "too new": [("server/discover", modern("2099-01-01"))],
    "no handshake": [("tools/list", {})],
    "half a handshake": [("initialize", {"protocolVersion": "2025-11-25"})],
    "both eras": [("initialize", handshake()), ("tools/list", modern())],
}


@pytest.mark.parametrize("opening", OPENINGS)
def test_each_early_reply_is_what_the_sdk_would_have_sent(opening):
    with server() as early, server() as sdk:
        # Whatever is not a message is left to the SDK, and so is all that follows.
        sdk.send("not JSON\n")
        for request in OPENINGS[opening]:
            assert early.request(*request) == sdk.request(*request)


@pytest.mark.parametrize("opening", ["2025-06-18", "modern"])
def test_the_handshake_and_the_lists_load_nothing_costly(opening, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    lines = [line(*request, id=1) for request in OPENINGS[opening] if request[0] != "ping"]
    done = subprocess.run([INSTALLED, "mcp"], input="".join(lines), capture_output=True, text=True, check=True)
    assert (done.stdout.count('"result":'), "click" in done.stderr) == (4, True)
    assert not re.search(r"pydantic|sqlalchemy|mcp_types|asyncio", done.stderr)


def test_a_host_that_gave_up_on_its_probe_shakes_hands_and_is_shown_a_form():
    with server("--db", "elsewhere.db") as wire:
        wire.send(
            line("server/discover", modern(), id=0),
            line("notifications/cancelled", {"requestId": 0}),
            line("initialize", handshake(elicitation={}), id=1),
            line("notifications/initialized"),
            line("tools/call", {"name": "ask", "arguments": prompt()}, id=2),
            line("ping", id=3),
        )
        probed, shaken, *later = (wire.read() for _ in range(4))
        assert (probed["id"], shaken["id"], shaken["result"]["protocolVersion"]) == (0, 1, "2025-11-25")
        (form,) = [message for message in later if message.get("method") == "elicitation/create"]
        filled = {"action": "accept", "content": {"custom": "Flat files, naïvely"}}
        wire.send(json.dumps({"jsonrpc": "2.0", "id": form["id"], "result": filled}, ensure_ascii=False) + "\n")
        assert wire.read()["result"]["structuredContent"]["status"] == "answered"
    assert "Flat files, naïvely" in dpack("brief", "--db", "elsewhere.db").out
