"""`dpack validate`."""

from pathlib import Path

import click

from decisionpack.cli.options import db_option, json_option, module_names, open_project
from decisionpack.cli.screen import Line, print_json, result, tell
from decisionpack.pack.validation import validate_pack


@click.command("validate")
@click.argument("path", type=click.Path(exists=True, file_okay=False, path_type=Path), default=".")
@click.option("--modules", metavar="A,B", callback=module_names, help="The modules of a retrofit run.")
@json_option
@db_option
def validate_command(path: Path, modules: tuple[str, ...], as_json: bool) -> None:
    """Check the pack in PATH against the Decision Pack's eight criteria.

    PATH is a plan's folder or the folder of its output. Exits 1 when a criterion fails, and 2 when a file can't be
    read or has another shape.
    """
    verdict = validate_pack(open_project(path), path, modules)
    for note in verdict.notes:
        tell(note)
    if as_json:
        print_json({"valid": not verdict.problems, "problems": verdict.problems, "notes": verdict.notes})
    else:
        result([Line(problem, "red") for problem in verdict.problems] or [Line(f"{path} is a valid pack.", "green")])
    if verdict.problems:
        raise SystemExit(1)
