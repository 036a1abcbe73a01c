"""A review by a model that the user named: we hand out each part, and take each reply as it comes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from decisionpack.errors import InputError
from decisionpack.language.words import counted
from decisionpack.limits import MACHINE_SECONDS
from decisionpack.llm.interface import Reader, Task
from decisionpack.llm.readers import first_installed, read_all, reader_named
from decisionpack.review.assignment import Assignment, method
from decisionpack.review.coverage import Part, kilobytes, size_of
from decisionpack.review.reply import SCHEMA
from decisionpack.service.reviewing import Receipt, Reviewing

__all__ = ["Reader", "Readings", "first_installed", "read_with", "reader_named", "size_in_words"]


@dataclass
class Readings:
    """A receipt for each reply, and why any part was not read."""

    receipts: list[Receipt] = field(default_factory=list)
    # By part: what was rejected in its last reply.
    rejected: dict[int, list[dict[str, Any]]] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)


def size_in_words(assignment: Assignment) -> str:
    documents = [document for part in assignment.parts for document in (*part.documents, *part.neighbours)]
    parts = counted(len(assignment.parts), "part")
    return f"{counted(len(documents), 'document')} ({kilobytes(size_of(documents))}) in {parts}"


def read_with(
    reader: Reader,
    reviewing: Reviewing,
    assignment: Assignment,
    say: Callable[[str], None],
    *,
    jobs: int = 1,
    seconds: float = MACHINE_SECONDS,
) -> Readings:
    readings = Readings()
    unusable: dict[int, str] = {}

    def take(title: str, part: Part, reply: Any) -> str:
        try:
            receipt = reviewing.take(reply, f"the reply of {reader.name}", [part])
        except InputError as error:
            unusable[part.number] = str(error)
            return str(error)
        unusable.pop(part.number, None)
        readings.receipts.append(receipt)
        readings.rejected[part.number] = [
            *receipt.points.rejected,
            *receipt.settled.rejected,
            *receipt.clashes.rejected,
        ]
        say(f"{title}: {counted(len(receipt.points.accepted), 'point')} accepted, {len(receipt.objections)} rejected.")
        return (
            "\n".join([*receipt.objections, "The rest is saved. Send only these again, corrected."])
            if receipt.objections
            else ""
        )

    def task(title: str, part: Part) -> Task:
        return Task(
            method(), reviewing.for_parts([part], assignment.as_of).material(), SCHEMA, partial(take, title, part)
        )

    titles = {f"Part {at} of {len(assignment.parts)}": part for at, part in enumerate(assignment.parts, 1)}
    if titles:
        say(f"Sending {size_in_words(assignment)} to {reader.description}.")
        tasks: dict[str, Callable[[], Task]] = {title: partial(task, title, part) for title, part in titles.items()}
        readings.failures = [*read_all(reader, tasks, jobs=jobs, seconds=seconds, say=say), *unusable.values()]
    return readings
