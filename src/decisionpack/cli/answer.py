"""`dpack answer` and `defer`: a person's commands."""

import click

from decisionpack.binding.precedents import contradictions
from decisionpack.cli import views
from decisionpack.cli.options import WORDS, db_option, json_option, open_project
from decisionpack.cli.screen import print_json, result, tell
from decisionpack.formats.listing import describe_hint, entry_json
from decisionpack.model import Answer
from decisionpack.pack.completion import complete_packs


@click.command("answer")
@click.argument("question", metavar="ID")
@click.argument("choice", required=False)
@click.option("--custom", type=WORDS, help="Your own answer, instead of a CHOICE.")
@click.option("--value", type=WORDS, help="The text for an option that asks for one.")
@click.option("--not-an-issue", is_flag=True, help="Dismiss the question for good. This binds nothing.")
@click.option("--reason", type=WORDS, default="", help="Why; later agents read it.")
@click.option("--wording", metavar="DIGEST", help="Refuse if the question no longer has this wording.")
@json_option
@db_option
def answer_command(
    question: str,
    choice: str | None,
    custom: str | None,
    value: str | None,
    not_an_issue: bool,
    reason: str,
    wording: str | None,
    as_json: bool,
) -> None:
    """Answer the question ID. CHOICE is an option's letter or number.

    This command is for people. The first answer stands; a different second one exits 1. The last answer of a paused
    run completes it.
    """
    if (choice is not None) + (custom is not None) + not_an_issue != 1 or (value is not None and choice is None):
        raise click.UsageError("Give exactly one of CHOICE, --custom and --not-an-issue; --value goes with CHOICE.")
    project = open_project()
    ledger = project.as_person("cli")
    entry = ledger.get(question)
    uid, against = entry.uid, contradictions(project, ledger, entry)
    text = value if custom is None else custom
    saved = ledger.answer(
        [Answer(question=uid, choice=choice, text=text, dismiss=not_an_issue, reason=reason, wording=wording)]
    )
    if as_json:
        print_json(entry_json(saved[0]))
    else:
        result([views.saved_line(saved[0])])
    chosen = saved[0].decision.option if saved[0].decision else None
    for hint in against:
        if chosen is not None and hint.contradicted_by_option == chosen + 1:
            tell(f"Warning: {describe_hint(hint)}. `dpack supersede {hint.id}` changes that one.", "yellow")
    for message in complete_packs(project, saved):
        tell(message)


@click.command("defer")
@click.argument("question", metavar="ID")
@click.option("--reason", type=WORDS, default="", help="Why, or until when.")
@json_option
@db_option
def defer_command(question: str, reason: str, as_json: bool) -> None:
    """Put the question ID off. Waiting agents are told so; it stays open, and can still be answered."""
    ledger = open_project().as_person("cli")
    entry = ledger.defer(ledger.get(question).uid, reason)
    print_json(entry_json(entry)) if as_json else result([views.saved_line(entry)])
