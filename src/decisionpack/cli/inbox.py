"""`dpack inbox`."""

import sys
from contextlib import suppress

import click

from decisionpack.cli import views
from decisionpack.cli.choices import go_through
from decisionpack.cli.consent import Consent
from decisionpack.cli.keyboard import MovedOnError, chooses, discard_typed_keys, is_terminal, read_line
from decisionpack.cli.options import WAITING, db_option, mention_records, open_project, tell_notices
from decisionpack.cli.screen import Line, result, tell, write
from decisionpack.cli.sitting import Sitting
from decisionpack.errors import RefusedError
from decisionpack.hosts.adapters import channel_label
from decisionpack.language.words import counted
from decisionpack.model import Entry, Status
from decisionpack.project import LedgerView, Project
from decisionpack.service.agent_questions import changes
from decisionpack.service.choices import keep_up
from decisionpack.service.decider import Decider
from decisionpack.service.dialogs import as_answer
from decisionpack.service.inbox import Stray, abandoned, read_plans
from decisionpack.service.submissions import Submission


@click.command("inbox")
@click.option("--watch", is_flag=True, help="Stay open for new questions.")
@click.option("--notes", is_flag=True, help="Also go through notes that you have seen before.")
@db_option
def inbox_command(watch: bool, notes: bool) -> None:
    """Answer everything that is open, from all agents and pack runs, the most urgent first. Then see what agents
    chose by themselves.

    With no terminal, it lists what is open. Exits 3 if anything is still open at the end, and otherwise 1 if
    the plan could not be read.
    """
    project = open_project()
    decider = Decider(project, channel_label("terminal"))
    ledger = decider.ledger
    tell_notices(decider.catch_up())
    mention_records(project)
    keep_up(ledger)
    tell_notices(about_the_plan := read_plans(project))
    if is_terminal():
        with suppress(EOFError, KeyboardInterrupt):
            _work_through(project, decider, watch=watch, note_statuses=["noted", "filed"] if notes else ["noted"])
    else:
        _list(ledger, watch=watch)
    if choices := _choices(ledger, set()):
        tell(f"Agents have made {counted(len(choices), 'choice')} that you can keep, change or let go.")
    if (left := len(ledger.summaries()) - len(choices)) > 0:
        tell(f"{counted(left, 'question')} still open.")
        raise SystemExit(WAITING)
    may_hold_more = any(notice.is_a_problem for notice in about_the_plan)
    tell("The plan may still hold questions." if may_hold_more else "No question is open.")
    if any(notice.is_about_an_unread_file for notice in about_the_plan):
        raise SystemExit(1)


def _turn(entry: Entry) -> str:
    """A question comes up again when an agent responds, and when what it waited for is answered."""
    return f"{entry.uid} {sum(not message.from_person for message in entry.question.thread)} {entry.waits_for}"


def _unseen(ledger: LedgerView, seen: set[str]) -> list[Entry]:
    fresh = [entry for entry in ledger.entries() if _turn(entry) not in seen and not entry.question.is_a_choice]
    return sorted(fresh, key=lambda entry: entry.status == "deferred")


def _choices(ledger: LedgerView, seen: set[str]) -> list[Entry]:
    return [entry for entry in ledger.choices() if entry.is_open and _turn(entry) not in seen]


def _list(ledger: LedgerView, *, watch: bool) -> None:
    seen: set[str] = set()
    for _ in changes(ledger, None if watch else 0):
        fresh = [*_unseen(ledger, seen), *_choices(ledger, seen)]
        seen.update(map(_turn, fresh))
        result(views.list_lines(fresh))


def _work_through(project: Project, decider: Decider, *, watch: bool, note_statuses: list[Status]) -> None:
    ledger = decider.ledger
    seen: set[str] = set()
    while True:
        while fresh := _unseen(ledger, seen):
            sitting = Sitting(project, decider, fresh)
            if not sitting.hold():
                return
            seen.update(map(_turn, [*fresh, *sitting.queue]))
        if choices := _choices(ledger, seen):
            seen.update(map(_turn, choices))
            go_through(decider, choices)
        with suppress(MovedOnError):
            for note in ledger.entries(note_statuses):
                _offer(decider, note, seen)
            note_statuses = ["noted"]
            for stray in abandoned(project.root, ledger.entries(["answered", "revoked"])):
                if stray.entry.uid not in seen:
                    seen.add(stray.entry.uid)
                    _offer_to_undo(decider, stray)
            if not watch:
                return
            tell("\nWatching for new questions. Ctrl-C ends it.", "dim")
            for _ in changes(ledger, None):
                if _unseen(ledger, seen) or ledger.entries(["noted"]):
                    sys.stderr.write("\a")
                    break
                if _choices(ledger, seen):
                    break


def _offer_to_undo(decider: Decider, stray: Stray) -> None:
    entry = stray.entry
    write(
        [
            Line(),
            Line(entry.answer or f"Revoked: {entry.title}", "bold", f"{entry.id}  "),
            Line(stray.where, "yellow", "  "),
        ],
        sys.stderr,
    )
    undoing = "b go back to what stood before" if stray.is_a_change else "r revoke it"
    match chooses(f"{undoing} · k keep it · s skip for now: ", f"{undoing[0]}ks"):
        case "b":
            saved = decider.go_back(entry.uid).entry
        case "r":
            saved = decider.revoke(entry.uid, stray.where).entry
        case "k":
            saved = decider.keep(entry.uid)
        case _:
            return
    write([views.saved_line(saved)], sys.stderr)


def _offer(decider: Decider, note: Entry, seen: set[str]) -> None:
    """A new question takes priority over a note."""
    keys = Line("p make it a binding decision · Enter keep it as a note · q quit", "dim", "  ")
    write([Line(), *views.note_lines(note), keys], sys.stderr)
    discard_typed_keys()
    key = read_line("Promote? ", lambda: bool(_unseen(decider.ledger, seen))).casefold()
    if key == "q":
        raise EOFError
    if key != "p":
        decider.defer(note.uid)
        return
    try:
        saved = Consent(decider, Submission(as_answer(note, note))).submit()
    except RefusedError as refusal:
        tell(str(refusal), "yellow")
        decider.defer(note.uid)
        return
    write([views.saved_line(saved.entry)], sys.stderr)
