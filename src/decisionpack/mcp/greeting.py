"""The start of a connection on stdio: the handshake and the lists.

Hosts begin without a server that is slow, and the SDK and the tools take seconds to load. So this file answers, with
the standard library alone, until a message needs them. A test holds each reply equal to the SDK's.
"""

import json
from typing import Any, BinaryIO

from decisionpack.mcp.listing import SERVER, Json, listings
from decisionpack.service.guidance import INSTRUCTIONS

# The id under which the SDK hears a handshake that has had its reply.
REPLAYED = "decisionpack-replayed"
_WITH_A_HANDSHAKE = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
_MODERN = "2026-07-28"
_META = "io.modelcontextprotocol/"
_UNSUPPORTED_VERSION = -32022
_ABOUT = {
    "capabilities": {
        "prompts": {"listChanged": False},
        "resources": {"listChanged": False, "subscribe": False},
        "tools": {"listChanged": False},
    },
    "instructions": INSTRUCTIONS,
}
_IN_MODERN_RESULTS = {
    "resultType": "complete",
    "cacheScope": "private",
    "ttlMs": 0,
    "_meta": {f"{_META}serverInfo": SERVER},
}


def greet(incoming: BinaryIO, outgoing: BinaryIO, core: bool) -> list[bytes]:
    """Returns the lines that the SDK must read first, or none if the host has left.

    A probe is not among them. So a host that gave up on its probe can still send `initialize`, which the SDK would
    then refuse.
    """
    lists = listings(core)
    handshake: list[bytes] = []
    for line in incoming:
        message = _object_in(line)
        method, params = message.get("method"), message.get("params", {})
        if message.get("jsonrpc") != "2.0" or not isinstance(method, str) or not isinstance(params, dict):
            return [*handshake, line]
        if "id" not in message:
            if method == "notifications/initialized":
                handshake.append(line)
            continue
        reply = _reply_to(method, params, lists, bool(handshake))
        if reply is None or type(message["id"]) not in (int, str):
            return [*handshake, line]
        if method == "initialize":
            handshake = [_as_a_line(message | {"id": REPLAYED})]
        outgoing.write(_as_a_line({"jsonrpc": "2.0", "id": message["id"], **reply}))
        outgoing.flush()
    return []


def _reply_to(method: str, params: Json, lists: dict[str, Json], has_shaken_hands: bool) -> Json | None:
    if method == "initialize":
        return _reply_to_a_handshake(params)
    meta = params.get("_meta", {})
    if not isinstance(meta, dict):
        return None
    if f"{_META}protocolVersion" in meta:
        return None if has_shaken_hands else _modern_reply(method, meta, lists)
    results: dict[str, Json] = lists | {"ping": {}}
    return {"result": results[method]} if has_shaken_hands and method in results else None


def _reply_to_a_handshake(params: Json) -> Json | None:
    match params:
        case {"protocolVersion": str(asked), "capabilities": {}, "clientInfo": {"name": str(), "version": str()}}:
            if asked in _WITH_A_HANDSHAKE:
                return {"result": _ABOUT | {"protocolVersion": asked, "serverInfo": SERVER}}
    return None


def _modern_reply(method: str, meta: Json, lists: dict[str, Json]) -> Json | None:
    asked = meta[f"{_META}protocolVersion"]
    results = lists | {"server/discover": _ABOUT | {"supportedVersions": [_MODERN]}}
    if method not in results or not isinstance(asked, str) or f"{_META}clientCapabilities" not in meta:
        return None
    if asked != _MODERN:
        versions = {"supported": [_MODERN], "requested": asked}
        return {"error": {"code": _UNSUPPORTED_VERSION, "message": "Unsupported protocol version", "data": versions}}
    return {"result": results[method] | _IN_MODERN_RESULTS}


def _object_in(line: bytes) -> Json:
    try:
        message: Any = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return message if isinstance(message, dict) else {}


def _as_a_line(message: Json) -> bytes:
    return json.dumps(message, separators=(",", ":")).encode() + b"\n"
