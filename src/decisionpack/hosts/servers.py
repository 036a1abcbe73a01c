"""Our MCP server's entry in a host's settings."""

from typing import Any

from decisionpack.hosts import toml
from decisionpack.hosts.adapters.interface import Host, Json, is_a_wrapper
from decisionpack.hosts.jsonc import JsoncDocument, require_kind

SERVER = "decisionpack"
_KINDS = {"args": list, "env_vars": list, "env": dict, "headers": dict}


def setting(host: Host, text: str, path: list[str]) -> Any:
    if host.mcp_file.endswith(".toml"):
        return toml.get(text, host.mcp_file, path)
    return JsoncDocument(text, host.mcp_file).get(path)


def entry_in(host: Host, text: str) -> Json | None:
    path = [host.mcp_key, SERVER]
    entry: Json | None = setting(host, text, path)
    if entry is not None:
        require_kind(dict, entry, host.mcp_file, path)
        for name, kind in _KINDS.items():
            require_kind(kind, entry.get(name, kind()), host.mcp_file, [*path, name])
    return entry


def with_server(host: Host, text: str, url: str) -> str:
    before = entry_in(host, text) or {}
    entry = host.server(before, url)
    return text if entry == before else _with_entry(host, text, entry)


def without_server(host: Host, text: str) -> str:
    entry = entry_in(host, text)
    return text if entry is None or is_a_wrapper(entry) else _with_entry(host, text, None)


def _with_entry(host: Host, text: str, entry: Json | None) -> str:
    if host.mcp_file.endswith(".toml"):
        return toml.with_table(text, host.mcp_file, host.mcp_key, SERVER, entry)
    document = JsoncDocument(text, host.mcp_file)
    if entry is None:
        document.remove([host.mcp_key, SERVER])
    else:
        document.update([host.mcp_key, SERVER], entry)
    return document.text
