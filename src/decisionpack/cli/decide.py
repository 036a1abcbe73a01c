"""`dpack decide` and `adopt`: decisions that nobody asked about."""

import sys
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import click

from decisionpack.cli import views
from decisionpack.cli.consent import Consent
from decisionpack.cli.keyboard import chooses, is_terminal
from decisionpack.cli.options import (
    WAITING,
    WORDS,
    db_option,
    json_option,
    module_names,
    open_project,
    plan_argument,
    reason_option,
    report_reading,
    rule_option,
    tell_notices,
)
from decisionpack.cli.rules import offer_to_accept
from decisionpack.cli.screen import Line, print_json, result, tell, write
from decisionpack.formats.listing import reply_json
from decisionpack.formats.prompt import parse_statement
from decisionpack.language.words import counted
from decisionpack.model import Answer, Entry, Stated
from decisionpack.service.adoption import Changed, survey
from decisionpack.service.decider import Decider
from decisionpack.service.plans import locate
from decisionpack.service.submissions import Submission


@click.command("decide")
@click.argument("text", type=WORDS)
@reason_option
@click.option("--modules", metavar="A,B", type=WORDS, callback=module_names, help="The modules that it is about.")
@click.option("--paths", multiple=True, type=WORDS, metavar="GLOB", help="The only files that it is about; repeatable.")
@rule_option
@json_option
@db_option
def decide_command(as_json: bool, **written: Any) -> None:
    """Record TEXT as a decision, such as "Use pnpm, never npm". This command is for people.

    A plain choice between technologies that dpack knows gets its rules by itself.
    """
    project, stated = open_project(), parse_statement(written)
    decider = Decider(project, "cli")
    outcome = Consent(decider, stated).submit()
    entry = outcome.entry
    if as_json:
        print_json(reply_json(entry))
    else:
        result([views.saved_line(entry), *views.rule_lines(entry.decision.rules if entry.decision else ())])
    tell_notices(outcome.warnings)
    offer_to_accept(project, decider, entry)


@click.command("adopt")
@plan_argument
@click.option("-y", "--yes", is_flag=True, help="Adopt all that wait, without asking.")
@json_option
@db_option
def adopt_command(plan: tuple[Path, ...], yes: bool, as_json: bool) -> None:
    """List what the project has already decided, for you to confirm together or singly. This command is for people.

    It reads accepted records, a constitution, Clarifications, GSD's decisions, decision tables, and the firm rules of
    AGENTS.md and CLAUDE.md. It also flags adopted decisions whose source has changed. Without a terminal it only
    lists, and exits 3 if any wait; --json exits 0.
    """
    project, sources = locate(plan, open_project)
    decider = Decider(project, "adopt")
    found = survey(project, decider.ledger, sources if plan else None)
    asks = is_terminal() and not (yes or as_json)
    adopted = _adopt(decider, found.waiting) if yes else []
    if as_json:
        print_json(found.as_json() | ({"adopted": [entry.id for entry in adopted]} if yes else {}))
    elif asks:
        adopted = _confirmed(decider, found.waiting)
    else:
        result(_lines(found.waiting))
    for changed in found.changed:
        _settle(decider, changed) if asks else tell(str(changed), "yellow")
    if adopted:
        tell(f"Adopted {counted(len(adopted), 'decision')}. `dpack brief` shows what binds.")
    elif found.waiting and not asks:
        tell(f"{counted(len(found.waiting), 'decision')} to adopt. Confirm in a terminal, or add --yes.")
    elif not found.waiting:
        tell("Nothing waits to be adopted.")
    report_reading((), found.unread)
    if found.waiting and not (yes or asks or as_json):
        raise SystemExit(WAITING)


def _adopt(decider: Decider, stated: Sequence[Stated]) -> list[Entry]:
    return decider.submit(*stated).unless_refused().entries


def _by_file(waiting: Sequence[Stated]) -> list[list[Stated]]:
    return [list(some) for _, some in groupby(waiting, lambda stated: stated.place and stated.place.path)]


def _lines(waiting: Sequence[Stated]) -> Iterator[Line]:
    for stated in waiting:
        yield Line(" · ".join(filter(None, (str(stated.place), stated.topic))), "dim")
        yield Line(stated.text, lead="  ")
        yield from views.rule_lines(stated.rules)


def _confirmed(decider: Decider, waiting: Sequence[Stated]) -> list[Entry]:
    if not waiting:
        return []
    write(_lines(waiting), sys.stderr)
    files = _by_file(waiting)
    tell(
        f"\n{counted(len(waiting), 'decision')} in {counted(len(files), 'file')}. Adopted ones bind every agent.",
        "bold",
    )
    key = chooses("a adopt all · f file by file · o one by one · q quit: ", "afoq")
    if key in "aq":
        return _adopt(decider, waiting if key == "a" else [])
    adopted = []
    for group in files if key == "f" else [[stated] for stated in waiting]:
        write([Line(), *_lines(group)], sys.stderr)
        key = chooses("y adopt · n never · s skip for now · q quit: ", "ynsq")
        if key == "q":
            break
        if key != "s":
            adopted += _adopt(decider, [stated.but(declined=key == "n") for stated in group])
    return [entry for entry in adopted if entry.binds]


def _settle(decider: Decider, changed: Changed) -> None:
    entry, now = changed.entry, changed.now
    was = Line(entry.answer or "", lead="  Adopted: ")
    write([Line(), Line(f"{entry.id}: its source has changed.", "yellow"), was], sys.stderr)
    write([Line(now.text if now else "(it is no longer there)", lead="  Now:     ")], sys.stderr)
    key = chooses(f"{'y take the new words · ' if now else ''}r revoke it · s skip for now: ", "yrs" if now else "rs")
    if key == "r":
        write([views.saved_line(decider.revoke(entry.id, "Its source no longer decides it.").entry)], sys.stderr)
    elif key == "y" and now:
        answer = Answer(question=entry.id, text=now.text, reason=now.reason)
        write([views.saved_line(Consent(decider, Submission(answer, supersedes=True)).submit().entry)], sys.stderr)
