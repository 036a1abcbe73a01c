"""`dpack setup` and `doctor`."""

import re
import shlex
import shutil
from dataclasses import asdict
from pathlib import Path

import click

from decisionpack.cli.keyboard import confirms, is_terminal
from decisionpack.cli.options import WAITING, db_option, json_option, open_project
from decisionpack.cli.screen import Line, print_json, result, tell
from decisionpack.errors import DecisionPackError, InputError
from decisionpack.formats.edits import Edit
from decisionpack.hosts.adapters import HOSTS
from decisionpack.hosts.adapters.interface import Host
from decisionpack.hosts.doctor import examine
from decisionpack.hosts.setup import (
    SPECKIT_EXTENSION,
    hooks_left,
    hosts_used,
    removal_edits,
    settings_edit,
    setup_edits,
    wrappers,
)
from decisionpack.language.words import joined


@click.command("setup")
@click.argument("host", type=click.Choice([*HOSTS, "speckit"]), required=False)
@click.option("--dry-run", is_flag=True, help="Show the changes, and make none.")
@click.option("--remove", is_flag=True, help="Take our entries out again.")
@click.option("-y", "--yes", is_flag=True, help="With no host named, don't ask first.")
@click.option("--url", default="", metavar="URL", help="Use this server, with the token in DECISIONPACK_TOKEN.")
def setup_command(host: str | None, url: str, dry_run: bool, remove: bool, yes: bool) -> None:
    """Add decisionpack to a coding agent's settings for this project: its tools, hooks, skill and permissions.

    With no host named, it finds those that the project uses, and shows what it will change. Everything else in those
    files stays, comments too. It is safe to repeat, and upgrades an earlier set-up.
    """
    if url and not re.fullmatch(r"https?://[^\s@?#]+", url):
        raise click.BadParameter("give the server's plain address, without a token", param_hint="--url")
    if host == "speckit":
        result([Line(_speckit_command(remove=remove))])
        tell("Run that in the project: spec-kit installs and removes its extensions itself.")
        return
    project = open_project()
    root = project.root
    hosts = [HOSTS[host]] if host else hosts_used(root)
    if not hosts:
        raise InputError(f"No coding agent's settings are in {root}. Name yours: `dpack setup {'|'.join(HOSTS)}`.")
    if remove:
        edits = removal_edits(hosts, root, project.settings_path)
    else:
        edits = [*setup_edits(hosts, root, url), settings_edit(root, project.settings_path)]
    for file in wrappers(hosts, root):
        tell(
            f"{file} starts the server with your own command. {'The URL replaces it' if url else 'That is kept'}. "
            "The hooks run a plain `dpack` from PATH, unless you put your launcher before it.",
            "yellow",
        )
    if dry_run:
        result(Line(edit.diff()) for edit in edits if edit.changes)
        return
    if not (host or yes) and any(edit.changes for edit in edits):
        _require_consent(hosts, edits)
    for edit in edits:
        if edit.changes:
            edit.save()
        result([Line(f"{_verbs(edit)[1]} {edit.name}" if edit.changes else f"{edit.name} is up to date")])
    if remove:
        for file in hooks_left(hosts, root):
            tell(f"{file} still runs `dpack hook` within a command of your own. Take it out of that by hand.", "yellow")
        tell("Your decisions are kept." if edits else "Nothing of ours is there.")
    else:
        _say_what_is_next(root, url, is_changed=any(edit.changes for edit in edits))
        _offer_to_adopt(may_ask=is_terminal() and not yes)


def _offer_to_adopt(*, may_ask: bool) -> None:
    from decisionpack.cli.adopt import offer_a_reading

    try:
        offer_a_reading(open_project(), may_ask=may_ask)
    except DecisionPackError as error:
        tell(f"The set-up is done, but `dpack adopt` can't run yet: {error}", "yellow")


def _verbs(edit: Edit) -> tuple[str, str]:
    if not edit.after:
        return "delete", "Deleted"
    return ("change", "Updated") if edit.before else ("create", "Wrote")


def _require_consent(hosts: list[Host], edits: list[Edit]) -> None:
    tell(f"This project uses {joined(host.title for host in hosts)}.", "bold")
    result(Line(f"Will {_verbs(edit)[0]} {edit.name}") for edit in edits if edit.changes)
    if not (is_terminal() and confirms("Go on? (y/n) ")):
        tell("Nothing was changed. --dry-run shows each line, and --yes makes the changes.")
        raise SystemExit(WAITING)


def _speckit_command(*, remove: bool) -> str:
    arguments = ["remove", "decisionpack"] if remove else ["add", "--dev", str(SPECKIT_EXTENSION)]
    return shlex.join(["specify", "extension", *arguments])


def _say_what_is_next(root: Path, url: str, *, is_changed: bool) -> None:
    if url:
        tell(f"Set DECISIONPACK_TOKEN for the agent, and DECISIONPACK_URL={url} for its hooks and commands.")
    if is_changed:
        tell("Restart the agent, and trust the server and the hooks if it asks. `dpack inbox` shows its questions.")
    if (root / ".specify").is_dir() and not (root / ".specify/extensions/decisionpack").exists():
        tell(f"To have spec-kit review after planning and check after implementing: {_speckit_command(remove=False)}")
    if not shutil.which("dpack"):
        tell("Warning: dpack is not on PATH, so the agent can't start it yet. Install it with pipx.", "yellow")


@click.command("doctor")
@json_option
@db_option
def doctor_command(as_json: bool) -> None:
    """Say where the ledger is and what is wrong with the set-up. Exits 1 if anything is.

    It runs each of our hooks once, through the command in the project's settings.
    """
    checks = list(examine(open_project()))
    if as_json:
        print_json({"checks": [asdict(check) for check in checks]})
    else:
        for check in checks:
            verdict, colour = ("ok", "green") if check.ok else ("PROBLEM", "red")
            result([Line(check.says, "", f"{verdict:7} {check.subject}: ", colour)])
    if not all(check.ok for check in checks):
        raise SystemExit(1)
