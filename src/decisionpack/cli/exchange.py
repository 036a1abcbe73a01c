"""`dpack export` and `import`."""

import sys
from pathlib import Path

import click

from decisionpack.cli.options import db_option, mention_records, open_project, read_argument, tell_notices
from decisionpack.cli.screen import Line, result, tell
from decisionpack.formats.text import write_atomically
from decisionpack.language.words import counted
from decisionpack.project import LedgerView
from decisionpack.service import exchange
from decisionpack.service.decider import Decider


@click.command("export")
@click.option("--format", "form", type=click.Choice(["records", "sdp-log"]), default="records", help="What to write.")
@click.option("--out", metavar="PATH", type=click.Path(path_type=Path), help="Instead of decisions/, or of stdout.")
@db_option
def export_command(form: str, out: Path | None) -> None:
    """Write each decision to its own file in decisions/, for you to commit. Files that are there stay as they are.

    With --format sdp-log, print the standing answers to agents' questions as a decisions.yaml.
    """
    project = open_project()
    ledger = project.as_agent("dpack", "cli")
    if form == "sdp-log":
        _export_log(ledger, out)
        return
    folder = out or project.root / exchange.FOLDER
    decided = ledger.records()
    written = exchange.export(decided, folder)
    present = len(decided) - len(written)
    result([Line(f"Wrote {counted(len(written), 'record')} to {out or exchange.FOLDER}/; {present} already there.")])
    if not out:
        mention_records(project)


def _export_log(ledger: LedgerView, out: Path | None) -> None:
    text, left_out = exchange.log_of(ledger, out)
    if out:
        write_atomically(out, text.encode())
    else:
        sys.stdout.write(text)
    others = f"; {counted(left_out, 'decision')} that no agent asked for left out" if left_out else ""
    tell(f"An SDP log has no place for who decided, reasons, modules or rules{others}.")


@click.command("import")
@click.argument("paths", nargs=-1, type=click.Path(exists=True, allow_dash=True))
@db_option
def import_command(paths: tuple[str, ...]) -> None:
    """Add the decisions in decisions/ to the ledger; or those in PATHS: records, folders of them, or SDP logs.

    All are added or none. Order and repetition don't matter, and different answers to one question become a question.
    """
    project = open_project()
    found = [
        record
        for path in paths or [str(project.root / exchange.FOLDER) + "/"]
        for record in exchange.records_at(path, read_argument)
    ]
    if not found and not paths:
        tell(f"There is no record in {exchange.FOLDER}/.")
        return
    merged, notices = Decider(project, "import").import_records(found)
    result([Line(f"Imported {counted(merged.new, 'decision')}; {merged.known} already known.")])
    for contest in merged.contests:
        tell(f"{contest.id}: {contest.question.text} Answer it with `dpack inbox`.", "yellow")
    tell_notices(notices)
