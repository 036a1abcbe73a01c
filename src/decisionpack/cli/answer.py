"""`dpack answer`, `discuss`, `defer`, `supersede` and `revoke`: a person's commands."""

from collections.abc import Callable
from typing import Any

import click

from decisionpack.cli import views
from decisionpack.cli.consent import Consent
from decisionpack.cli.options import (
    WORDS,
    db_option,
    id_argument,
    json_option,
    open_project,
    reason_option,
    tell_notices,
)
from decisionpack.cli.screen import print_json, result
from decisionpack.formats.listing import entry_json, reply_json
from decisionpack.hosts.adapters import channel_label
from decisionpack.model import Answer
from decisionpack.service.decider import Decider, Outcome
from decisionpack.service.submissions import Submission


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
    submission = Submission(_answer(**given))
    _report(Consent(_decider(), submission).submit(), as_json)


@click.command("supersede")
@_takes_an_answer
@click.option("--keep-rules/--drop-rules", default=None, help="With --custom: whether the old rules go on applying.")
@click.option("--back", is_flag=True, help="Bring back the decision before it, or before its branch, with its rules.")
def supersede_command(as_json: bool, keep_rules: bool | None, back: bool, **given: Any) -> None:
    """Change the decision on ID, and show what that makes stale. The old decision stays in the history."""
    if back:
        if keep_rules is not None or any(value for name, value in given.items() if name != "question"):
            raise click.UsageError("--back takes no answer, reason or rules: the earlier decision has its own.")
        _report(_decider().go_back(given["question"]), as_json)
        return
    submission = Submission(_answer(**given), supersedes=True, keeps_rules=keep_rules)
    _report(Consent(_decider(), submission).submit(), as_json)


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
    return Decider(open_project(), channel_label("cli"))


def _report(outcome: Outcome, as_json: bool) -> None:
    entry, stale = outcome.entry, outcome.stale
    if as_json:
        print_json(entry_json(entry) | reply_json(entry) | ({"stale": stale.model_dump()} if stale else {}))
    else:
        result([views.saved_line(entry), *(views.stale_lines(stale) if stale else ())])
    tell_notices(outcome.warnings)
