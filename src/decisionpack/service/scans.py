"""A plan's questions and conflicts without a run: nothing is written to the project or the ledger."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from decisionpack.assignments.review.coverage import Coverage, coverage, coverage_of
from decisionpack.ledger.rows import intact
from decisionpack.model import Entry, Mend, Origin, Plan, Question
from decisionpack.pack.analysis import Analysis
from decisionpack.pack.memory import Memory
from decisionpack.pack.mends import within
from decisionpack.pack.plan_folders import all_plans, from_root
from decisionpack.plans.sources import Sources
from decisionpack.project import LedgerView, Project
from decisionpack.service.mends import mends_here

__all__ = ["Scan", "analyses", "analysis_of", "coverage", "scan"]


@dataclass(frozen=True)
class Scan:
    """`decided` holds the standing decisions by their question's fingerprint. `mends` include those turned down."""

    plan: Plan
    questions: list[Question]
    decided: dict[str, Entry]
    coverage: Coverage
    warnings: list[str]
    mends: list[Mend]

    def as_json(self) -> list[dict[str, Any]]:
        return [self._item(question) for question in self.questions]

    def _item(self, question: Question) -> dict[str, Any]:
        source, entry = question.source, self.decided.get(question.fingerprint)
        return {
            "kind": source.found_as or (source.type if source.origin is Origin.GAP else "finding"),
            "severity": question.severity,
            "module": next(iter(question.modules), ""),
            "modules": list(question.modules),
            "text": source.text,
            "question": question.text,
            "locations": list(dict.fromkeys(map(str, question.places))),
            "refs": [] if source.origin is Origin.CONFLICT else list(source.refs),
            "fingerprint": question.fingerprint,
            "decided": bool(entry),
            "id": entry.id if entry else None,
            **({"by": by} if (by := question.reworded_by or source.agent) else {}),
            **({"looks_settled": True} if question.looks_settled else {}),
        }


def analysis_of(project: Project, ledger: LedgerView, sources: Sources) -> Analysis:
    decided = list(map(intact, ledger.standing(whole=True)))
    return Analysis(project, sources, decided, Memory.of(ledger))


def scan(project: Project, ledger: LedgerView, sources: Sources) -> Scan:
    analysis = analysis_of(project, ledger, sources)
    decided = {entry.question.fingerprint: entry for entry in analysis.decided}
    plan, found = analysis.findings.plan, analysis.findings.questions
    # A model's better words are in the ledger.
    asked = ledger.by_fingerprint([question.fingerprint for question in found])
    reworded = {entry.question.fingerprint: entry.question for entry in asked if entry.question.reworded_by}
    questions = [reworded.get(one.fingerprint, one).but(source=one.source, severity=one.severity) for one in found]
    present = {question.fingerprint for question in found}
    gone = [
        f"{entry.id} quotes what is not in this plan. `dpack run` withdraws it, unless another branch has those lines."
        for entry in analysis.memory.points
        if entry.is_open
        and entry.question.fingerprint not in present
        and all(place.path in sources.documents for place in entry.question.source.locations)
    ]
    coverage = coverage_of(project.root, [sources], analysis.memory.reviewed)
    prefix = from_root(project.root, sources, "")
    mends = [within(prefix, mend) for mend in mends_here(project, ledger, [sources])]
    return Scan(plan, questions, decided, coverage, [*plan.warnings, *gone], mends)


def analyses(project: Project, ledger: LedgerView, decided: Sequence[Entry]) -> list[Analysis]:
    """Of every plan of the project. Reading one raises `NoPlanError` if its folder holds none."""
    memory = Memory.of(ledger)
    return [Analysis(project, sources, decided, memory) for sources in all_plans(project, ledger)]
