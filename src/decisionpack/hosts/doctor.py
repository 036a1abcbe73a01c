"""What is wrong with a project's set-up."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from decisionpack.errors import DecisionPackError
from decisionpack.hosts.adapters.interface import Host
from decisionpack.hosts.setup import hosts_set_up, hosts_used, setup_edits
from decisionpack.language.words import counted
from decisionpack.project import Project
from decisionpack.service.scans import coverage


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
    hosts = [check for host in hosts_used(project.root) if (check := _host(project, host))]
    yield from hosts or [Check("hosts", "none is set up. Run `dpack setup`.")]
    found = shutil.which("dpack")
    cure = "dpack is not on PATH, so hosts can't start it. Install it with pipx, or add its folder to PATH."
    yield Check("command", found or cure, ok=bool(found) or not hosts)


def _ledger(project: Project) -> Check:
    try:
        place, waiting = project.describe_ledger(), project.as_agent("dpack", "cli").summaries()
        return Check("ledger", f"{place}, {counted(len(waiting), 'open question')}")
    except DecisionPackError as error:
        return Check("ledger", str(error), ok=False)


def _host(project: Project, host: Host) -> Check | None:
    try:
        edits, is_set_up = setup_edits([host], project.root), host in hosts_set_up(project.root)
    except DecisionPackError as error:
        return Check(host.name, str(error), ok=False)
    if not is_set_up:
        return None
    if outdated := " and ".join(edit.name for edit in edits if edit.changes):
        problem = f"something is missing or outdated in {outdated}. Run `dpack setup {host.name}`."
        return Check(host.name, problem, ok=False)
    return Check(host.name, "set up")
