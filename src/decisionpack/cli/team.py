"""`dpack token`, `verify` and `copy`. They work on the database itself, never through a server."""

import click

from decisionpack.cli.options import WORDS, db_option, json_option, open_project
from decisionpack.cli.screen import Line, print_json, result, tell
from decisionpack.language.words import counted
from decisionpack.service.team import Role, Tokens, copy_to, verify

_PROJECT = click.option("--project", "key", type=WORDS, metavar="KEY", help="By default, this folder's project.")


@click.group("token")
def token_command() -> None:
    """Manage the tokens by which agents and people reach `dpack serve`."""


@token_command.command()
@click.argument("name", type=WORDS)
@click.option("--role", type=click.Choice(["agent", "person"]), required=True, help="Only a person can decide.")
@_PROJECT
@db_option
def create(name: str, role: Role, key: str | None) -> None:
    """Print a new token, once. Decisions made with it are signed NAME."""
    project = open_project()
    click.echo(Tokens(project.database).create(name, key or project.settings.project, role))
    tell("This is not shown again. Put it in DECISIONPACK_TOKEN where it is used.")


@token_command.command("list")
@json_option
@db_option
def list_tokens(as_json: bool) -> None:
    """List every project's tokens."""
    listed = Tokens(open_project().database).listed()
    if as_json:
        print_json({"tokens": [token.model_dump() for token in listed]})
    else:
        result(
            Line(f"{one.project}  {one.name}  {one.role}  {'revoked' if one.revoked_at else 'live'}") for one in listed
        )


@token_command.command()
@click.argument("name", type=WORDS)
@_PROJECT
@db_option
def revoke(name: str, key: str | None) -> None:
    """End the token NAME at once, on every server."""
    project = open_project()
    Tokens(project.database).revoke(name, key or project.settings.project)
    result([Line(f"Revoked {name}.")])


@click.command("verify")
@json_option
@db_option
def verify_command(as_json: bool) -> None:
    """Replay the ledger's events, and compare the result with its current state. Exits 1 if they differ."""
    database = open_project().database
    count, problems = verify(database)
    if as_json:
        print_json({"ok": not problems, "events": count, "problems": problems})
    else:
        sound = (
            f"Replayed {counted(count, 'event')}: the state matches."
            if database.exists()
            else f"There is no ledger at {database.name}."
        )
        result([Line(problem, "red") for problem in problems] or [Line(sound, "green")])
    if problems:
        tell("Keep a copy of the ledger. Restore a backup, or `dpack export` and import into a new one.")
        raise SystemExit(1)


@click.command("copy")
@click.argument("target", metavar="URL")
@db_option
def copy_command(target: str) -> None:
    """Copy the whole ledger into the empty database at URL, such as postgresql://USER@HOST/DATABASE."""
    count, name = copy_to(open_project(), target)
    result([Line(f"Copied {counted(count, 'event')} to {name}. Point DECISIONPACK_DB there to use it.")])
