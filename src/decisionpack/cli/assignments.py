"""The three ways in which any assignment is read: handed to the agent that runs the command, its reply, and --with."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from decisionpack.cli.options import WORDS, read_argument
from decisionpack.cli.screen import Line, result, tell
from decisionpack.formats.json_text import dump_json, parse_json
from decisionpack.limits import MACHINE_SECONDS, MAX_REPLY_BYTES

if TYPE_CHECKING:
    from decisionpack.service.assignments import Assignment, Readings

_LONGEST_NAME = 200


@dataclass(frozen=True)
class Reading:
    """Who reads: the `model` that was named, whoever wrote the file `reply`, or with neither, the caller."""

    model: str | None
    reply: str | None
    by: str
    jobs: int
    timeout: float

    @property
    def is_given(self) -> bool:
        return bool(self.model or self.reply)

    @property
    def reader(self) -> str:
        return (self.model or self.by)[:_LONGEST_NAME]

    def carry_out(self, assignment: "Assignment") -> "Readings":
        from decisionpack.service.assignments import Readings, read_with, reader_named

        if self.model:
            readings = read_with(reader_named(self.model), assignment, tell, jobs=self.jobs, seconds=self.timeout)
        else:
            written = read_argument(self.reply or "-", MAX_REPLY_BYTES)
            receipt = assignment.take(parse_json(written), written.name)
            readings = Readings([receipt], {0: receipt})
        for receipt in readings.receipts:
            for warning in receipt.warnings:
                tell(f"Warning: {warning}", "yellow")
        return readings


def reading_options(*other_names_of_with: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Adds the options that say who reads, and passes them to the command as `reading`."""
    options = (
        click.option(
            "--with",
            *other_names_of_with,
            "model",
            metavar="NAME",
            help="Have claude, codex, gemini or this API model read it.",
        ),
        click.option("--reply", metavar="FILE|-", help="Take a model's reply to the assignment."),
        click.option("--by", type=WORDS, default="agent", metavar="NAME", help="Who wrote the reply."),
        click.option(
            "--jobs", type=click.IntRange(1, 8), default=1, metavar="N", help="With --with, read N parts at once."
        ),
        click.option(
            "--timeout",
            type=click.FloatRange(0.1),
            default=MACHINE_SECONDS,
            metavar="S",
            help="With --with, for each part.",
        ),
    )

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def with_reading(
            model: str | None, reply: str | None, by: str, jobs: int, timeout: float, **others: Any
        ) -> None:
            if model and reply:
                raise click.UsageError("--with writes the reply itself. Use one of the two.")
            command(reading=Reading(model, reply, by, jobs, timeout), **others)

        decorated: Callable[..., None] = with_reading
        for option in reversed(options):
            decorated = option(decorated)
        return decorated

    return decorate


def hand_out(assignment: "Assignment", command: str, *, as_json: bool, flag: str = "", then: str = "") -> None:
    """`command` takes the reply, and with `flag` it prints the assignment. A person is told how to have it read."""
    from decisionpack.service import assignments

    asking = f"{command} {flag}".strip()
    handing_in = (
        f"Paths are relative to `folder`; read the files with your own tools. Pipe the reply to `{command} --reply - "
        f"--by YOUR-NAME --json`. {then or 'If an item is rejected, correct it and send only that again.'}"
    )
    handed = assignments.hand_out(assignment, handing_in, f"`{asking} --part N --json`")
    if as_json:
        sys.stdout.write(dump_json(handed, indent=None) + "\n")
    elif not (parts := assignment.assigned()):
        tell(handed["instructions"])
    elif sys.stdout.isatty():
        reader = assignments.first_installed()
        name = reader.name if reader else "claude|codex|gemini|MODEL"
        tell(f"To be read: {assignment.size_of(parts)}. Nothing has left this machine.", "bold")
        tell(f"`{command} --with {name}` has it read. Or tell your coding agent: run `{asking}` and follow it.")
    else:
        instructions = handed.pop("instructions")
        rest = (Line(f"{key}: {dump_json(value, indent=None)}") for key, value in handed.items())
        result([Line(instructions), Line(), *rest])


def print_receipts(readings: "Readings") -> None:
    accepted = (item for receipt in readings.receipts for item in receipt.accepted)
    result(Line(item.text, "", f"{item.id}  {item.state:<9}", "green") for item in accepted)
    result(Line(why, "", "Rejected: ", "red") for why in readings.objections)


def stop_at_failures(readings: "Readings") -> None:
    if readings.failures:
        errors = (f"Error: {failure}" for failure in readings.failures)
        tell("\n".join([*errors, "Every finished part is saved. Run it again to read the rest."]), "red")
        raise SystemExit(1 if readings.receipts else 2)
