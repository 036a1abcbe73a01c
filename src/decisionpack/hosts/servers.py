"""Our MCP server's entry in a host's settings. What the user has put into it stays."""

import re
import tomllib
from collections.abc import Callable
from contextlib import suppress
from itertools import groupby
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from decisionpack.errors import InputError
from decisionpack.hosts.jsonc import JsoncDocument
from decisionpack.hosts.table import HOSTS

SERVER = "decisionpack"
_TOKEN = "DECISIONPACK_TOKEN"
_VARIABLES = ("DECISIONPACK_DB", "DECISIONPACK_URL", _TOKEN)
_ONLY_FOR_A_COMMAND = ("command", "args", "env", "env_vars", "cwd")
_UNCHANGED = "Correct it; nothing was changed."
_OUR_HEADER = re.compile(rf"""\s*\[\s*mcp_servers\.["']?{SERVER}["']?\s*[\].]""")
Entry = dict[str, Any]


def entry_in(host: str, text: str) -> Entry | None:
    file, key = HOSTS[host].mcp_file, HOSTS[host].mcp_key
    if host != "codex":
        entry = JsoncDocument(text, file).get([key, SERVER])
    elif isinstance(servers := _toml(text, file).get(key, {}), dict):
        entry = servers.get(SERVER)
    else:
        raise InputError.at(file, key, "expected a table", _UNCHANGED)
    if entry is not None and not isinstance(entry, dict):
        raise InputError.at(file, f"{key}.{SERVER}", "expected an object", _UNCHANGED)
    for name, kind in {"args": list, "env_vars": list, "env": dict, "headers": dict}.items():
        if not isinstance((entry or {}).get(name, kind()), kind):
            raise InputError.at(
                file, f"{key}.{SERVER}.{name}", f"expected {'a list' if kind is list else 'an object'}", _UNCHANGED
            )
    return entry


def is_a_wrapper(entry: Entry | None) -> bool:
    """A command of the user's own, such as `uv run dpack mcp`."""
    return entry is not None and entry.get("command", "dpack") != "dpack"


def with_server(host: str, text: str, url: str) -> str:
    before = entry_in(host, text) or {}
    is_remote = url or before.keys() & {"url", "httpUrl"}
    entry = _remote(host, before, url) if url else dict(before) if is_remote else _local(host, before)
    if host == "codex" and (not is_a_wrapper(before) or before.get("env_vars") == list(_VARIABLES)):
        # Release 0.1.0 wrote this, also beside a wrapper. It stops Codex for a teammate who lacks dpack.
        entry = {name: value for name, value in entry.items() if (name, value) != ("required", True)}
    return _with_entry(host, text, before, entry)


def without_server(host: str, text: str) -> str:
    entry = entry_in(host, text)
    return text if entry is None or is_a_wrapper(entry) else _with_entry(host, text, entry, None)


def _local(host: str, before: Entry) -> Entry:
    entry = ({"type": "stdio"} if host in ("claude", "cursor", "vscode", "copilot") and not before else {}) | before
    if not is_a_wrapper(before) and "mcp" not in before.get("args", ()):
        # These two may start a server outside the project.
        where = ["-C", "${workspaceFolder}"] if host in ("cursor", "vscode") else []
        entry |= {"command": "dpack", "args": [*before.get("args", where), "mcp"]}
    # These two pass on only the variables that are listed. Without ours, the server would use a local ledger.
    if host == "gemini":
        entry["env"] = {name: f"${{{name}:-}}" for name in _VARIABLES} | before.get("env", {})
    if host == "codex":
        listed = before.get("env_vars", [])
        entry["env_vars"] = [*listed, *(name for name in _VARIABLES if name not in listed)]
        entry.setdefault("startup_timeout_sec", 30)
    return entry


def _remote(host: str, before: Entry, url: str) -> Entry:
    """The token stays in the environment. Each host has its own way to refer to it."""
    address = url.rstrip("/").removesuffix("/mcp") + "/mcp"
    entry = {name: value for name, value in before.items() if name not in _ONLY_FOR_A_COMMAND}
    if host == "codex":
        return {"bearer_token_env_var": _TOKEN} | entry | {"url": address}
    variable = f"${{env:{_TOKEN}}}" if host in ("cursor", "vscode") else f"${{{_TOKEN}}}"
    where = {"httpUrl": address} if host == "gemini" else {"type": "http", "url": address}
    return entry | where | {"headers": {"Authorization": f"Bearer {variable}"} | before.get("headers", {})}


def _with_entry(host: str, text: str, before: Entry, entry: Entry | None) -> str:
    if entry == before:
        return text
    file, key = HOSTS[host].mcp_file, HOSTS[host].mcp_key
    if host == "codex":
        return _toml_with(text, file, entry)
    document = JsoncDocument(text, file)
    if entry is None:
        document.remove([key, SERVER])
        return document.text
    for name, value in entry.items():
        document.put([key, SERVER, name], value)
    for name in before.keys() - entry.keys():
        document.remove([key, SERVER, name])
    return document.text


def _toml(text: str, file: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError.at(file, "", f"not valid TOML: {error}", _UNCHANGED) from None


def _toml_with(text: str, file: str, entry: Entry | None) -> str:
    """A table in the wrong place takes the keys after it. So an edit counts only if all else reads as before."""

    def split(document: dict[str, Any]) -> tuple[object, ...]:
        servers = dict(document.get("mcp_servers", {}))
        return servers.pop(SERVER, None), document | {"mcp_servers": servers}

    ours, rest = split(_toml(text, file))
    ways: list[Callable[[], str]] = [
        lambda: _at_the_end(text, ours, entry),
        lambda: _within_our_table(text, entry),
        lambda: _in_place(text, entry),
    ]
    for way in ways:
        with suppress(tomllib.TOMLDecodeError, TOMLKitError):
            if split(tomllib.loads(changed := way())) == (entry, rest):
                return changed
    cure = f"Give it a [mcp_servers.{SERVER}] table of its own; nothing was changed."
    raise InputError.at(file, "mcp_servers", "it can't be edited safely in this form", cure)


def _at_the_end(text: str, before: object, entry: Entry | None) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    table = tomlkit.dumps({"mcp_servers": {SERVER: entry or before}}).replace("\n", newline)
    if entry is None:
        return text.replace(newline + table, "") if text != table else ""
    return f"{text}{newline * (2 - text.endswith(newline)) if text else ''}{table}"


def _within_our_table(text: str, entry: Entry | None) -> str:
    """To a parser, the comments above the next table belong to ours, and would move or go with it."""
    lines = text.splitlines(keepends=True)
    headers = {at: bool(_OUR_HEADER.match(line)) for at, line in enumerate(lines) if line.lstrip().startswith("[")}
    runs = []
    for is_ours, starts in groupby(headers, headers.__getitem__):
        if is_ours:
            start = next(starts)
            end = next((at for at, ours in headers.items() if at > start and not ours), len(lines))
            while lines[end - 1].strip()[:1] in ("", "#"):
                end -= 1
            runs.append((start, end))
    # A table beneath ours, such as its env, may stand further down.
    for start, end in reversed(runs if entry is None else runs[:1]):
        lines[start:end] = [] if entry is None else [_in_place("".join(lines[start:end]), entry)]
    return "".join(lines)


def _in_place(text: str, entry: Entry | None) -> str:
    document = tomlkit.parse(text)
    servers: Any = document["mcp_servers"]
    if entry is None:
        del servers[SERVER]
    elif SERVER not in servers:
        servers[SERVER] = entry
    else:
        for name in [name for name in servers[SERVER] if name not in entry]:
            del servers[SERVER][name]
        servers[SERVER].update({name: value for name, value in entry.items() if servers[SERVER].get(name) != value})
    return tomlkit.dumps(document)
