"""`dpack validate`."""

from contextlib import suppress
from pathlib import Path

import click

from decisionpack.cli.options import db_option, json_option, module_names, open_project, read_argument
from decisionpack.cli.screen import Line, print_json, result, tell
from decisionpack.errors import InputError
from decisionpack.formats.sdp import Sdp
from decisionpack.formats.sdp_log import parse_log
from decisionpack.formats.shapes import validated
from decisionpack.formats.text import Text
from decisionpack.formats.yaml_text import parse_data
from decisionpack.service.agent_questions import parse


@click.command("validate")
@click.argument("path", type=click.Path(exists=True, allow_dash=True, path_type=Path), default=".")
@click.option("--modules", metavar="A,B", callback=module_names, help="The modules of a retrofit run.")
@json_option
@db_option
def validate_command(path: Path, modules: tuple[str, ...], as_json: bool) -> None:
    """Check an SDP or an SDP log (JSON or YAML), or a pack: a plan's folder or the folder of its output.

    Exits 1 when a pack breaks one of its eight criteria, and 2 when a file can't be read or has the wrong shape.
    """
    if path.is_dir():
        from decisionpack.service.validation import validate_pack

        verdict = validate_pack(open_project(path), path, modules)
        kind, problems, notes = "pack", verdict.problems, verdict.notes
    else:
        kind, problems, notes = _kind_of_valid_file(read_argument(str(path))), [], []
    for note in notes:
        tell(note)
    if as_json:
        print_json({"valid": not problems, "kind": kind, "problems": problems, "notes": notes})
    else:
        result([Line(problem, "red") for problem in problems] or [Line(f"{path} is a valid {kind}.", "green")])
    if problems:
        raise SystemExit(1)


def _kind_of_valid_file(source: Text) -> str:
    data = parse_data(source)
    if isinstance(data, dict) and "decisions" in data:
        parse_log(data, source.name)
        return "SDP log"
    try:
        validated(Sdp, data, source.name)
    except InputError as error:
        with suppress(InputError):
            parse(open_project().as_agent("dpack", "cli"), data, source.name)
            error.args = (f"{error}\nIt is not a strict SDP, but `dpack ask` accepts it as it is.",)
        raise
    return "SDP"
