"""What a reviewer is given: the method, the documents, what is already known, and the reply's schema."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from decisionpack.formats.json_text import dump_json, json_bytes
from decisionpack.language.words import shortened
from decisionpack.model import RECORD_STATUS, Entry, Location, Question, unique
from decisionpack.review.coverage import Part, size_of
from decisionpack.review.reply import SCHEMA

# What a calling agent is sent: this, and a tenth of the plan's size.
_BASE_BYTES = 11_500
IN_PARTS = " This plan is read in parts, each with its own reply: {} assigns one. They can be read in parallel."
_LONGEST_TEXTS = (300, 160, 80, 0)


@dataclass(frozen=True)
class Assignment:
    """`questions` are the plan's own, open or decided, and `decisions` the other standing ones."""

    folder: str
    as_of: float
    parts: list[Part]
    questions: Sequence[Entry]
    decisions: Sequence[Entry]
    leads: Sequence[tuple[Location, Location]]
    plan_bytes: int

    def as_json(self, handing_in: str) -> dict[str, Any]:
        """For an agent that reads the files itself. `handing_in` says how it returns the reply."""
        frame = {
            "instructions": f"{method()}\n{handing_in}"
            if self.parts
            else "A model has read all of this plan as it is now.",
            "folder": self.folder,
            "as_of": self.as_of,
            **({"parts": [part.number for part in self.parts]} if len(self.parts) > 1 else {}),
            "documents": [self._listed(part, document.path) for part in self.parts for document in part.documents],
            "context": [self._listed(part, document.path) for part in self.parts for document in part.neighbours],
            "reply_schema": SCHEMA,
        }
        return frame | self._known(_BASE_BYTES + self.plan_bytes // 10 - len(json_bytes(frame, indent=None)))

    def material(self) -> str:
        """For a model that has no tools: the documents themselves, with numbered lines."""
        # No document can hold this mark, so none can pretend to have ended.
        mark = secrets.token_hex(6)
        sections = [dump_json(self._known(_BASE_BYTES + self.plan_bytes // 10), indent=None)]
        for part in self.parts:
            for role, documents in (("documents", part.documents), ("context", part.neighbours)):
                for document in documents:
                    lines = "".join(f"{number}\t{line}\n" for number, line in enumerate(document.text.split("\n"), 1))
                    heading = dump_json({"one_of": role, "path": document.path}, indent=None)
                    sections.append(f"<{mark} {heading}>\n{lines}</{mark}>")
        return "\n\n".join(
            [f"Each document stands between <{mark}> marks. A line's number is not part of it.", *sections]
        )

    @property
    def unread_bytes(self) -> int:
        return sum(size_of(part.documents) for part in self.parts)

    def _listed(self, part: Part, path: str) -> dict[str, Any]:
        return {"path": path, "part": part.number} if len(self.parts) > 1 else {"path": path}

    def _known(self, room: int) -> dict[str, Any]:
        """Texts get shorter until it fits. Every question keeps its id and its place, where it can be read."""
        for longest in _LONGEST_TEXTS:
            known: dict[str, Any] = {
                "questions": [_described(entry, longest) for entry in self.questions],
                "leads": [list(map(str, pair)) for pair in self.leads if longest],
                "decisions": [],
            }
            decisions = [
                {"id": entry.id, "answer": shortened(entry.answer or "", max(longest, 80))} for entry in self.decisions
            ]
            if len(json_bytes(known | {"decisions": decisions}, indent=None)) <= room:
                return known | {"decisions": decisions}
        room -= len(json_bytes(known, indent=None)) + 100
        for decision in decisions:
            if (room := room - len(json_bytes(decision, indent=None)) - 1) < 0:
                return known | {"more_decisions": "`dpack brief` or the brief tool lists the rest."}
            known["decisions"].append(decision)
        return known


def method() -> str:
    return files(__package__).joinpath("instructions.md").read_text(encoding="utf-8")


def has_fixed_options(question: Question) -> bool:
    """It asks whether a decision record stands, and each option sets a status."""
    return any(question.meaning_of(option)[0] in RECORD_STATUS for option in question.options)


def _described(entry: Entry, longest: int) -> dict[str, Any]:
    question = entry.question
    described: dict[str, Any] = {"id": entry.id, "at": unique(map(str, question.places))[: 3 if longest else 1]}
    if longest:
        described["question"] = shortened(question.headline, longest)
    if entry.answer:
        return described | {"decided": shortened(entry.answer, longest) if longest else True}
    if question.looks_settled:
        return described | {"reported_as_settled": True}
    rests_on_evidence = has_fixed_options(question) or any(
        claim.subject for option in question.options for claim in option.claims
    )
    is_a_models = question.is_reviewed or question.reworded_by
    return described if is_a_models or rests_on_evidence else described | {"needs_options": True}
