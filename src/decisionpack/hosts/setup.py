"""Adding decisionpack to a project's coding agents, and taking it out again. All else in their files stays."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from decisionpack.errors import InputError
from decisionpack.formats.edits import Edit, appended, edited, newline_of
from decisionpack.formats.settings_file import with_export, without_export
from decisionpack.formats.text import read_text
from decisionpack.hosts import servers
from decisionpack.hosts.adapters import HOSTS
from decisionpack.hosts.adapters.interface import SIGNATURE, Host, is_a_wrapper
from decisionpack.hosts.hook_settings import with_hooks, with_permissions, without_hooks, without_permissions
from decisionpack.service.guidance import IN_SHORT, skill

SPECKIT_EXTENSION = Path(__file__).with_name("speckit")
_BEGIN, _END = "<!-- decisionpack:begin -->", "<!-- decisionpack:end -->"
_Change = Callable[[str], str]


def hosts_used(root: Path) -> list[Host]:
    return [host for host in HOSTS.values() if any((root / sign).exists() for sign in host.signs)]


def hosts_set_up(root: Path) -> list[Host]:
    return [host for host in HOSTS.values() if servers.SERVER in text_of(root, host.mcp_file)]


def setup_edits(hosts: Sequence[Host], root: Path, url: str = "") -> list[Edit]:
    """One edit for each file that the hosts need, whether or not it changes. `url` is a server's address."""
    return _edits(root, [(file, add) for host in hosts for file, add, _ in _parts(host, root, url)])


def settings_edit(root: Path, settings_path: str) -> Edit:
    return edited(root, settings_path, with_export)


def removal_edits(hosts: Sequence[Host], root: Path, settings_path: str) -> list[Edit]:
    """A file that another host still uses is left alone, and one that held nothing but ours goes."""
    others = [host for host in hosts_set_up(root) if host not in hosts]
    shared = {(root / file).resolve() for host in others for file, _, _ in _parts(host, root)}
    changes = [(file, remove) for host in hosts for file, _, remove in _parts(host, root)]
    # Release 0.1.0 wrote there, also for a host that reads another file.
    if any(_guidance_file(host, root) for host in hosts):
        changes.append(("AGENTS.md", partial(_without_guidance, "AGENTS.md")))
    if not others:
        changes.append((settings_path, without_export))
    present = [(file, change) for file, change in changes if (root / file).exists()]
    wanted = [(file, change) for file, change in present if (root / file).resolve() not in shared]
    edits = _edits(root, wanted)
    return [replace(edit, after=b"", goes_if_empty=True) if _is_empty(edit) else edit for edit in edits if edit.changes]


def wrappers(hosts: Sequence[Host], root: Path) -> list[str]:
    """The files in which the user starts our server with a command of their own."""
    entries = {host.mcp_file: servers.entry_in(host, text_of(root, host.mcp_file)) for host in hosts}
    return [file for file, entry in entries.items() if entry and is_a_wrapper(entry)]


def hooks_left(hosts: Sequence[Host], root: Path) -> list[str]:
    """After a removal: the files in which a hook of the user's own still runs us."""
    others = {host.hooks_file for host in hosts_set_up(root) if host not in hosts}
    return sorted(file for file in {host.hooks_file for host in hosts} - others if "dpack hook" in text_of(root, file))


def _parts(host: Host, root: Path, url: str = "") -> Iterator[tuple[str, _Change, _Change]]:
    """Each file, how to add our part to it, and how to take that out."""
    yield host.mcp_file, partial(servers.with_server, host, url=url), partial(servers.without_server, host)
    own_files = {f"{host.skills_folder}/decisionpack/SKILL.md": skill(), **host.own_files()}
    if host.hooks_file not in own_files:
        yield host.hooks_file, partial(with_hooks, host), partial(without_hooks, host)
    for name, rules in host.permissions.items():
        yield name, partial(with_permissions, rules, name), partial(without_permissions, rules, name)
    for name, content in own_files.items():
        yield name, partial(_with_content, content), _without_content
    if file := _guidance_file(host, root):
        yield file, partial(_with_guidance, file), partial(_without_guidance, file)


def _guidance_file(host: Host, root: Path) -> str | None:
    return host.guidance_file(lambda path: servers.setting(host, text_of(root, host.mcp_file), path))


def _edits(root: Path, changes: Sequence[tuple[str, _Change]]) -> list[Edit]:
    names: dict[Path, str] = {}
    by_name: dict[str, list[_Change]] = defaultdict(list)
    for file, change in changes:
        # One host's instructions or skills are often a link to another's.
        by_name[names.setdefault((root / file).resolve(), file)].append(change)
    return [edited(root, name, *its_changes) for name, its_changes in by_name.items()]


def text_of(root: Path, file: str) -> str:
    return read_text(root / file, file).text if (root / file).exists() else ""


def _is_empty(edit: Edit) -> bool:
    with suppress(ValueError):
        return not edit.after.strip() or json.loads(edit.after) in ({}, {"version": 1})
    return False


def _with_content(content: str, text: str) -> str:
    """A file of that name that the user wrote is theirs."""
    is_current = text.replace("\r\n", "\n") == content
    return text if is_current or (text.strip() and SIGNATURE not in text) else content


def _without_content(text: str) -> str:
    return "" if SIGNATURE in text else text


def _with_guidance(file: str, text: str) -> str:
    newline = newline_of(text)
    block = f"{_BEGIN}\n{IN_SHORT}\n{_END}".replace("\n", newline)
    if _BEGIN not in text:
        return appended(text, block + newline)
    before, after = _around_guidance(file, text)
    return before + block + after


def _without_guidance(file: str, text: str) -> str:
    if _BEGIN not in text:
        return text
    before, after = _around_guidance(file, text)
    return re.sub(r"(?<=\n)\r?\n\Z", "", before) + re.sub(r"\A\r?\n", "", after)


def _around_guidance(file: str, text: str) -> tuple[str, str]:
    before, _, rest = text.partition(_BEGIN)
    if _END not in rest:
        raise InputError.at(file, "", f"{_BEGIN} has no {_END} after it", "Add it; nothing was changed.")
    return before, rest.partition(_END)[2]
