"""`dpack list`, `show` and `log`."""

import click

from decisionpack.cli import views
from decisionpack.cli.options import db_option, json_option, open_project
from decisionpack.cli.screen import print_json, result, tell
from decisionpack.formats.listing import entry_json
from decisionpack.model import OPEN


@click.command("list")
@click.option("--all", "everything", is_flag=True, help="Include answered and withdrawn questions.")
@json_option
@db_option
def list_command(everything: bool, as_json: bool) -> None:
    """List the project's open questions, the most severe first."""
    project = open_project()
    entries = project.as_agent("dpack", "cli").entries(None if everything else OPEN)
    if as_json:
        print_json({"questions": [entry_json(entry) for entry in entries]})
    elif entries:
        result(views.list_lines(entries))
    elif project.database.exists():
        tell("No question is open.")
    else:
        tell(f"Nothing has been asked here yet: there is no ledger at {project.database.name}. Start with `dpack run`.")


@click.command("show")
@click.argument("question", metavar="ID")
@json_option
@db_option
def show_command(question: str, as_json: bool) -> None:
    """Show the question ID with its context, options and answer."""
    entry = open_project().as_agent("dpack", "cli").get(question)
    if as_json:
        print_json(entry_json(entry))
    else:
        result(views.question_lines(entry))


@click.command("log")
@click.argument("question", metavar="[ID]", required=False)
@click.option("-n", "--last", type=click.IntRange(1, 10**9), metavar="N", help="Only the last N events.")
@json_option
@db_option
def log_command(question: str | None, last: int | None, as_json: bool) -> None:
    """Show the history of the project or of the question ID, oldest first."""
    events = open_project().as_agent("dpack", "cli").events(question, last)
    if as_json:
        print_json({"events": [event.model_dump(mode="json") for event in events]})
    else:
        result(map(views.event_line, events))
