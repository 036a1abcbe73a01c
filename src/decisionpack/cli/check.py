"""`dpack check` and `apply`."""

from pathlib import Path

import click

from decisionpack.binding.sarif import sarif
from decisionpack.cli.keyboard import confirms, is_terminal
from decisionpack.cli.options import WAITING, db_option, json_option, mention_records, open_project
from decisionpack.cli.screen import Line, print_json, result, tell
from decisionpack.language.words import counted
from decisionpack.model import SEVERITIES
from decisionpack.service.check import Check


@click.command("check")
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--staged", is_flag=True, help="Check what is staged, as a pre-commit hook does.")
@click.option("--since", metavar="REF", help="Check files changed since REF. A deleted or edited record fails.")
@click.option("--fail-on", type=click.Choice([*SEVERITIES, "never"]), help="The least severe open question that fails.")
@click.option("--format", "form", type=click.Choice(["text", "json", "sarif"]), default="text", help="How to print.")
@json_option
@db_option
def check_command(
    paths: tuple[Path, ...], staged: bool, since: str | None, fail_on: str | None, form: str, as_json: bool
) -> None:
    """Hold the work against the standing decisions, from the ledger and from decisions/.

    Exits 1 for a broken rule, a plan statement that contradicts a decision, or an open critical question; and 2 for a
    record that can't be read.
    """
    project = open_project()
    named = [str(path.absolute()) for path in paths]
    report = Check(project, project.as_agent("dpack", "cli"), named, staged=staged, since=since).run(fail_on)
    if form == "sarif":
        print_json(sarif(report))
    elif as_json or form == "json":
        print_json({"ok": report.ok, **report.model_dump(mode="json")})
    else:
        result([*(Line(str(violation), "red") for violation in report.violations), Line(report.summary, "bold")])
    for note in report.notes:
        tell(note, "dim")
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
    from decisionpack.service.applying import proposed_edits

    project = open_project()
    proposal = proposed_edits(project, project.as_agent("dpack", "cli"))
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
        for edit in edits:
            edit.save()
        tell(f"Changed {counted(len(edits), 'file')}.")
    if proposal.refusals:
        raise SystemExit(1)
