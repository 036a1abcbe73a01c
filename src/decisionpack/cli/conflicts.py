"""`dpack conflicts`."""

from collections.abc import Iterator
from pathlib import Path

import click

from decisionpack.cli.options import (
    db_option,
    json_option,
    model_option,
    open_project,
    plan_argument,
    read_argument,
    report_reading,
    semantic_option,
)
from decisionpack.cli.screen import Line, print_json, result, tell
from decisionpack.formats.statements_file import parse_statements
from decisionpack.language.words import counted
from decisionpack.llm.adviser import Adviser
from decisionpack.model import Plan
from decisionpack.pack.conflict_search import Candidate, judge, search
from decisionpack.pack.tracker import Tracker
from decisionpack.plans import locate_plan, read_plan


@click.command("conflicts")
@plan_argument
@semantic_option
@model_option
@click.option("--possible", "shown", metavar="N", type=click.IntRange(0), default=5, help="Show N weaker matches.")
@json_option
@db_option
def conflicts_command(plan: tuple[Path, ...], semantic: bool, model: str | None, shown: int, as_json: bool) -> None:
    """Find statements that contradict each other or a standing decision. Exits 1 if there are any.

    PLAN is as for `dpack scan`, or a JSON file of {"statements": [{"id", "module", "text"}]}. Weaker matches are
    listed as possible, best first, and block nothing.
    """
    is_a_list = len(plan) == 1 and plan[0].suffix.lower() in (".json", ".yaml", ".yml")
    folder, documents = (Path(), ()) if is_a_list else locate_plan(plan)
    project = open_project(folder)
    semantic = semantic or project.settings.semantic
    if is_a_list:
        read = Plan(statements=tuple(parse_statements(read_argument(str(plan[0])))))
        found = search(read.statements, project.catalogue, semantic=semantic)
    else:
        read, ledger = read_plan(folder, documents), project.as_agent("dpack", "cli")
        found = search(read.statements, project.catalogue, ledger.entries(["answered"]), semantic=semantic)
        found = found.with_verdicts(Tracker(ledger, project.pack_key(folder)).state().verdicts)
    if model:
        found = found.with_verdicts(judge(found, Adviser(model, tell)))

    if as_json:
        print_json({name: [one.as_json() for one in getattr(found, name)] for name in ("conflicts", "possible")})
    else:
        result(line for one in found.conflicts for line in _lines(one, "conflict", "bold red"))
        result(line for one in found.possible[:shown] for line in _lines(one, "possible", "yellow"))
    tell(
        f"{counted(len(read.statements), 'statement')}: {counted(len(found.conflicts), 'conflict')}, "
        f"{len(found.possible)} possible."
    )
    report_reading(read.warnings, read.unread)
    if found.conflicts:
        raise SystemExit(1)


def _lines(candidate: Candidate, label: str, style: str) -> Iterator[Line]:
    yield Line(f"{candidate.conflict_type}: {candidate.why}", "", f"{label}  ", style)
    for side in (candidate.a, candidate.b):
        yield Line(f"{side.name}: {side.text}", lead="  ")
