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
from decisionpack.model import Plan
from decisionpack.service.conflicts import Candidate, among, in_plan, judged_by
from decisionpack.service.plans import locate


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
    if len(plan) == 1 and plan[0].suffix.lower() in (".json", ".yaml", ".yml"):
        read = Plan(statements=tuple(parse_statements(read_argument(str(plan[0])))))
        found = among(open_project(), read.statements, semantic=semantic)
    else:
        project, sources = locate(plan, open_project)
        read, found = in_plan(project, project.as_agent("dpack", "cli"), sources, semantic=semantic)
    if model:
        found = judged_by(model, found, tell)

    if as_json:
        print_json({name: [one.as_json() for one in getattr(found, name)] for name in ("conflicts", "possible")})
    else:
        result(line for one in found.conflicts for line in _lines(one, "conflict", "bold red"))
        result(line for one in found.possible[:shown] for line in _lines(one, "possible", "yellow"))
    tell(
        f"{counted(len(read.statements), 'statement')}: {counted(len(found.conflicts), 'conflict')}, "
        f"{len(found.possible)} possible."
    )
    report_reading(read.warnings, read.unread.values())
    if found.conflicts:
        raise SystemExit(1)


def _lines(candidate: Candidate, label: str, style: str) -> Iterator[Line]:
    yield Line(f"{candidate.conflict_type}: {candidate.why}", "", f"{label}  ", style)
    for side in (candidate.a, candidate.b):
        yield Line(f"{side.name}: {side.text}", lead="  ")
