"""`dpack list`, `show`, `search` and `log`."""

import click

from decisionpack.cli import views
from decisionpack.cli.options import WORDS, db_option, json_option, mention_records, open_project
from decisionpack.cli.screen import print_json, result, tell
from decisionpack.formats.listing import entry_json, found_json
from decisionpack.formats.sdp import sdp_document
from decisionpack.model import OPEN, Entry
from decisionpack.project import LedgerView, Project
from decisionpack.service.choices import keep_up
from decisionpack.service.precedents import with_precedents
from decisionpack.service.previews import of_options


@click.command("list")
@click.option("--all", "everything", is_flag=True, help="Include answered and withdrawn questions.")
@json_option
@db_option
def list_command(everything: bool, as_json: bool) -> None:
    """List the project's open questions, the most severe first."""
    project = open_project()
    ledger = project.as_agent("dpack", "cli")
    keep_up(ledger)
    entries = ledger.entries(None if everything else OPEN)
    mention_records(project)
    if as_json:
        print_json({"questions": [entry_json(entry) for entry in entries]})
    elif entries:
        result(views.list_lines(entries))
    elif project.has_a_ledger or ledger.overlay().records:
        tell("No question is open.")
    else:
        tell(f"Nothing has been asked here yet: there is no ledger at {project.database.name}. ")


@click.command("show")
@click.argument("question", metavar="ID")
@click.option("--format", "form", type=click.Choice(["text", "json", "sdp"]), default="text", help="sdp is JSON too.")
@json_option
@db_option
def show_command(question: str, form: str, as_json: bool) -> None:
    """Show the question ID with its context, options and answer, and a decision's health."""
    project = open_project()
    ledger = project.as_agent("dpack", "cli")
    entry = ledger.get(question)
    if form == "sdp":
        document, left_out = sdp_document(entry)
        print_json(document)
        if left_out:
            tell(f"An SDP has no place for: {', '.join(left_out)}.")
    elif entry.binds:
        _show_a_decision(project, ledger, entry, as_json=as_json or form == "json")
    elif as_json or form == "json":
        print_json(entry_json(entry))
    elif entry.status in ("noted", "filed"):
        result(views.note_lines(entry))
    else:
        previews = of_options(project, entry.question.options) if entry.is_open else ()
        result(views.question_lines(with_precedents(project, ledger, entry), previews=previews))


def _show_a_decision(project: Project, ledger: LedgerView, entry: Entry, *, as_json: bool) -> None:
    # The checks are slow to load, and the other commands here need none.
    from decisionpack.cli.health import health_lines
    from decisionpack.service.health import health_of

    health = health_of(project, ledger, [entry])[entry.uid]
    if as_json:
        print_json(entry_json(entry) | {"health": health.model_dump(mode="json")})
    else:
        result([*views.question_lines(with_precedents(project, ledger, entry)), *health_lines(health)])


@click.command("search")
@click.argument("words", nargs=-1, type=WORDS)
@click.option("-n", "--limit", type=click.IntRange(1, 10**6), default=20, metavar="N", help="At most N results.")
@json_option
@db_option
def search_command(words: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Search decisions and notes for WORDS, the best match first. With no words, list the newest decisions."""
    found = open_project().as_agent("dpack", "cli").search(" ".join(words), limit)
    if as_json:
        print_json({"decisions": [found_json(entry) for entry in found]})
    elif found:
        result(views.list_lines(found))
    else:
        tell("No decision or note matches.")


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
