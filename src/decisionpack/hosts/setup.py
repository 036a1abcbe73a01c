"""What each host's project settings need, merged into what is there."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from decisionpack.errors import InputError
from decisionpack.formats.edits import Edit, edited
from decisionpack.hosts.jsonc import JsoncDocument

SERVER = "decisionpack"
# Each host's file, and the key that its servers stand under.
CONFIGS = {
    "claude": (".mcp.json", "mcpServers"),
    "codex": (".codex/config.toml", "mcp_servers"),
    "cursor": (".cursor/mcp.json", "mcpServers"),
    "vscode": (".vscode/mcp.json", "servers"),
    "gemini": (".gemini/settings.json", "mcpServers"),
}
_TOKEN = "DECISIONPACK_TOKEN"
CLAUDE_SETTINGS = ".claude/settings.json"
# Exit code 2 would block the user's work, and that is what a usage error of an older dpack gives.
HOOK_COMMAND = "dpack hook claude || true"
_HOOKS = {"PostToolUse": "AskUserQuestion", "SessionStart": "", "Stop": ""}
_FOR_PEOPLE = (
    "answer",
    "discuss",
    "decide",
    "adopt",
    "accept",
    "overrule",
    "defer",
    "inbox",
    "import",
    "supersede",
    "revoke",
    "rule",
    "serve",
    "token",
)
_BEGIN, _END = "<!-- decisionpack:begin -->", "<!-- decisionpack:end -->"
_GUIDANCE = """\
## Decisions

- Before you plan or change code, read the standing decisions with the `brief` tool or `dpack brief`, and follow them.
- If something costly is unclear, use the `ask` tool instead of guessing. Never run `dpack answer` yourself.
- Before you finish, run the `check` tool or `dpack check`."""
DENIED = (
    *(rule for command in _FOR_PEOPLE for rule in (f"Bash(dpack {command}:*)", f"Bash(dpack -* {command}*)")),
    "Bash(dpack *--answers*)",
)


def setup_edits(host: str, root: Path, url: str = "") -> Iterator[Edit]:
    """One edit for each file that the host needs, whether or not it changes. `url` is a server's address."""
    file, key = CONFIGS[host]
    merge: Callable[[str], str] = (
        (lambda text: _codex(text, file, url))
        if host == "codex"
        else (lambda text: _servers(text, file, key, host, url))
    )
    yield edited(root, file, merge)
    if host == "claude":
        yield edited(root, CLAUDE_SETTINGS, _claude_settings)
    else:
        yield edited(root, "AGENTS.md", _agents_block)


def _agents_block(text: str) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    block = f"{_BEGIN}\n{_GUIDANCE}\n{_END}".replace("\n", newline)
    before, begun, rest = text.partition(_BEGIN)
    if not begun:
        return f"{text}{newline * (2 - text.endswith(newline)) if text else ''}{block}{newline}"
    if _END not in rest:
        raise InputError.at("AGENTS.md", "", f"{_BEGIN} has no {_END} after it", "Add it; nothing was changed.")
    return before + block + rest.partition(_END)[2]


def _entry(host: str, existing: Any) -> dict[str, Any]:
    """The keys to set. A command that the user changed, such as `uv run dpack mcp`, is theirs to keep."""
    if isinstance(existing, dict) and ("mcp" in (existing.get("args") or ()) or existing.keys() & {"url", "httpUrl"}):
        return {}
    # These two may start a server outside the project.
    where = ["-C", "${workspaceFolder}"] if host in ("cursor", "vscode") else []
    kind = {"type": "stdio"} if host in ("claude", "cursor", "vscode") else {}
    return {**kind, "command": "dpack", "args": [*where, "mcp"]}


def _remote_entry(host: str, url: str) -> dict[str, Any]:
    """The token stays in the environment. Each host has its own way to refer to it."""
    address = url.rstrip("/").removesuffix("/mcp") + "/mcp"
    if host == "codex":
        return {"url": address, "bearer_token_env_var": _TOKEN}
    variable = f"${{env:{_TOKEN}}}" if host in ("cursor", "vscode") else f"${{{_TOKEN}}}"
    where = {"httpUrl": address} if host == "gemini" else {"type": "http", "url": address}
    return {**where, "headers": {"Authorization": f"Bearer {variable}"}}


def _servers(text: str, file: str, key: str, host: str, url: str) -> str:
    document = JsoncDocument(text, file)
    if url:
        document.get([key, SERVER])
        document.put([key, SERVER], _remote_entry(host, url))
        return document.text
    for name, value in _entry(host, document.get([key, SERVER])).items():
        document.put([key, SERVER, name], value)
    return document.text


def _codex(text: str, file: str, url: str) -> str:
    try:
        document = tomlkit.parse(text)
    except TOMLKitError as error:
        raise InputError.at(file, "", f"not valid TOML: {error}", "Correct it; nothing was changed.") from None
    servers = document.setdefault("mcp_servers", tomlkit.table(is_super_table=True))
    if not isinstance(servers, dict) or not isinstance(servers.get(SERVER, {}), dict):
        raise InputError.at(file, "mcp_servers", "expected a table", "Correct it; nothing was changed.")
    existing = dict(servers.get(SERVER, {}))
    # Without `required`, a slow start silently drops the server.
    wanted = {"required": True, "startup_timeout_sec": 30, "env_vars": ["DECISIONPACK_DB", "DECISIONPACK_URL", _TOKEN]}
    changes = _entry("codex", existing) | {name: value for name, value in wanted.items() if name not in existing}
    if url:
        if existing != (remote := {**_remote_entry("codex", url), "required": True}):
            servers[SERVER] = remote
    elif "url" in existing:
        return text
    elif SERVER in servers:
        servers[SERVER].update(changes)
    else:
        servers[SERVER] = changes
    return tomlkit.dumps(document)


def _claude_settings(text: str) -> str:
    document = JsoncDocument(text, CLAUDE_SETTINGS)
    for event, matcher in _HOOKS.items():
        if "hook claude" not in str(document.items(["hooks", event])):
            hooks = [{"type": "command", "command": HOOK_COMMAND, "timeout": 60}]
            document.append(["hooks", event], {"matcher": matcher, "hooks": hooks} if matcher else {"hooks": hooks})
    for rule in DENIED:
        if rule not in document.items(["permissions", "deny"]):
            document.append(["permissions", "deny"], rule)
    return document.text
