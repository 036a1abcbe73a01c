"""`dpack review`."""

import shlex
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from decisionpack.cli.assignments import how_to_have_it_read, print_assignment
from decisionpack.cli.options import WORDS, db_option, json_option, open_project, plan_argument, read_argument
from decisionpack.cli.screen import Line, print_json, result, tell
from decisionpack.formats.json_text import parse_json
from decisionpack.language.words import counted
from decisionpack.limits import MACHINE_SECONDS, MAX_REPLY_BYTES
from decisionpack.service.plans import locate
from decisionpack.service.reviewing import IN_PARTS, Assignment, Receipt, Reviewing
from decisionpack.service.scanning import coverage


@click.command("review")
@plan_argument
@click.option(
    "--with", "--model", "model", metavar="NAME", help="Have claude, codex, gemini or this API model read it."
)
@click.option("--reply", metavar="FILE|-", help="Take a reviewer's reply to the assignment.")
@click.option("--by", type=WORDS, default="agent", metavar="NAME", help="Who wrote the reply.")
@click.option("--part", type=click.IntRange(1), metavar="N", help="Only this part of a large plan.")
@click.option("--again", is_flag=True, help="Also assign what a model has read before.")
@click.option("--jobs", type=click.IntRange(1, 8), default=1, metavar="N", help="With --with, read N parts at once.")
@click.option(
    "--timeout", type=click.FloatRange(0.1), default=MACHINE_SECONDS, metavar="S", help="With --with, for each part."
)
@json_option
@db_option
def review_command(
    plan: tuple[Path, ...],
    model: str | None,
    reply: str | None,
    by: str,
    part: int | None,
    again: bool,
    jobs: int,
    timeout: float,
    as_json: bool,
) -> None:
    """Have a model read the plan. Each point whose quotes are verified becomes a question.

    By itself, it prints the assignment for the coding agent that runs it, which then hands in its --reply. Only what
    has changed is assigned again. Exits 1 if a point is rejected or a document is left unread, and 2 if the model
    can't be used.
    """
    if model and reply:
        raise click.UsageError("--with writes the reply itself. Use one of the two.")
    written = read_argument(reply, MAX_REPLY_BYTES) if reply else None
    project, sources = locate(plan, open_project)
    reviewing = Reviewing.of(project, project.as_agent((model or by)[:200], "review"), sources, tell)
    if written:
        receipt = reviewing.take(parse_json(written), written.name)
        print_json(receipt.as_json()) if as_json else result(_lines(reviewing, [receipt], receipt.objections))
        _sum_up([receipt], str(receipt.coverage))
        is_whole = not receipt.objections
    elif model:
        from decisionpack.service.reading_with import read_with, reader_named

        readings = read_with(
            reader_named(model), reviewing, reviewing.assignment(part, again=again), tell, jobs=jobs, seconds=timeout
        )
        rejected: list[dict[str, Any]] = [
            item | {"part": number} for number, items in readings.rejected.items() for item in items
        ]
        left = coverage(project, project.as_agent("dpack", "cli"), sources)
        if as_json:
            accepted = [item for receipt in readings.receipts for item in receipt.points.accepted]
            print_json({"accepted": accepted, "rejected": rejected, "unreviewed": left.unread_documents})
        else:
            result(_lines(reviewing, readings.receipts, [item["why"] for item in rejected]))
        _sum_up(readings.receipts, str(left))
        if readings.failures:
            tell("\n".join([*(f"Error: {failure}" for failure in readings.failures), _HOW_TO_RESUME]), "red")
            raise SystemExit(1 if readings.receipts else 2)
        is_whole = not rejected and (part is not None or not left.unread_documents)
    else:
        _hand_out(reviewing.assignment(part, again=again), plan, as_json=as_json)
        is_whole = True
    if not is_whole or reviewing.run.nodes.source.unread:
        raise SystemExit(1)


_HOW_TO_RESUME = "Every finished part is saved. Run it again to read the rest."


def _hand_out(assignment: Assignment, plan: Sequence[Path], *, as_json: bool) -> None:
    command = shlex.join(["dpack", "review", *map(str, plan)])
    handing_in = (
        f"Paths are relative to `folder`; read the files with your own tools. Pipe the reply to `{command} --reply - "
        "--by YOUR-NAME --json`. If a point is rejected, correct it and send only that again."
    )
    if len(assignment.parts) > 1:
        handing_in += IN_PARTS.format(f"`{command} --part N --json`")
    handed = assignment.as_json(handing_in)
    if as_json or (assignment.parts and not sys.stdout.isatty()):
        print_assignment(handed, as_json=as_json)
    elif assignment.parts:
        from decisionpack.service.reading_with import size_in_words

        tell(f"To be reviewed: {size_in_words(assignment)}. Nothing has left this machine.", "bold")
        tell(how_to_have_it_read(command, command))
    else:
        tell(handed["instructions"])


def _lines(reviewing: Reviewing, receipts: Sequence[Receipt], objections: Sequence[str]) -> Iterator[Line]:
    headlines = {entry.id: entry.question.headline for entry in reviewing.run.entries}
    for receipt in receipts:
        for state, item in (
            *((_state(item), item) for item in receipt.points.accepted),
            *(("settled?", item) for item in receipt.settled.accepted),
            *(("clash", item) for item in receipt.clashes.accepted),
        ):
            yield Line(
                headlines.get(item["id"], "Two standing decisions seem to clash."),
                "",
                f"{item['id']}  {state:<9}",
                "green",
            )
    yield from (Line(why, "", "Rejected: ", "red") for why in objections)


def _state(acceptance: dict[str, Any]) -> str:
    return (
        "new"
        if acceptance["new"]
        else "known"
        if "note" in acceptance or acceptance["status"] == "answered"
        else "improved"
    )


def _sum_up(receipts: Sequence[Receipt], covered: str) -> None:
    for warning in (warning for receipt in receipts for warning in receipt.warnings):
        tell(f"Warning: {warning}", "yellow")
    new = sum(item["new"] for receipt in receipts for item in receipt.points.accepted)
    tell(f"{counted(new, 'new question')}. {covered}" + (" A person answers with `dpack inbox`." if new else ""))
