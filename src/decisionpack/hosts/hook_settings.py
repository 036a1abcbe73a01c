"""Our hooks and permission rules in a host's settings."""

import re
from collections.abc import Iterator, Sequence

from decisionpack.hosts.adapters.interface import Host, InstalledHook, Permissions
from decisionpack.hosts.jsonc import JsoncDocument, KeyPath

# Our command and nothing else, though a launcher may stand before it: `uv run dpack hook NAME; exit 0`.
_ONLY_OURS = re.compile(r"(?>[^;&|\n]*dpack hook )[\w -]+?(?: \|\| true|; exit 0)?")
_DENY = ["permissions", "deny"]


def with_hooks(host: Host, text: str) -> str:
    document = JsoncDocument(text, host.hooks_file)
    ours = list(_ours(document))
    for path, command in ours:
        if command in host.outdated:
            document.put([*path, "command"], f"dpack hook {host.name}")
    if host.hooks_version and document.get(["version"]) is None:
        document.put(["version"], host.hooks_version)
    # If the user has put a launcher before our command, new events get that too.
    launcher = ours[0][1].partition("dpack hook")[0] if ours else ""
    if "'" in launcher or '"' in launcher:
        launcher = ""
    for event, entry in host.hooks(launcher):
        if not any(_runs_us(group, entry.get("matcher", "")) for group in document.items(["hooks", event])):
            document.append(["hooks", event], entry)
    _drop(document, _DENY, host.outdated)
    return document.text


def without_hooks(host: Host, text: str) -> str:
    document = JsoncDocument(text, host.hooks_file)
    for path, _ in reversed(list(_ours(document))):
        group = path[:3]
        has_others = path != group and len(document.get(group)["hooks"]) > 1
        document.remove(path if has_others else group)
    _drop(document, _DENY, host.outdated)
    return document.text


def with_permissions(permissions: Permissions, file: str, text: str) -> str:
    document = JsoncDocument(text, file)
    for path, value in permissions.items():
        if isinstance(value, list):
            present = document.items(path)
            for rule in value:
                if rule not in present:
                    document.append(path, rule)
        elif document.get(path) is None:
            document.put(path, value)
    return document.text


def without_permissions(permissions: Permissions, file: str, text: str) -> str:
    document = JsoncDocument(text, file)
    for path, value in permissions.items():
        if isinstance(value, list):
            _drop(document, path, value)
        elif document.get(path) == value:
            document.remove(path)
    return document.text


def installed_hooks(host: Host, text: str) -> Iterator[InstalledHook]:
    """Those that run only us."""
    if host.hooks_file in host.own_files():
        yield from (InstalledHook(event, f"dpack hook {host.name}") for event in host.events.values())
        return
    document = JsoncDocument(text, host.hooks_file)
    for path, command in _ours(document):
        matcher = document.get(path[:3]).get("matcher", "")
        place = [step for step in path if isinstance(step, int)]
        yield InstalledHook(str(path[1]), command, matcher, place, document.get(path))


def _ours(document: JsoncDocument) -> Iterator[tuple[KeyPath, str]]:
    """The path and the command of each handler that runs only us. One that chains other commands is the user's."""
    for event, groups in document.members(["hooks"]).items():
        if isinstance(groups, list):
            for at, group in enumerate(groups):
                for steps, command in _commands_in(group):
                    if _ONLY_OURS.fullmatch(command):
                        yield ["hooks", event, at, *steps], command


def _runs_us(group: object, tool: str) -> bool:
    if not isinstance(group, dict) or tool not in str(group.get("matcher") or tool):
        return False
    return any("dpack hook" in command for _, command in _commands_in(group))


def _commands_in(group: object, path: KeyPath = ()) -> Iterator[tuple[KeyPath, str]]:
    """With their paths. A handler stands in a group or by itself, and may list its arguments apart."""
    match group:
        case {"hooks": list(handlers)}:
            for at, handler in enumerate(handlers):
                yield from _commands_in(handler, ["hooks", at])
        case {"command": command, "args": list(arguments)}:
            yield path, " ".join(map(str, [command, *arguments]))
        case dict():
            yield path, str(group.get("command") or group.get("bash"))


def _drop(document: JsoncDocument, path: KeyPath, rules: Sequence[str]) -> None:
    present = document.items(path) if rules else []
    for at in reversed(range(len(present))):
        if present[at] in rules:
            document.remove([*path, at])
