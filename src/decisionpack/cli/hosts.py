"""`dpack setup` and `doctor`."""

import re
import shutil
from dataclasses import asdict

import click

from decisionpack.cli.options import db_option, json_option, open_project
from decisionpack.cli.screen import Line, print_json, result, tell
from decisionpack.hosts.doctor import examine
from decisionpack.hosts.setup import CONFIGS, setup_edits


@click.command("setup")
@click.argument("host", type=click.Choice(list(CONFIGS)))
@click.option("--dry-run", is_flag=True, help="Show the changes, and make none.")
@click.option("--url", default="", metavar="URL", help="Use this server, with the token in DECISIONPACK_TOKEN.")
def setup_command(host: str, url: str, dry_run: bool) -> None:
    """Add decisionpack to a coding agent's settings for this project.

    Everything else in those files stays, comments too. It is safe to repeat.
    """
    if url and not re.fullmatch(r"https?://[^\s@?#]+", url):
        raise click.BadParameter("give the server's plain address, without a token", param_hint="--url")
    edits = list(setup_edits(host, open_project().root, url))
    if url:
        tell(f"Set DECISIONPACK_TOKEN for the agent, and DECISIONPACK_URL={url} for its hooks and commands.")
    for edit in edits:
        if edit.changes and dry_run:
            result([Line(edit.diff())])
        elif edit.changes:
            edit.save()
            result([Line(f"{'Updated' if edit.before else 'Wrote'} {edit.name}")])
        else:
            result([Line(f"{edit.name} is up to date")])
    if not dry_run and any(edit.changes for edit in edits):
        tell("Restart the agent, and approve the server if it asks. `dpack inbox --watch` shows you its questions.")
    if not shutil.which("dpack"):
        tell("Warning: dpack is not on PATH, so the agent can't start it yet. Install it with pipx.", "yellow")


@click.command("doctor")
@json_option
@db_option
def doctor_command(as_json: bool) -> None:
    """Say where the ledger is and what is wrong with the set-up. Exits 1 if anything is."""
    checks = list(examine(open_project()))
    if as_json:
        print_json({"checks": [asdict(check) for check in checks]})
    else:
        result(
            Line(
                check.says,
                "",
                f"{'ok     ' if check.ok else 'PROBLEM'} {check.subject}: ",
                "green" if check.ok else "red",
            )
            for check in checks
        )
    if not all(check.ok for check in checks):
        raise SystemExit(1)
