"""Taking an assignment to its reader: the agent that asks for it, or a model that the user named."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from decisionpack.assignments.interface import Assignment, Document, Part, Receipt
from decisionpack.errors import InputError
from decisionpack.formats.json_text import dump_json
from decisionpack.limits import MACHINE_SECONDS
from decisionpack.llm.interface import Reader, Task
from decisionpack.llm.readers import read_all


def hand_out(assignment: Assignment, handing_in: str, one_part: str = "") -> dict[str, Any]:
    """For an agent that reads the files itself. It is told how to hand its reply in, and how to ask for `one_part`."""
    parts = assignment.assigned()
    handed: dict[str, Any] = {"instructions": f"{assignment.instructions()}\n{handing_in}"}
    if not parts:
        handed["instructions"] = assignment.nothing_left
    if not parts and assignment.only_part and (others := [part.number for part in assignment.parts()]):
        handed["instructions"] = f"There is nothing to read in part {assignment.only_part}. Still to read: {others}."
    if len(parts) > 1:
        handed["instructions"] += (
            f" If this is too much at once, read it in parts, each with its own reply: {one_part} assigns one."
        )
        handed["parts"] = [part.number for part in parts]
    handed["folder"] = str(assignment.folder)
    for role in ("documents", "context"):
        handed[role] = [
            {"path": document.path} | ({"part": part.number} if len(parts) > 1 else {})
            for part in parts
            for document in getattr(part, role)
        ]
    return handed | assignment.facts_for_an_agent(parts) | {"reply_schema": assignment.schema}


@dataclass
class Readings:
    """A receipt for each reply, and why any part was not read."""

    receipts: list[Receipt] = field(default_factory=list)
    # By part's number: the receipt for its last reply, which holds what stayed rejected.
    last: dict[int, Receipt] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)

    @property
    def objections(self) -> list[str]:
        return [why for receipt in self.last.values() for why in receipt.objections]

    def as_json(self) -> dict[str, Any]:
        """What was accepted of the main lists, and whatever stayed rejected."""
        accepted = [item for receipt in self.receipts for item in receipt.as_json()["accepted"]]
        rejected = [
            item | {"part": number}
            for number, receipt in self.last.items()
            for taken in receipt.lists.values()
            for item in taken.as_json()["rejected"]
        ]
        return {"accepted": accepted, "rejected": rejected}


def read_with(
    reader: Reader,
    assignment: Assignment,
    say: Callable[[str], None],
    *,
    jobs: int = 1,
    seconds: float = MACHINE_SECONDS,
) -> Readings:
    """Every part, and then those that come to light once these are taken. Each reply is saved as it comes."""
    readings = Readings()
    unusable: dict[int, str] = {}

    def take(title: str, part: Part, reply: Any) -> str:
        try:
            receipt = assignment.take(reply, f"the reply of {reader.name}", part)
        except InputError as error:
            unusable[part.number] = str(error)
            return str(error)
        unusable.pop(part.number, None)
        readings.receipts.append(receipt)
        readings.last[part.number] = receipt
        if receipt.lists:
            say(f"{title}: {len(receipt.accepted)} accepted, {len(receipt.objections)} rejected.")
        if not receipt.objections:
            return ""
        return "\n".join([*receipt.objections, "The rest is saved. Send only these again, corrected."])

    def task(title: str, part: Part) -> Task:
        return Task(
            assignment.instructions(), _material(assignment, part), assignment.schema, partial(take, title, part)
        )

    while not readings.failures and (
        parts := [part for part in assignment.assigned() if part.number not in readings.last]
    ):
        say(f"Sending {assignment.size_of(parts)} to {reader.description}.")
        titles = {f"Part {at} of {len(parts)}": part for at, part in enumerate(parts, 1)}
        tasks: dict[str, Callable[[], Task]] = {title: partial(task, title, part) for title, part in titles.items()}
        readings.failures = [*read_all(reader, tasks, jobs=jobs, seconds=seconds, say=say), *unusable.values()]
    return readings


def _material(assignment: Assignment, part: Part) -> str:
    """For a model that has no tools: the facts, and the documents themselves with numbered lines."""
    facts = dump_json(assignment.facts([part]), indent=None)
    if not part.documents:
        return facts
    # No document can hold this mark, so none can pretend to have ended.
    mark = secrets.token_hex(6)
    sections = [f"Each document stands between <{mark}> marks. A line's number is not part of it.", facts]
    sections += [_between(mark, "documents", document) for document in part.documents]
    sections += [_between(mark, "context", document) for document in part.context]
    return "\n\n".join(sections)


def _between(mark: str, role: str, document: Document) -> str:
    heading = dump_json({"one_of": role, "path": document.path}, indent=None)
    lines = "".join(f"{number}\t{line}\n" for number, line in enumerate(document.text.split("\n"), 1))
    return f"<{mark} {heading}>\n{lines}</{mark}>"
