"""What a reviewer is told of the questions and decisions that there are already, within a size."""

from collections.abc import Sequence
from typing import Any

from decisionpack.formats.json_text import json_bytes
from decisionpack.language.words import shortened
from decisionpack.model import RECORD_STATUS, Entry, Location, Mend, Question, unique

_LONGEST_TEXTS = (300, 160, 80, 0)


def what_is_known(
    questions: Sequence[Entry],
    mends: Sequence[Mend],
    others: Sequence[Entry],
    leads: Sequence[tuple[Location, Location]],
    room: int,
) -> dict[str, Any]:
    """Texts get shorter until it fits. Every question and mend keeps its id and its place, where it can be read."""
    for longest in _LONGEST_TEXTS:
        known: dict[str, Any] = {
            "questions": [_described(entry, longest) for entry in questions],
            "leads": [list(map(str, pair)) for pair in leads if longest],
            "decisions": [],
        }
        if mends:
            known["mends"] = [_described_mend(mend, longest) for mend in mends]
        decisions = [{"id": entry.id, "answer": shortened(entry.answer or "", max(longest, 80))} for entry in others]
        if len(json_bytes(known | {"decisions": decisions}, indent=None)) <= room:
            return known | {"decisions": decisions}
    room -= len(json_bytes(known, indent=None)) + 100
    for decision in decisions:
        if (room := room - len(json_bytes(decision, indent=None)) - 1) < 0:
            return known | {"more_decisions": "`dpack brief` or the brief tool lists the rest."}
        known["decisions"].append(decision)
    return known


def has_fixed_options(question: Question) -> bool:
    """It asks whether a decision record stands, and each option sets a status."""
    return any(question.meaning_of(option)[0] in RECORD_STATUS for option in question.options)


def _described_mend(mend: Mend, longest: int) -> dict[str, Any]:
    described: dict[str, Any] = {"id": mend.id, "at": mend.places[: 3 if longest else 1]}
    if longest:
        described["what"] = shortened(mend.what, longest)
    return described | {"turned_down": True} if mend.turned_down_by else described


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
