"""Handing an assignment to the coding agent that runs the command, or telling a person how to have it read."""

import sys
from typing import Any

from decisionpack.cli.screen import Line, result
from decisionpack.formats.json_text import dump_json


def print_assignment(handed: dict[str, Any], *, as_json: bool) -> None:
    if as_json:
        sys.stdout.write(dump_json(handed, indent=None) + "\n")
        return
    rest = (Line(f"{key}: {dump_json(value, indent=None)}") for key, value in handed.items() if key != "instructions")
    result([Line(handed["instructions"]), Line(), *rest])


def how_to_have_it_read(command: str, for_an_agent: str) -> str:
    from decisionpack.service.reading_with import first_installed

    name = reader.name if (reader := first_installed()) else "claude|codex|gemini|MODEL"
    return f"`{command} --with {name}` has it read. Or tell your coding agent: run `{for_an_agent}` and follow it."
