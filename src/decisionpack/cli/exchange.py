"""`dpack export` and `import`."""

import re
import sys
from pathlib import Path

import click

from decisionpack.binding import records
from decisionpack.cli.options import db_option, mention_records, open_project, read_argument, tell_notices
from decisionpack.cli.screen import Line, result, tell
from decisionpack.errors import InputError
from decisionpack.formats.sdp import ID_PATTERN
from decisionpack.formats.sdp_log import log_document, parse_log
from decisionpack.formats.text import write_atomically
from decisionpack.formats.yaml_text import dump_yaml, parse_data
from decisionpack.language.words import counted
from decisionpack.ledger import Ledger
from decisionpack.model import Record
from decisionpack.service.deciding import Decider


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
    folder = out or project.root / records.FOLDER
    written, present = records.export(ledger, folder)
    result([Line(f"Wrote {counted(len(written), 'record')} to {out or records.FOLDER}/; {present} already there.")])
    if not out:
        mention_records(project)


def _export_log(ledger: Ledger, out: Path | None) -> None:
    decided = sorted(ledger.standing(), key=lambda entry: entry.id)
    logged = [entry for entry in decided if re.fullmatch(ID_PATTERN, entry.id)]
    if out and out.exists():
        ours = {entry.question.fingerprint_in_a_log for entry in logged}
        if unknown := [record.alias for record in _read(str(out)) if record.question.fingerprint not in ours]:
            cure = f"Run `dpack import {out}` first, or write to another file."
            raise InputError.at(str(out), "", f"it holds {', '.join(unknown[:5])}, which would be lost", cure)
    text = dump_yaml(log_document(logged))
    write_atomically(out, text.encode()) if out else sys.stdout.write(text)
    left_out = f"; {counted(len(decided) - len(logged), 'decision')} that no agent asked for left out" * (
        len(decided) > len(logged)
    )
    tell(f"An SDP log has no place for who decided, reasons, modules or rules{left_out}.")


@click.command("import")
@click.argument("paths", nargs=-1, type=click.Path(exists=True, allow_dash=True))
@db_option
def import_command(paths: tuple[str, ...]) -> None:
    """Add the decisions in decisions/ to the ledger; or those in PATHS: records, folders of them, or SDP logs.

    All are added or none. Order and repetition don't matter, and different answers to one question become a question.
    """
    project = open_project()
    found = [record for path in paths or [str(project.root / records.FOLDER) + "/"] for record in _read(path)]
    if not found and not paths:
        tell(f"There is no record in {records.FOLDER}/.")
        return
    merged, notices = Decider(project, "import").import_records(found)
    result([Line(f"Imported {counted(merged.new, 'decision')}; {merged.known} already known.")])
    for contest in merged.contests:
        tell(f"{contest.id}: {contest.question.text} Answer it with `dpack inbox`.", "yellow")
    tell_notices(notices)


def _read(path: str) -> list[Record]:
    is_folder = path.endswith("/") or Path(path).is_dir()
    if is_folder or path.lower().endswith(".md"):
        files = records.record_files(Path(path)) if is_folder else [Path(path)]
        return [records.read_record(file, Path.cwd()) for file in files]
    source = read_argument(path)
    return parse_log(parse_data(source), source.name)
