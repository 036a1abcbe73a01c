"""`dpack answer`, `defer`, `supersede`, `revoke` and `rule`: a person's commands."""

import sys
from collections.abc import Callable
from typing import Any

import click

from decisionpack.cli import views
from decisionpack.cli.options import WORDS, db_option, json_option, open_project, tell_notices
from decisionpack.cli.screen import Line, print_json, result, write
from decisionpack.formats.listing import describe_rule, entry_json, reply_json
from decisionpack.formats.rules import WrittenRule
from decisionpack.formats.shapes import validated
from decisionpack.model import Answer
from decisionpack.service.deciding import Decider, Outcome

_ID = click.argument("question", metavar="ID")
_REASON = click.option("--reason", type=WORDS, default="", help="Why; agents read it.")


def _takes_an_answer(command: Callable[..., None]) -> Callable[..., None]:
    options = (
        _ID,
        click.argument("choice", required=False),
        click.option("--custom", type=WORDS, help="Your own answer, instead of a CHOICE."),
        click.option("--value", type=WORDS, help="The text for an option that asks for one."),
        click.option(
            "--not-an-issue", "dismiss", is_flag=True, help="Dismiss the question for good. This binds nothing."
        ),
        _REASON,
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
    """Answer the question ID. CHOICE is an option's letter or number.

    This command is for people. The first answer stands; a different second one exits 1. The last answer of a paused
    run completes it.
    """
    _report(_decider().answer([_answer(**given)]), as_json)


@click.command("supersede")
@_takes_an_answer
def supersede_command(as_json: bool, **given: Any) -> None:
    """Change the decision on ID, and show what that makes stale. The old decision stays in the history."""
    _report(_decider().supersede(_answer(**given)), as_json)


@click.command("revoke")
@_ID
@_REASON
@json_option
@db_option
def revoke_command(question: str, reason: str, as_json: bool) -> None:
    """End the decision on ID with no other in its place, and show what that makes stale. It can be asked again."""
    _report(_decider().revoke(question, reason), as_json)


@click.command("defer")
@_ID
@_REASON
@json_option
@db_option
def defer_command(question: str, reason: str, as_json: bool) -> None:
    """Put the question ID off. Waiting agents are told so; it stays open, and can still be answered."""
    entry = _decider().defer(question, reason)
    print_json(entry_json(entry)) if as_json else result([views.saved_line(entry)])


@click.command("rule")
@_ID
@click.option("--forbid", type=WORDS, metavar="REGEX", help="No file may match this.")
@click.option("--require", type=WORDS, metavar="REGEX", help="Some file must match this.")
@click.option("--in", "globs", multiple=True, type=WORDS, metavar="GLOB", help="The files; repeatable.")
@click.option("--clear", is_flag=True, help="Remove the decision's earlier rules.")
@db_option
def rule_command(question: str, forbid: str | None, require: str | None, globs: tuple[str, ...], clear: bool) -> None:
    """Attach a rule to the decision on ID, for `dpack check` to enforce."""
    written = {"forbid": forbid, "require": require, "in": globs}
    rules = [] if clear and not any(written.values()) else [validated(WrittenRule, written, "dpack rule").rule()]
    entry = _decider().add_rules(question, rules, clear=clear)
    standing = entry.decision.rules if entry.decision else ()
    result([Line(f"{entry.id} {describe_rule(rule)}") for rule in standing] or [Line(f"{entry.id} has no rule.")])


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
