"""Options and arguments that several commands share."""

import sys
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import click

from decisionpack.cli.keyboard import confirms, is_terminal
from decisionpack.cli.screen import tell
from decisionpack.formats.json_text import parse_json
from decisionpack.formats.text import Text, decode, read_text, within_limit
from decisionpack.limits import MAX_FILE_BYTES
from decisionpack.project import NotAgreedError, Project
from decisionpack.service.completion import Notice

WAITING = 3


def _remember_db(ctx: click.Context, _parameter: click.Parameter, value: str | None) -> None:
    if value:
        ctx.meta["db"] = value


db_option = click.option(
    "--db",
    metavar="PATH|URL",
    expose_value=False,
    callback=_remember_db,
    help="The ledger to use, instead of the project's.",
)
plan_argument = click.argument("plan", nargs=-1, type=click.Path(exists=True, path_type=Path))
semantic_option = click.option("--semantic", is_flag=True, help="Shortlist conflicts with MiniLM (the semantic extra).")
model_option = click.option("--model", metavar="NAME", help="Have this language model read too, such as local:NAME.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


class _Words(click.types.StringParamType):
    """A person's text. In the C locale, Python hands over its UTF-8 bytes undecoded."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        return str(value).encode(errors="surrogateescape").decode(errors="replace")


WORDS = _Words()


id_argument = click.argument("question", metavar="ID")
reason_option = click.option("--reason", type=WORDS, default="", help="Why; agents read it.")
staged_option = click.option("--staged", is_flag=True, help="Take what is staged, as a pre-commit hook does.")
since_option = click.option("--since", metavar="REF", help="Take the files that have changed since REF.")


def _as_json(_ctx: click.Context, _parameter: click.Parameter, texts: tuple[str, ...]) -> list[Any]:
    return [parse_json(Text("--rule", text)) for text in texts]


rule_option = click.option(
    "--rule",
    "rules",
    multiple=True,
    type=WORDS,
    metavar="JSON",
    callback=_as_json,
    help='A check, such as {"forbid_import": ["jwt"]}; repeatable.',
)


def module_names(_ctx: click.Context, _parameter: click.Parameter, value: str | None) -> tuple[str, ...]:
    names = tuple(name for part in (value or "").split(",") if (name := part.strip()))
    if value is not None and not names:
        raise click.BadParameter("name at least one module")
    return names


def open_project(start: Path = Path()) -> Project:
    ctx = click.get_current_context()
    try:
        project = Project.find(start, ctx.meta.get("db"))
    except NotAgreedError as error:
        from decisionpack.hosts.adapters import channel_label

        is_an_agents_shell = bool(channel_label(""))
        if is_an_agents_shell or not is_terminal():
            raise
        tell(f"{error.ledger}. Whoever wrote that file chose the place.", "yellow")
        if not confirms("Use it from now on? (y/n) "):
            raise
        error.ledger.agree()
        project = Project.find(start)
    ctx.call_on_close(project.close)
    return project


def read_argument(file: str, limit: int = MAX_FILE_BYTES) -> Text:
    """The text of a file, or of stdin for `-`."""
    if file == "-":
        source = decode(within_limit(sys.stdin.buffer.read(limit + 1), "stdin", limit), "stdin")
    else:
        source = read_text(Path(file), file, limit)
    for warning in source.warnings:
        tell(f"Warning: {warning}", "yellow")
    return source


def report_reading(warnings: Sequence[str], unread: Collection[str]) -> None:
    """A partly read plan never exits 0."""
    for warning in warnings:
        tell(f"Warning: {warning}", "yellow")
    for problem in unread:
        tell(f"Not read: {problem}", "red")
    if unread:
        raise SystemExit(1)


def tell_notices(notices: Sequence[Notice]) -> None:
    for notice in notices:
        tell(notice.text, "red" if notice.is_a_problem else "")


def mention_records(project: Project) -> None:
    from decisionpack.service.unexported import out_of_step

    for note in out_of_step(project, project.as_agent("dpack", "cli")):
        tell(note, "dim")
