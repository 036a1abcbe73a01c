"""`dpack review`."""

import shlex
from pathlib import Path

import click

from decisionpack.cli.assignments import Reading, hand_out, print_receipts, reading_options, stop_at_failures
from decisionpack.cli.options import db_option, json_option, open_project, plan_argument
from decisionpack.cli.screen import print_json, tell
from decisionpack.language.words import counted
from decisionpack.service.assignments import KINDS, Assignment, Readings, of_kind, review_of
from decisionpack.service.plans import locate


@click.command("review")
@plan_argument
@reading_options("--model")
@click.option("--part", type=click.IntRange(1), metavar="N", help="Only this part of a large plan.")
@click.option("--again", is_flag=True, help="Also assign what a model has read before.")
# For contributors: it runs a new kind of assignment before any command offers it.
@click.option("--kind", type=click.Choice(list(KINDS)), hidden=True)
@json_option
@db_option
def review_command(
    plan: tuple[Path, ...], reading: Reading, part: int | None, again: bool, kind: str | None, as_json: bool
) -> None:
    """Have a model read the plan. Each verified point becomes a question, and each mend an edit for an agent.

    By itself, it prints the assignment for the coding agent that runs it, which then hands in its --reply. Only what
    has changed is assigned again. Exits 1 if a point is rejected or a document is left unread, and 2 if the model
    can't be used.
    """
    project, sources = locate(plan, open_project)
    ledger = project.as_agent(reading.reader, "review")
    if kind:
        assignment = of_kind(kind, project, ledger)
        assignment.only_part = part
        _try_out(assignment, reading, f"dpack review --kind {kind}", as_json=as_json)
        return
    review = review_of(project, ledger, sources, tell, only_part=part, again=again)
    is_whole = True
    if reading.is_given:
        readings = reading.carry_out(review)
        left = review.coverage()
        _print(readings, reading, {"unreviewed": left.unread_documents}, as_json=as_json)
        states = [item.state for receipt in readings.receipts for item in receipt.accepted]
        new = states.count("new")
        tell(f"{counted(new, 'new question')}. {left}" + (" A person answers with `dpack inbox`." if new else ""))
        if mends := states.count("mend"):
            tell(f"{counted(mends, 'new mend')} for an agent to carry out. `dpack brief` lists them.")
        stop_at_failures(readings)
        was_to_read_all = reading.model and not part
        is_whole = not readings.objections and not (was_to_read_all and left.unread_documents)
    else:
        hand_out(review, shlex.join(["dpack", "review", *map(str, plan)]), as_json=as_json)
    if not is_whole or review.run.nodes.source.unread:
        raise SystemExit(1)


def _print(readings: Readings, reading: Reading, more: dict[str, int], *, as_json: bool) -> None:
    if not as_json:
        print_receipts(readings)
    elif reading.model:
        print_json(readings.as_json() | more)
    else:
        print_json(readings.receipts[0].as_json() | more)


def _try_out(assignment: Assignment, reading: Reading, command: str, *, as_json: bool) -> None:
    if not reading.is_given:
        hand_out(assignment, command, as_json=as_json)
        return
    readings = reading.carry_out(assignment)
    _print(readings, reading, {}, as_json=as_json)
    stop_at_failures(readings)
    if readings.objections:
        raise SystemExit(1)
