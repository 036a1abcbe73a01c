"""`dpack adopt`."""

import shlex
from pathlib import Path

import click

from decisionpack.cli.assignments import Reading, hand_out, print_receipts, reading_options, stop_at_failures
from decisionpack.cli.keyboard import confirms, is_terminal
from decisionpack.cli.options import (
    WAITING,
    db_option,
    json_option,
    mention_records,
    open_project,
    plan_argument,
    report_reading,
)
from decisionpack.cli.proposals import Proposals, settle
from decisionpack.cli.screen import print_json, result, tell
from decisionpack.hosts.adapters import channel_label
from decisionpack.language.words import counted
from decisionpack.limits import MACHINE_SECONDS
from decisionpack.model import Entry
from decisionpack.project import Project
from decisionpack.service import adoption
from decisionpack.service.assignments import Adoption, first_installed
from decisionpack.service.decider import Decider
from decisionpack.service.plans import Sources, locate


@click.command("adopt")
@plan_argument
@click.option("--read", is_flag=True, help="Print the assignment for the coding agent that runs this.")
@reading_options()
@click.option("--part", type=click.IntRange(1), metavar="N", help="Only this part of much material.")
@click.option("--again", is_flag=True, help="Also assign what a model has read before.")
@click.option("-y", "--yes", is_flag=True, help="Adopt all that wait, without asking.")
@json_option
@db_option
def adopt_command(
    plan: tuple[Path, ...], read: bool, reading: Reading, part: int | None, again: bool, yes: bool, as_json: bool
) -> None:
    """Take over what the project has already decided, each with a check where one is possible.

    A model distils that from AGENTS.md, rule files, decision records, guides and the plan: name one with --with, or
    have your agent follow --read. Until one has, simple patterns offer what they can find. Only a person adopts.

    Without a terminal it only lists, and exits 3 if any wait; --json exits 0. A rejected entry in a reply exits 1.
    """
    if yes and (read or reading.reply):
        raise click.UsageError("--read and --reply are for agents, and --yes is for people. Use one of them.")
    project, found = locate(plan, open_project)
    sources = found if plan else None
    if read or reading.is_given:
        assignment = Adoption(project, project.as_agent(reading.reader, "adopt"), sources, again=again)
        assignment.only_part = part
        for problem in assignment.unreadable:
            tell(f"Not read: {problem}", "red")
        if not reading.is_given:
            hand_out(assignment, shlex.join(["dpack", "adopt", *map(str, plan)]), as_json=as_json, flag="--read")
        if not reading.is_given or not _have_it_read(assignment, reading, yes=yes, as_json=as_json):
            raise SystemExit(1 if assignment.unreadable else 0)
    _offer(project, sources, yes=yes, as_json=as_json)


def _have_it_read(assignment: Adoption, reading: Reading, *, yes: bool, as_json: bool) -> bool:
    """True if a person goes on to adopt."""
    readings = reading.carry_out(assignment)
    goes_on = bool(reading.model) and (yes or (is_terminal() and not as_json))
    if goes_on:
        if readings.objections:
            tell(
                f"Left out: {counted(len(readings.objections), 'problem')} that {reading.model} did not mend.", "yellow"
            )
    elif not as_json:
        print_receipts(readings)
    else:
        receipt = readings if reading.model else readings.receipts[0]
        print_json(receipt.as_json() | assignment.progress())
    stop_at_failures(readings)
    if not goes_on:
        tell("Nothing binds yet. A person confirms with `dpack adopt`.")
        if readings.objections:
            raise SystemExit(1)
    return goes_on


def offer_a_reading(project: Project, *, may_ask: bool) -> None:
    """The step after `dpack setup`."""
    assignment = Adoption(project, project.as_agent("dpack", "adopt"))
    if not (parts := assignment.parts()):
        return
    tell(f"Next, have a model distil what this project has decided, from {assignment.size_of(parts)}.", "bold")
    reader = first_installed()
    if not (reader and may_ask and confirms(f"Send that to {reader.description} now, with no tools? (y/n) ")):
        tell(_how_to_get_a_reading())
        return
    assignment = Adoption(project, project.as_agent(reader.name, "adopt"))
    _have_it_read(assignment, Reading(reader.name, None, reader.name, 1, MACHINE_SECONDS), yes=False, as_json=False)
    _offer(project, None, yes=False, as_json=False)


def _how_to_get_a_reading() -> str:
    reader = first_installed()
    name = reader.name if reader else "claude|codex|gemini|MODEL"
    return f"Run `dpack adopt --with {name}`, or tell your coding agent: run `dpack adopt --read` and follow it."


def _offer(project: Project, sources: Sources | None, *, yes: bool, as_json: bool) -> None:
    decider = Decider(project, channel_label("adopt"))
    found = adoption.survey(project, decider.ledger, sources)
    asks = is_terminal() and not (yes or as_json)
    if not found.has_had_a_reading and not as_json:
        tell(f"No model has read this project, and patterns find few checks. {_how_to_get_a_reading()}", "yellow")
    adopted: list[Entry] = []
    if not (asks or as_json):
        result(Proposals(project, found).lines())
    if yes:
        adopted = adoption.adopt(decider, found.offers(project.root, found.waiting))
        adoption.end(decider, found.outdated)
    elif asks:
        adopted = Proposals(project, found).confirm(decider)
    if as_json:
        print_json(found.as_json() | ({"adopted": [entry.id for entry in adopted]} if yes else {}))
    for changed in found.changed:
        if asks:
            settle(decider, changed)
        else:
            tell(str(changed), "yellow")
    _sum_up(adopted, found, is_left=not (yes or asks))
    report_reading((), found.unread)
    if (found.waiting or found.outdated) and not (yes or asks or as_json):
        raise SystemExit(WAITING)


def _sum_up(adopted: list[Entry], found: adoption.Survey, *, is_left: bool) -> None:
    made = [entry.decision for entry in adopted if entry.decision]
    if made:
        checked, accepted = (
            sum(bool(decision.rules) for decision in made),
            sum(len(decision.accepted) for decision in made),
        )
        tell(f"Adopted {counted(len(made), 'decision')}, {checked} with a check.", "bold green")
        if accepted:
            tell(f"{counted(accepted, 'violation')} of today accepted, so only new ones fail `dpack check`.")
        tell("`dpack brief` shows what binds. Commit decisions/, so that it binds your team too.")
        mention_records(open_project())
    elif not found.waiting and not found.outdated:
        tell("Nothing waits to be adopted.")
    elif is_left:
        waiting = counted(len(found.waiting) + len(found.outdated), "decision")
        tell(f"{waiting} to confirm. Do that in a terminal, or add --yes.")
