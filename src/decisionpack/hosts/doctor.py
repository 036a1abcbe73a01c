"""What is wrong with a project's set-up."""

import json
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from decisionpack.errors import DecisionPackError
from decisionpack.hosts import servers, toml
from decisionpack.hosts.adapters.interface import HOOK_SECONDS, Host, InstalledHook
from decisionpack.hosts.hook_settings import installed_hooks
from decisionpack.hosts.jsonc import JsoncDocument
from decisionpack.hosts.setup import hosts_set_up, hosts_used, setup_edits, text_of
from decisionpack.language.words import counted, shortened
from decisionpack.project import Project
from decisionpack.service.scans import coverage

_SHELL = ("powershell", "-NoProfile", "-Command") if os.name == "nt" else ("sh", "-c")


@dataclass(frozen=True)
class Check:
    subject: str
    says: str
    ok: bool = True


def examine(project: Project) -> Iterator[Check]:
    """Nothing is created or changed."""
    yield Check("project", f"{project.settings.project}, in {project.root}")
    yield _ledger(project)
    with suppress(DecisionPackError):
        if (covered := coverage(project, project.as_agent("dpack", "cli"))).documents:
            yield Check("review", str(covered))
    signature = "with the token's name" if project.server else project.person_name
    yield Check("person", f"decisions are signed {signature}")
    hosts = [check for host in hosts_used(project.root) for check in _host(project.root, host)]
    yield from hosts or [Check("hosts", "none is set up. Run `dpack setup`, unless you use a plugin.")]
    found = shutil.which("dpack")
    cure = "dpack is not on PATH, so hosts can't start it. Install it with pipx, or add its folder to PATH."
    yield Check("command", found or cure, ok=bool(found) or not hosts)


def _ledger(project: Project) -> Check:
    try:
        place, waiting = project.describe_ledger(), project.as_agent("dpack", "cli").summaries()
        return Check("ledger", f"{place}, {counted(len(waiting), 'open question')}")
    except DecisionPackError as error:
        return Check("ledger", str(error), ok=False)


def _host(root: Path, host: Host) -> list[Check]:
    try:
        edits = setup_edits([host], root)
        if host not in hosts_set_up(root):
            return []
        hooks = list(installed_hooks(host, text_of(root, host.hooks_file)))
        problems = list(host.obstacles(root, hooks, partial(_setting, root)))
        entry = servers.entry_in(host, text_of(root, host.mcp_file)) or {}
    except DecisionPackError as error:
        return [Check(host.name, str(error), ok=False)]
    if outdated := " and ".join(edit.name for edit in edits if edit.changes):
        problems.insert(0, f"something is missing or outdated in {outdated}. Run `dpack setup {host.name}`.")
    if entry.get("enabled") is False:
        problems.append(f"our server is switched off in {host.mcp_file}. Take `enabled` out there.")
    # One fault would fail every hook.
    if failure := next(filter(None, (_failure(root, host, hook) for hook in hooks)), ""):
        problems.append(f"{failure} Mend it in {host.hooks_file}, or mend PATH.")
    if problems:
        return [Check(host.name, problem, ok=False) for problem in problems]
    return [Check(host.name, f"set up, and {counted(len(hooks), 'hook')} ran")]


def _setting(root: Path, file: Path | str, *path: str) -> Any:
    text = text_of(root, str(file))
    if str(file).endswith(".toml"):
        return toml.get(text, str(file), list(path))
    return JsoncDocument(text, str(file)).get(path)


def _failure(root: Path, host: Host, hook: InstalledHook) -> str:
    """Runs the hook with a memory of its own. Many commands hide their exit code, so a complaint counts too."""
    # A second stop holds nobody, so it is not counted as a catch.
    payload = {"session_id": "doctor", "cwd": str(root), "stop_hook_active": True}
    if hook.event not in hook.command:
        payload |= {"hook_event_name": hook.event, "tool_name": hook.matcher}
    subject = f"the {hook.event} hook, `{hook.command}`,"
    with TemporaryDirectory() as cache:
        variables = {"XDG_CACHE_HOME": cache}
        if host.home_variable:
            variables[host.home_variable] = str(root)
        try:
            done = subprocess.run(
                [*_SHELL, hook.command],
                input=json.dumps(payload).encode(),
                capture_output=True,
                cwd=root,
                env=os.environ | variables,
                timeout=HOOK_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            return f"{subject} did not finish: {error}."
    if done.returncode or done.stderr.strip():
        complaint = done.stderr.decode(errors="replace").strip().rpartition("\n")[2] or f"exit {done.returncode}"
        return f"{subject} fails: {shortened(complaint.rstrip('.'), 300)}."
    if not all(line.startswith(b"{") for line in done.stdout.strip().splitlines()):
        return f"{subject} prints more than its reply, which the host then can't read."
    return ""
