"""`dpack brief`."""

import os

import click

from decisionpack.cli.options import WORDS, db_option, json_option, open_project
from decisionpack.cli.screen import Line, print_json, result, tell
from decisionpack.formats.text import relative_name
from decisionpack.model import LAYERS, Layer
from decisionpack.service.adoption import survey
from decisionpack.service.brief import Focus, brief
from decisionpack.service.choices import keep_up


@click.command("brief")
@click.option(
    "--module", "modules", multiple=True, type=WORDS, metavar="NAME", help="Only for this module; repeatable."
)
@click.option("--layer", "layers", multiple=True, type=click.Choice(LAYERS), help="Only for this layer.")
@click.option("--phase", default="", type=WORDS, metavar="NAME", help="Only those asked in this phase.")
@click.option("--path", "paths", multiple=True, type=WORDS, metavar="PATH", help="Only those that concern this path.")
@click.option("--search", default="", type=WORDS, help="Only those with these words.")
@click.option("--budget", type=click.IntRange(300), metavar="CHARACTERS", help="Stay within this size.")
@click.option("--offset", type=click.IntRange(0), default=0, metavar="N", help="Skip the first N decisions.")
@json_option
@db_option
def brief_command(
    modules: tuple[str, ...],
    layers: tuple[Layer, ...],
    phase: str,
    paths: tuple[str, ...],
    search: str,
    budget: int | None,
    offset: int,
    as_json: bool,
) -> None:
    """Print the standing decisions word for word, the most relevant first, and the edits that the plan still owes."""
    project = open_project()
    names = tuple(name.strip() for listed in modules for name in listed.split(","))
    inside = tuple(relative_name(os.path.realpath(path), project.root) for path in paths)
    focus = Focus(modules=names, layers=layers, phase=phase, paths=inside, search=search)
    ledger = project.as_agent("dpack", "cli")
    keep_up(ledger)
    written = brief(project, ledger, focus, budget, offset)
    print_json(written.as_json()) if as_json else result([Line(written.text)])
    for note in written.notes:
        tell(note, "dim")
    if not written.decisions and (reminder := survey(project, ledger).reminder):
        tell(reminder, "yellow")
