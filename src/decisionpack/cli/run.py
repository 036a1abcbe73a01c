"""`dpack run`."""

import shlex
from collections.abc import Callable
from functools import cache
from pathlib import Path

import click

from decisionpack.cli import views
from decisionpack.cli.keyboard import confirms, is_terminal
from decisionpack.cli.options import (
    WAITING,
    db_option,
    json_option,
    mention_records,
    model_option,
    module_names,
    open_project,
    plan_argument,
    read_argument,
    tell_notices,
)
from decisionpack.cli.screen import Line, print_json, result, tell
from decisionpack.cli.sitting import Sitting
from decisionpack.errors import InputError
from decisionpack.formats.answers_file import parse_answers
from decisionpack.formats.listing import entry_json
from decisionpack.hosts.adapters import channel_label
from decisionpack.language.words import counted
from decisionpack.limits import QUESTIONS_PER_SITTING
from decisionpack.model import Answer
from decisionpack.project import Project
from decisionpack.service.decider import Decider
from decisionpack.service.plans import PackRun, locate
from decisionpack.service.scans import coverage
from decisionpack.service.submissions import Submission


@click.command("run")
@plan_argument
@click.option("--no-input", is_flag=True, help="Ask nothing: list what is open, and exit 3.")
@click.option("--answers", metavar="FILE", type=click.Path(path_type=Path), help="A person's answers, as JSON.")
@click.option("--modules", metavar="A,B", callback=module_names, help="Ask only about these modules.")
@click.option("--out", metavar="DIR", type=click.Path(path_type=Path), help="Where the three output files go.")
@click.option("--wait", metavar="SECONDS", type=click.FloatRange(0), default=0, help="Wait for answers from elsewhere.")
@model_option
@click.option("--no-review", is_flag=True, help="Don't offer to have a model read the plan.")
# Still accepted. It ranked the shortlist for --model, which now reads the whole plan.
@click.option("--semantic", is_flag=True, hidden=True, expose_value=False)
@json_option
@db_option
def run_command(
    plan: tuple[Path, ...],
    no_input: bool,
    answers: Path | None,
    modules: tuple[str, ...],
    out: Path | None,
    wait: float,
    model: str | None,
    no_review: bool,
    as_json: bool,
) -> None:
    """Turn what a plan leaves open into questions, ask them, and write decisions.json.

    PLAN is a project's folder, or Markdown files and folders. Output goes to agent_output/reconciliation/ there.
    Each answer is saved at once, so running again resumes.
    Exits 3 while a question is open, and 1 if a
    file could not be read.
    """
    if model and answers:
        raise click.UsageError("A model may change the options that --answers refers to. Use one of the two.")
    project, sources = locate(plan, open_project)
    written = parse_answers(read_argument(str(answers))) if answers else []
    ledger = project.as_agent("dpack", "run")
    run = PackRun(project, ledger, sources, out=out, only_modules=modules, say=_log())
    run.prepare()
    asks = is_terminal() and not no_input
    if model or (asks and not no_review and not written):
        _have_it_reviewed(project, run, model)
    if written:
        _apply(Decider(project, channel_label("answers file"), running=run.tracker.key), written, str(answers))
        run.refresh()
    mention_records(project)
    if asks and run.open_entries:
        Sitting(project, Decider(project, channel_label("terminal"), running=run.tracker.key), run.open_entries).hold()
    completed = run.finish_within(wait)
    covered = coverage(project, ledger, sources)

    if as_json:
        print_json(
            {
                "status": "completed" if completed else "paused",
                "decisions": str(run.nodes.path("decisions")) if completed else None,
                "unreviewed": covered.unread_documents,
                "left_out": run.left_out,
                "questions": [entry_json(entry) for entry in run.entries],
            }
        )
    elif completed:
        outcome = f"{counted(len(run.entries), 'decision')}" if run.entries else "Nothing is open; no decision needed"
        result([Line(f"{outcome}. Wrote {run.nodes.path('decisions')}", "bold green")])
    elif not asks:
        _list_open(run)
    tell(str(covered), "yellow" if covered.unread_documents else "dim")
    if unread := run.nodes.source.unread:
        tell(f"decisions.json is not written while a file can't be read: {', '.join(unread)}", "red")
        raise SystemExit(1)
    if not completed:
        _say_how_to_go_on(project, run, sources.folder)
        raise SystemExit(WAITING)


def _log() -> Callable[[str], None]:
    """A review makes the run read the plan again, which would say most things twice."""
    return cache(lambda message: tell(message, "dim" if message.startswith("CP-") else "yellow"))


def _have_it_reviewed(project: Project, run: PackRun, model: str | None) -> None:
    """By the named model; or by a coding CLI that is installed, if the person says so."""
    from decisionpack.service.assignments import PlanReview, first_installed, read_with, reader_named

    reader = reader_named(model) if model else first_installed()
    if not reader:
        return
    review = PlanReview(project, project.as_agent(reader.name, "review"), run)
    if not review.coverage().unread_documents:
        return
    if not model:
        tell(f"No model has reviewed {review.size_of(review.parts())}, and rules find only what is marked.", "bold")
        if not confirms(f"Send that to {reader.description}, with no tools? (y/n) "):
            return
    for failure in read_with(reader, review, tell).failures:
        tell(f"Warning: {failure} The built-in result stands.", "yellow")


def _apply(decider: Decider, answers: list[Answer], file: str) -> None:
    outcome = decider.submit(*map(Submission, answers), unattended=True)
    if outcome.refusal:
        raise InputError(f"{file}: none of the answers was applied.\n{outcome.refusal}")
    tell(f"Applied {counted(len(outcome.entries), 'answer')} from {file}.")
    tell_notices(outcome.warnings)


def _list_open(run: PackRun) -> None:
    """One sitting in full, and a line for each question beyond it."""
    entries = run.open_entries
    result(line for entry in entries[:QUESTIONS_PER_SITTING] for line in (Line(), *views.question_lines(entry)))
    result([Line(), *views.list_lines(entries[QUESTIONS_PER_SITTING:])])


def _say_how_to_go_on(project: Project, run: PackRun, plan: Path) -> None:
    entries = run.open_entries
    critical = sum(entry.question.severity == "critical" for entry in entries)
    dpack = "dpack" if Path.cwd().resolve().is_relative_to(project.root) else f"dpack -C {shlex.quote(str(plan))}"
    tell(
        f"Paused: {counted(len(entries), 'question')} open, {critical} critical. decisions.json waits for them.", "bold"
    )
    tell(f"A person can answer with `{dpack} inbox` in a terminal, `{dpack} answer ID CHOICE`, or --answers FILE.")
