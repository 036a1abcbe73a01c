"""`dpack scan`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from decisionpack.cli.options import db_option, json_option, open_project, plan_argument, report_reading
from decisionpack.cli.screen import Line, print_json, result, tell
from decisionpack.cli.views import SEVERITY_STYLES
from decisionpack.language.words import counted, joined
from decisionpack.service.plans import locate
from decisionpack.service.scanning import scan


@click.command("scan")
@plan_argument
@json_option
@db_option
def scan_command(plan: tuple[Path, ...], as_json: bool) -> None:
    """Show what a plan leaves open, and write nothing.

    PLAN is a project's folder, or Markdown files and folders. Exits 1 if a file could not be read, and 2 if there is no
    plan.
    """
    project, sources = locate(plan, open_project)
    found = scan(project, project.as_agent("dpack", "scan"), sources)
    items = found.as_json()
    if as_json:
        files = {"files": len(found.plan.files), "paths": found.plan.files, "unread": list(found.plan.unread)}
        print_json({"items": items, **files, "unreviewed": found.coverage.unread_documents})
    else:
        result(line for item in items for line in _lines(item))
    decided = sum(item["decided"] for item in items)
    read = f"Read {counted(len(found.plan.files), 'file')} of {counted(len(found.plan.module_ids()), 'module')}"
    tell(
        f"{read}: {len(items) - decided} open, {decided} already decided."
        + " `dpack run` asks them." * (len(items) > decided)
    )
    tell(str(found.coverage), "yellow" if found.coverage.unread_documents else "dim")
    report_reading(found.warnings, found.plan.unread)


def _lines(item: dict[str, Any]) -> Iterator[Line]:
    state = f"decided, {item['id']}" if item["decided"] else item["severity"]
    yield Line(f"{item['kind']} · {joined(item['modules'])}", "dim", f"{state}  ", SEVERITY_STYLES.get(state, "green"))
    yield Line(item["text"], lead="  ")
    yield Line(joined(item["locations"]), "dim", "  ")
