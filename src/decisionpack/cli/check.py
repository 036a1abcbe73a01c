"""`dpack check` and `apply`."""

import shlex
import sys
from pathlib import Path

import click

from decisionpack.cli.assignments import Reading, hand_out, reading_options, stop_at_failures
from decisionpack.cli.keyboard import confirms, is_terminal
from decisionpack.cli.options import (
    WAITING,
    db_option,
    json_option,
    mention_records,
    open_project,
    since_option,
    staged_option,
)
from decisionpack.cli.screen import Line, print_json, result, tell
from decisionpack.formats.json_text import json_bytes
from decisionpack.formats.text import write_atomically
from decisionpack.language.words import counted
from decisionpack.model import SEVERITIES
from decisionpack.project import LedgerView
from decisionpack.service.check import Check, Report, sarif
from decisionpack.service.pre_commit import staged_or_since

_FORMS = ("text", "json", "sarif", "markdown")


@click.command("check")
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
@staged_option
@since_option
@click.option("--judge", is_flag=True, help="Print the assignment for a model: the change, and the decisions to judge.")
@click.option("--whole", is_flag=True, help="A model judges PATHS as they are, against the decisions without a rule.")
@reading_options()
@click.option("--fail-on", type=click.Choice([*SEVERITIES, "never"]), help="The least severe open question that fails.")
@click.option(
    "--format",
    "form",
    type=click.Choice(_FORMS),
    default="text",
    help="How to print. markdown is the report for a pull request.",
)
@click.option("--sarif", "sarif_file", metavar="FILE", type=click.Path(path_type=Path), help="Also write SARIF there.")
@click.option("--pre-commit", is_flag=True, hidden=True, help="The paths are what the pre-commit program passes.")
@json_option
@db_option
def check_command(
    paths: tuple[Path, ...],
    staged: bool,
    since: str | None,
    judge: bool,
    whole: bool,
    reading: Reading,
    fail_on: str | None,
    form: str,
    sarif_file: Path | None,
    pre_commit: bool,
    as_json: bool,
) -> None:
    """Hold the work against the standing decisions, from the ledger and from decisions/.

    By itself it works offline: it runs the rules, and recalls the breaks that a model has found. Exits 1 for
    a broken decision, a changed record, or an open critical question; and 2 for a record or a reply that can't be used.
    """
    project = open_project()
    ledger = project.as_agent(reading.reader, "cli")
    if pre_commit:
        staged, since = staged_or_since(project.root, paths)
        # It passes only files, so a folder comes from the hook's `args`.
        paths = tuple(filter(Path.is_dir, paths))
    check = Check(project, ledger, [str(path.absolute()) for path in paths], staged=staged, since=since, whole=whole)
    if reading.is_given:
        readings = reading.carry_out(check.judge())
        for choice in (item for receipt in readings.receipts for item in receipt.accepted):
            tell(f"{choice.id}, a {'' if choice.details['new'] else 'known '}choice: {choice.text}")
        stop_at_failures(readings)
    elif judge:
        scope = [*map(str, paths), *(["--staged"] if staged else []), *(["--since", since] if since else [])]
        command = shlex.join(["dpack", "check", *(["--whole"] if whole else []), *scope])
        hand_out(
            check.judge(), command, as_json=as_json or form == "json", flag="--judge", then="Then mend what is broken."
        )
        return
    report = check.run(fail_on)
    if sarif_file:
        write_atomically(sarif_file, json_bytes(sarif(report, check.work.text_if_any)))
    _print(ledger, check, report, "json" if as_json and form == "text" else form)


def _print(ledger: LedgerView, check: Check, report: Report, form: str) -> None:
    if form == "sarif":
        print_json(sarif(report, check.work.text_if_any))
    elif form == "json":
        print_json({"ok": report.ok, **report.model_dump(mode="json")})
    elif form == "markdown":
        from decisionpack.service.change_report import change_report

        sys.stdout.write(change_report(ledger, check, report).as_markdown())
    else:
        result([*(Line(str(violation), "red") for violation in report.violations), Line(report.summary, "bold")])
    for note in report.notes:
        tell(note, "dim")
    if form == "text" and (report.unchecked or report.in_plan):
        tell("`dpack check --judge` has a model hold your change against the rest.", "dim")
    if judged := next((violation for violation in report.violations if violation.kind == "judged"), None):
        tell(
            "If it is mended elsewhere, `dpack check --judge` has it judged again, with --since if that is committed. "
            f"If the model is wrong, a person can run `dpack overrule {judged.id}`.",
            "dim",
        )
    if not report.ok:
        raise SystemExit(1)


@click.command("apply")
@click.option("-y", "--yes", is_flag=True, help="Write without asking.")
@click.option("--dry-run", is_flag=True, help="Only show the diff.")
@db_option
def apply_command(yes: bool, dry_run: bool) -> None:
    """Write answers into the spec documents that asked for them, after showing the diff.

    An answer that was superseded or revoked is replaced. Exits 3 if nobody confirms, and 1 if a file is left alone.
    """
    from decisionpack.service.plan_edits import proposed_edits, save_edits

    project = open_project()
    ledger = project.as_agent("dpack", "cli")
    proposal = proposed_edits(project, ledger)
    edits = proposal.edits
    styles = {"+": "green", "-": "red"}
    result(Line(line, styles.get(line[:1], "")) for edit in edits for line in edit.diff().split("\n"))
    mention_records(project)
    for owed in proposal.overruled:
        tell(f"To reword yourself: {owed.place}, which {owed.entry.id} overrules.", "yellow")
    for refusal in proposal.refusals:
        tell(refusal, "red")
    if not edits and not proposal.refusals:
        tell("No document is owed an answer.")
    elif edits and not dry_run:
        if not yes and not (is_terminal() and confirms(f"Change {counted(len(edits), 'file')}? (y/n) ")):
            tell("Nothing was written. Confirm in a terminal, or add --yes.")
            raise SystemExit(WAITING)
        save_edits(project, ledger, edits)
        tell(f"Changed {counted(len(edits), 'file')}.")
    if proposal.refusals:
        raise SystemExit(1)
