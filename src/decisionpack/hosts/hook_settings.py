"""Our hooks in a host's settings, and Claude Code's permission rules."""

import re
from collections.abc import Iterator
from typing import Any

from decisionpack.hosts.jsonc import JsoncDocument
from decisionpack.hosts.table import HOSTS, TOOL_MOMENTS

_SECONDS = 60
_FOR_PEOPLE = ("answer", "discuss", "defer", "decide", "supersede", "revoke", "rule", "accept", "overrule", "token")
# These are for people too, and act without an argument.
_ALSO_BARE = ("adopt", "inbox", "import", "serve")
_COMMANDS = (
    *(line for name in _FOR_PEOPLE + _ALSO_BARE for line in (f"dpack {name}:*", f"dpack -* {name} *")),
    *(f"dpack -* {name}" for name in _ALSO_BARE),
    "dpack *--answers*",
)
DENIED = tuple(f"{tool}({command})" for tool in ("Bash", "PowerShell") for command in _COMMANDS)
# What release 0.1.0 wrote. PowerShell 5.1 has no ||, and these rules also matched `dpack -C . check server/`.
_OLD_COMMAND = "dpack hook claude || true"
_OLD_RULES = tuple(f"Bash(dpack -* {name}*)" for name in _FOR_PEOPLE + _ALSO_BARE)
# Our command and nothing else, though a launcher such as `uv run` may stand before it.
_ONLY_OURS = re.compile(r"[^;&|\n]*dpack hook [\w -]+?(?: \|\| true|; exit 0)?")

_Path = list[str | int]


def with_hooks(host: str, text: str) -> str:
    document = JsoncDocument(text, HOSTS[host].hooks_file)
    for path, command in list(_ours(document)):
        if command == _OLD_COMMAND:
            document.replace([*path, "command"], "dpack hook claude")
    if host in ("cursor", "copilot", "vscode") and document.get(["version"]) is None:
        document.put(["version"], 1)
    # If the user wraps our command, as in `uv run dpack hook claude`, new events get that too.
    wrapper = next((command.partition("dpack hook")[0] for _, command in _ours(document)), "")
    for event, matcher, entry in _wanted(host, wrapper if "'" not in wrapper and '"' not in wrapper else ""):
        groups = [group for group in document.items(["hooks", event]) if isinstance(group, dict)]
        if not any(_runs_us(group) and matcher in (group.get("matcher") or matcher) for group in groups):
            document.append(["hooks", event], entry)
    if host == "claude":
        _drop_rules(document, _OLD_RULES)
        present = document.items(["permissions", "deny"])
        for rule in (rule for rule in DENIED if rule not in present):
            document.append(["permissions", "deny"], rule)
    return document.text


def without_hooks(host: str, text: str) -> str:
    document = JsoncDocument(text, HOSTS[host].hooks_file)
    while found := next(_ours(document), None):
        path = found[0]
        group = document.items(["hooks", str(path[1])])[int(path[2])]
        document.remove(path if len(group.get("hooks", ())) > 1 else path[:3])
    if host == "claude":
        _drop_rules(document, (*DENIED, *_OLD_RULES))
    return document.text


def _wanted(host: str, wrapper: str) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Each event, the tool that it is about, and our entry. Every command is valid in sh and in PowerShell 5.1."""
    # VS Code reads Copilot's file and its names for events.
    host = "copilot" if host == "vscode" else host
    command = f"{wrapper}dpack hook {host}"
    handler = {"type": "command", "command": command, "timeout": _SECONDS}
    if host == "gemini":
        # It takes "command not found" for a denial, which would stop every prompt of a teammate who lacks dpack.
        handler |= {"name": "decisionpack", "command": f"{command}; exit 0", "timeout": _SECONDS * 1000}
    for moment, event in HOSTS[host].events.items():
        if host == "copilot":
            yield (
                event,
                "",
                {
                    "type": "command",
                    **dict.fromkeys(("bash", "powershell"), f"{command} {event}"),
                    "timeoutSec": _SECONDS,
                },
            )
        elif host == "cursor":
            yield (
                event,
                "",
                {"command": command, "timeout": _SECONDS, **({"loop_limit": 1} if moment == "stop" else {})},
            )
        else:
            yield event, "", {"hooks": [handler]}
    for event, tool in TOOL_MOMENTS if host == "claude" else ():
        yield event, tool, {"matcher": tool, "hooks": [handler]}


def _ours(document: JsoncDocument) -> Iterator[tuple[_Path, str]]:
    """The path and the command of each handler that runs only us. One that chains other commands is the user's."""
    document.get(["hooks", "any"])  # Refuses "hooks" that are no object.
    for event, groups in (document.get(["hooks"]) or {}).items():
        for at, group in enumerate(groups if isinstance(groups, list) else ()):
            for steps, command in _commands_in(group).items():
                if _ONLY_OURS.fullmatch(command):
                    yield ["hooks", event, at, *steps], command


def _runs_us(group: object) -> bool:
    return any("dpack hook" in command for command in _commands_in(group).values())


def _commands_in(group: object) -> dict[tuple[str | int, ...], str]:
    """By their paths. A handler stands in a group or by itself, and may list its arguments apart."""
    inner = group.get("hooks") if isinstance(group, dict) else None
    handlers: dict[tuple[str | int, ...], Any] = (
        {("hooks", index): one for index, one in enumerate(inner)} if isinstance(inner, list) else {(): group}
    )
    commands = {}
    for steps, handler in handlers.items():
        if isinstance(handler, dict):
            arguments = handler["args"] if isinstance(handler.get("args"), list) else []
            commands[steps] = " ".join(map(str, [handler.get("command") or handler.get("bash"), *arguments]))
    return commands


def _drop_rules(document: JsoncDocument, rules: tuple[str, ...]) -> None:
    for at, rule in reversed(list(enumerate(document.items(["permissions", "deny"])))):
        if rule in rules:
            document.remove(["permissions", "deny", at])
