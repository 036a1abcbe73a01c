"""`dpack scan`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from decisionpack.cli.options import db_option, json_option, open_project, plan_argument, report_reading
from decisionpack.cli.screen import Line, print_json, result, tell
from decisionpack.cli.views import SEVERITY_STYLES
from decisionpack.errors import NoPlanError
from decisionpack.language.words import counted, joined
from decisionpack.model import Mend, Plan
from decisionpack.service.adoption import survey
from decisionpack.service.plans import HISTORY, locate
from decisionpack.service.scans import scan


@click.command("scan")
@plan_argument
@click.option("--all", "everything", is_flag=True, help="Also list what was set aside, and the files.")
@json_option
@db_option
def scan_command(plan: tuple[Path, ...], everything: bool, as_json: bool) -> None:
    """Show what a plan leaves open, and write nothing.

    PLAN is a project's folder, or Markdown files and folders. Exits 1 if a file could not be read, and 2 if there is no
    plan.
    """
    project, sources = locate(plan, open_project)
    ledger = project.as_agent("dpack", "scan")
    try:
        found = scan(project, ledger, sources)
    except NoPlanError as error:
        raise NoPlanError(f"{error}\n{survey(project, ledger, sources).reminder}".strip()) from None
    # After the scan, each document is parsed already.
    to_adopt = survey(project, ledger, sources)
    items = found.as_json()
    mends = [mend for mend in found.mends if not mend.turned_down_by]
    turned_down = [mend for mend in found.mends if mend.turned_down_by]
    if as_json:
        files = {"files": len(found.plan.files), "paths": found.plan.files, "unread": list(found.plan.unread)}
        aside = [
            {"text": one.text, "locations": list(map(str, one.locations)), "why": one.why}
            for one in found.plan.set_aside
        ]
        print_json(
            {
                "items": items,
                "mends": list(map(_mend_json, mends)),
                "turned_down": list(map(_mend_json, turned_down)),
                "set_aside": aside,
                **files,
                "not_read": found.plan.not_read,
                "unreviewed": found.coverage.unread_documents,
                "to_adopt": len(to_adopt.waiting),
            }
        )
    else:
        result(line for item in items for line in _lines(item))
        result(line for mend in (found.mends if everything else mends) for line in _mend_lines(mend))
        result(_the_rest(found.plan) if everything else ())
    decided = sum(item["decided"] for item in items)
    read = f"Read {counted(len(found.plan.files), 'file')} of {counted(len(found.plan.module_ids()), 'module')}"
    tell(
        f"{read}: {len(items) - decided} open, {decided} already decided, {len(found.plan.set_aside)} set aside."
        + (" `dpack run` asks the open ones." if len(items) > decided else "")
        + ("" if everything else " --all lists the rest, and the files.")
    )
    if mends:
        tell(f"{counted(len(mends), 'mend')} for agents to carry out. `dpack overrule ID` turns one down.")
    if likely := [path for path, why in found.plan.not_read.items() if why != HISTORY]:
        tell(f"Not read, but may be plans: {joined(likely, most=6)}. Name one to read it.", "yellow")
    for note in filter(None, (to_adopt.reminder, *map(str, to_adopt.changed))):
        tell(note, "yellow")
    tell(str(found.coverage), "yellow" if found.coverage.unread_documents else "dim")
    report_reading(found.warnings, found.plan.unread.values())


def _lines(item: dict[str, Any]) -> Iterator[Line]:
    state = f"decided, {item['id']}" if item["decided"] else item["severity"]
    yield Line(f"{item['kind']} · {joined(item['modules'])}", "dim", f"{state}  ", SEVERITY_STYLES.get(state, "green"))
    yield Line(item["text"], lead="  ")
    yield Line(joined(item["locations"]), "dim", "  ")


def _mend_json(mend: Mend) -> dict[str, Any]:
    return {"id": mend.id, "text": mend.what, "locations": mend.places, "modules": mend.modules, "by": mend.by}


def _mend_lines(mend: Mend) -> Iterator[Line]:
    state = f"turned down by {mend.turned_down_by}" if mend.turned_down_by else "mend"
    yield Line(f"{mend.id} · found by {mend.by}", "dim", f"{state}  ", "cyan")
    yield Line(mend.what, lead="  ")
    yield from (Line(place.quote, "dim", f"  {place}: ", "dim") for place in mend.evidence)


def _the_rest(plan: Plan) -> Iterator[Line]:
    for item in plan.set_aside:
        yield Line(item.text, "", "set aside  ", "dim")
        yield Line(f"{joined(map(str, item.locations))}: {item.why}", "dim", "  ")
    yield from (Line(path, "", "read  ", "dim") for path in plan.files)
    yield from (Line(f"{path}: {why}", "", "not read  ", "dim") for path, why in plan.not_read.items())
