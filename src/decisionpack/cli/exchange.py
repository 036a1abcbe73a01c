"""`dpack export` and `import`."""

import re
import sys
from pathlib import Path

import click

from decisionpack.cli.options import db_option, open_project, read_argument
from decisionpack.cli.screen import Line, result, tell
from decisionpack.formats.sdp import ID_PATTERN
from decisionpack.formats.sdp_log import log_document, parse_log
from decisionpack.formats.text import write_atomically
from decisionpack.formats.yaml_text import dump_yaml, parse_data
from decisionpack.language.words import counted


@click.command("export")
@click.option("--format", "form", type=click.Choice(["sdp-log"]), default="sdp-log")
@click.option("--out", metavar="PATH", type=click.Path(path_type=Path), help="Where to write.")
@db_option
def export_command(form: str, out: Path | None) -> None:
    """Print the standing answers to agents' questions as an SDP log."""
    decided = sorted(open_project().as_agent("dpack", "cli").entries(["answered"]), key=lambda entry: entry.asked_at)
    logged = [entry for entry in decided if re.fullmatch(ID_PATTERN, entry.id)]
    text = dump_yaml(log_document(logged))
    write_atomically(out, text.encode()) if out else sys.stdout.write(text)


@click.command("import")
@click.argument("file")
@db_option
def import_command(file: str) -> None:
    """Add the decisions of an SDP log."""
    source = read_argument(file)
    merged = open_project().as_person("import").import_records(parse_log(parse_data(source), source.name))
    result([Line(f"Imported {counted(len(merged.added), 'decision')}; {merged.known} already known.")])
    for contest in merged.contests:
        tell(f"{contest.id}: {contest.question.text}", "yellow")
