"""`dpack answer`, `discuss`, `defer`, `supersede` and `revoke`: a person's commands."""

import sys
from collections.abc import Callable
from typing import Any

import click

from decisionpack.cli import views
from decisionpack.cli.consent import require_consent, with_say_on_rules
from decisionpack.cli.keyboard import is_terminal
from decisionpack.cli.options import (
    WORDS,
    db_option,
    id_argument,
    json_option,
    open_project,
    reason_option,
    tell_notices,
)
from decisionpack.cli.screen import print_json, result, write
from decisionpack.formats.listing import entry_json, reply_json
from decisionpack.model import Answer
from decisionpack.service.deciding import Decider, Outcome
from decisionpack.service.precedents import against_choice, with_precedents


def _takes_an_answer(command: Callable[..., None]) -> Callable[..., None]:
    options = (
        id_argument,
        click.argument("choice", required=False),
        click.option("--custom", type=WORDS, help="Your own answer, instead of a CHOICE."),
        click.option("--value", type=WORDS, help="The text for an option that asks for one."),
        click.option(
            "--not-an-issue", "dismiss", is_flag=True, help="Dismiss the question for good. This binds nothing."
        ),
        reason_option,
        click.option("--wording", metavar="DIGEST", help="Refuse if the question no longer has this wording."),
        json_option,
        db_option,
    )
    for option in reversed(options):
        command = option(command)
    return command


def _answer(custom: str | None, value: str | None, **given: Any) -> Answer:
    has_choice = given["choice"] is not None
    if has_choice + (custom is not None) + given["dismiss"] != 1 or (value is not None and not has_choice):
        raise click.UsageError("Give exactly one of CHOICE, --custom and --not-an-issue; --value goes with CHOICE.")
    return Answer(text=value if custom is None else custom, **given)


@click.command("answer")
@_takes_an_answer
def answer_command(as_json: bool, **given: Any) -> None:
    """Answer the question ID. CHOICE is an option's letter or number, or A,C where several may be chosen.

    This command is for people. The first answer stands; a different second one exits 1. The last answer of a paused
    run completes it.
    """
    project, answer = open_project(), _answer(**given)
    decider = Decider(project, "cli")
    if is_terminal() and answer.choice:
        entry = with_precedents(project, decider.ledger, decider.entry(answer.question))
        require_consent(against_choice(entry, answer.choice))
    _report(decider.answer([answer]), as_json)


@click.command("supersede")
@_takes_an_answer
@click.option("--keep-rules/--drop-rules", default=None, help="With --custom: whether the old rules go on applying.")
def supersede_command(as_json: bool, keep_rules: bool | None, **given: Any) -> None:
    """Change the decision on ID, and show what that makes stale. The old decision stays in the history."""
    decider, answer = _decider(), _answer(**given).but(keep_rules=bool(keep_rules))
    if keep_rules is None and is_terminal():
        answer = with_say_on_rules(decider.entry(answer.question), answer)
    _report(decider.supersede(answer), as_json)


@click.command("revoke")
@id_argument
@reason_option
@json_option
@db_option
def revoke_command(question: str, reason: str, as_json: bool) -> None:
    """End the decision on ID with no other in its place, and show what that makes stale. It can be asked again."""
    _report(_decider().revoke(question, reason), as_json)


@click.command("discuss")
@id_argument
@click.argument("text", type=WORDS)
@json_option
@db_option
def discuss_command(question: str, text: str, as_json: bool) -> None:
    """Send TEXT, a remark or a question, to the agent that waits for ID. It decides nothing."""
    entry = _decider().discuss(question, text)
    print_json(reply_json(entry)) if as_json else result([views.sent_line(entry)])


@click.command("defer")
@id_argument
@reason_option
@json_option
@db_option
def defer_command(question: str, reason: str, as_json: bool) -> None:
    """Put the question ID off. Waiting agents are told so; it stays open, and can still be answered."""
    entry = _decider().defer(question, reason)
    print_json(entry_json(entry)) if as_json else result([views.saved_line(entry)])


def _decider() -> Decider:
    return Decider(open_project(), "cli")


def _report(outcome: Outcome, as_json: bool) -> None:
    entry, stale = outcome.entry, outcome.stale
    if as_json:
        print_json(entry_json(entry) | reply_json(entry) | ({"stale": stale.model_dump()} if stale else {}))
    else:
        result([views.saved_line(entry), *(views.stale_lines(stale) if stale else ())])
    write(views.contradiction_lines(entry), sys.stderr)
    tell_notices(outcome.notices)
