"""Writing to a terminal or a pipe. Text from plans and agents is never read as markup or as escape codes."""

import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TextIO

from decisionpack.formats.json_text import dump_json

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


@dataclass(frozen=True)
class Line:
    """A paragraph. Its later lines are indented as far as `lead` is wide."""

    text: str = ""
    style: str = ""
    lead: str = ""
    lead_style: str = ""


def harmless(text: str) -> str:
    """Show control characters instead of letting the terminal obey them."""
    text = text.replace("\r\n", "\n").expandtabs(4)
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def write(lines: Iterable[Line], stream: TextIO) -> None:
    if stream.isatty():
        _write_styled(lines, stream)
    else:
        # A pipe gets whole lines, which can be searched.
        for line in lines:
            stream.write(harmless(line.lead) + harmless(line.text).replace("\n", "\n" + " " * len(line.lead)) + "\n")
    stream.flush()


def _write_styled(lines: Iterable[Line], stream: TextIO) -> None:
    from rich.console import Console
    from rich.text import Text

    console = Console(file=stream, highlight=False, markup=False, emoji=False)
    with console:
        for line in lines:
            lead = Text(harmless(line.lead), line.lead_style)
            if lead.cell_len > console.width // 2:
                console.print(lead, overflow="fold")
                lead = Text("    ")
            rows = Text(harmless(line.text), line.style).wrap(console, console.width - lead.cell_len, overflow="fold")
            for index, row in enumerate(rows):
                row.rstrip()
                console.print(Text.assemble(" " * lead.cell_len if index else lead, row), soft_wrap=True)


def result(lines: Iterable[Line]) -> None:
    write(lines, sys.stdout)


def tell(text: str, style: str = "") -> None:
    """Everything that is not a result goes to stderr."""
    write([Line(text, style)], sys.stderr)


def print_json(data: Any) -> None:
    sys.stdout.write(dump_json(data) + "\n")
