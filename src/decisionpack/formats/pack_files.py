"""The Decision Pack's three output files."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import ConfigDict, Field
from pydantic.dataclasses import dataclass

from decisionpack.formats.file_names import QUESTION_FILES
from decisionpack.model import (
    LAYERS,
    ConflictType,
    Decision,
    Entry,
    Layer,
    Model,
    Origin,
    Question,
    Severity,
    letter,
    now,
    timestamp,
    unique,
)

Timestamp = Annotated[str, Field(pattern=r"^\d{4}-\d\d-\d\d", description="ISO 8601")]
Count = Annotated[int, Field(strict=True)]


@dataclass(frozen=True, slots=True, config=ConfigDict(extra="forbid", defer_build=True))
class PackOption:
    """A slotted class, since a large pack holds tens of thousands."""

    option_id: str
    label: str
    impact: str


class SourceGap(Model):
    story_id: str
    gap_type: str
    severity: Severity


class ConflictSource(Model):
    finding_id: str
    modules_involved: tuple[str, ...]
    conflict_type: ConflictType


class PackQuestion(Model):
    question_id: str
    question_text: str
    options: tuple[PackOption, ...]
    recommended_option: str | None
    context: str


class GapQuestion(PackQuestion):
    source_gap: SourceGap


class ConflictQuestion(PackQuestion):
    conflict_source: ConflictSource


class GapsQuestions(Model):
    generated_at: Timestamp
    questions: tuple[GapQuestion, ...]


class ConflictsQuestions(Model):
    generated_at: Timestamp
    questions: tuple[ConflictQuestion, ...]


class PackDecision(Model):
    question_id: str
    selected_option: str
    reasoning: str
    impact_summary: str
    affects_modules: tuple[str, ...]
    affects_layers: tuple[Layer, ...]


class DecisionsSummary(Model):
    total_questions: Count
    total_gap_decisions: Count
    total_conflict_decisions: Count
    modules_affected: tuple[str, ...]
    layers_affected: tuple[Layer, ...]


class Decisions(Model):
    generated_at: Timestamp
    decided_by: str
    gap_decisions: tuple[PackDecision, ...]
    conflict_decisions: tuple[PackDecision, ...]
    summary: DecisionsSummary


def questions_document(name: str, entries: Sequence[Entry]) -> dict[str, Any]:
    questions = [question_document(entry) for entry in entries if entry.question.source.kind == QUESTION_FILES[name]]
    return {"generated_at": timestamp(now()), "questions": questions}


def decisions_document(entries: Sequence[Entry], person: str) -> dict[str, Any]:
    """`person` stands as the decider only when there was nothing to decide."""
    decided = [(entry, entry.decision) for entry in entries if entry.decision]
    gaps = [_decision(entry, made) for entry, made in decided if entry.question.origin is Origin.GAP]
    conflicts = [_decision(entry, made) for entry, made in decided if entry.question.origin is not Origin.GAP]
    return {
        "generated_at": timestamp(now()),
        "decided_by": ", ".join(unique(made.by for _, made in decided)) or person,
        "gap_decisions": gaps,
        "conflict_decisions": conflicts,
        "summary": {
            "total_questions": len(entries),
            "total_gap_decisions": len(gaps),
            "total_conflict_decisions": len(conflicts),
            "modules_affected": sorted({module for _, made in decided for module in made.modules}),
            "layers_affected": [layer for layer in LAYERS if any(layer in made.layers for _, made in decided)],
        },
    }


def context_suffix(question: Question) -> str:
    """The format has no field for a recommendation's reason, so the context ends with it."""
    advice = question.recommendation
    return f"\nRecommended: {letter(advice.option)}. {advice.reason}" if advice and advice.reason else ""


def question_document(entry: Entry) -> dict[str, Any]:
    question, source = entry.question, entry.question.source
    origin: dict[str, Any]
    if source.origin is Origin.GAP:
        origin = {"source_gap": {"story_id": source.ref, "gap_type": source.type, "severity": question.severity}}
    else:
        origin = {
            "conflict_source": {
                "finding_id": source.ref,
                "modules_involved": list(question.modules),
                "conflict_type": source.conflict_type,
            }
        }
    return {
        "question_id": entry.id,
        **origin,
        "question_text": question.text,
        "options": [
            {"option_id": letter(index), "label": option.label, "impact": option.impact}
            for index, option in enumerate(question.options)
        ],
        "recommended_option": letter(question.recommendation.option) if question.recommendation else None,
        "context": question.context + context_suffix(question),
    }


def _decision(entry: Entry, decision: Decision) -> dict[str, Any]:
    # Downstream agents read this file alone, so the summary holds the order as well as its impact.
    summary = f"{decision.order.rstrip('.')}. {decision.impact}" if decision.label else decision.text
    return {
        "question_id": entry.id,
        "selected_option": decision.option_id,
        "reasoning": decision.reason,
        "impact_summary": summary,
        "affects_modules": list(decision.modules),
        "affects_layers": list(decision.layers),
    }
