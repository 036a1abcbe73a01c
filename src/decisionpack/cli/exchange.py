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
    An index lists what stands.

    With --format sdp-log, print the standing answers to agents' questions as a decisions.yaml.
    """
    project = open_project()
    ledger = project.as_agent("dpack", "cli")
    if form == "sdp-log":
        _export_log(ledger, out)
        return
    folder = out or project.root / exchange.FOLDER
    written, present = exchange.export_all(project, ledger, folder)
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
@click.argument("paths", nargs=-1)
@click.option("--as", "name", metavar="NAME", help="Follow the repository at this path or URL, in decisions/NAME/.")
@db_option
def import_command(paths: tuple[str, ...], name: str | None) -> None:
    """Add the decisions in decisions/ to the ledger; or those in PATHS: records, folders of them, or SDP logs.

    All are added or none. Order and repetition don't matter, and different answers to one question become a question.
    With --as, run it again to bring in what has changed or ended there.
    """
    project = open_project()
    if name is not None:
        _follow(project.as_agent("dpack", "cli"), paths, name)
        return
    if missing := [path for path in paths if path != "-" and not Path(path).exists()]:
        raise click.BadParameter(f"{missing[0]!r} does not exist. To follow a URL, add --as NAME.", param_hint="PATHS")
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


def _follow(ledger: LedgerView, sources: tuple[str, ...], name: str) -> None:
    from decisionpack.service.following import follow

    if len(sources) > 1:
        raise click.UsageError("With --as, give one PATH or URL.")
    steps = follow(ledger, "".join(sources), name)
    for what, record in steps:
        said = record.question.text if what == "ended" else record.decision.order
        if what == "overridden":
            said = f"It has changed in {name}, and what was decided here stays: {said}"
        result([Line(said, "", f"{what:<10} {record.alias}  ", "green" if what == "added" else "yellow")])
    if any(step.what != "overridden" for step in steps):
        tell(f"Commit {exchange.FOLDER}/. `dpack revoke ID --reason TEXT` opts out of one.")
    else:
        result([Line(f"{exchange.FOLDER}/{name}/ is up to date.")])
