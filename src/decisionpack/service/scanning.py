"""A plan's questions and conflicts without a run: nothing is written to the project or the ledger."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from decisionpack.binding.records import standing_here
from decisionpack.errors import NoPlanError
from decisionpack.ledger import Ledger
from decisionpack.ledger.rows import intact
from decisionpack.model import Entry, Module, Plan, Question
from decisionpack.pack.analysis import Analysis
from decisionpack.pack.tracker import all_verdicts
from decisionpack.plans.sources import Sources
from decisionpack.project import Project
from decisionpack.service.plans import all_plans


@dataclass(frozen=True)
class Scan:
    """`decided` holds the standing decisions by their question's fingerprint."""

    plan: Plan
    questions: list[Question]
    decided: dict[str, Entry]

    def as_json(self) -> list[dict[str, Any]]:
        return [self._item(question) for question in self.questions]

    def _item(self, question: Question) -> dict[str, Any]:
        source, entry = question.source, self.decided.get(question.fingerprint)
        return {
            "kind": source.found_as or (source.type if source.kind == "gap" else "finding"),
            "severity": question.severity,
            "module": next(iter(question.modules), ""),
            "modules": list(question.modules),
            "text": source.text,
            "question": question.text,
            "locations": list(dict.fromkeys(map(str, source.locations))),
            "refs": [] if source.found_as == "conflict" else list(source.refs),
            "fingerprint": question.fingerprint,
            "decided": bool(entry),
            "id": entry.id if entry else None,
        }


def analysis_of(project: Project, ledger: Ledger, sources: Sources) -> Analysis:
    decided = list(map(intact, standing_here(project.root, ledger)))
    return Analysis(project, sources, decided, all_verdicts(ledger))


def scan(project: Project, ledger: Ledger, sources: Sources) -> Scan:
    analysis = analysis_of(project, ledger, sources)
    decided = {entry.question.fingerprint: entry for entry in analysis.decided}
    return Scan(analysis.findings.plan, analysis.findings.questions, decided)


def analyses(project: Project, ledger: Ledger, decided: Sequence[Entry]) -> list[Analysis]:
    """Of every plan of the project. Reading one raises `NoPlanError` if its folder holds none."""
    verdicts = all_verdicts(ledger)
    return [Analysis(project, sources, decided, verdicts) for sources in all_plans(project, ledger)]


def modules_of(project: Project, ledger: Ledger) -> Iterator[Module]:
    for analysis in analyses(project, ledger, standing_here(project.root, ledger)):
        with suppress(NoPlanError):
            yield from analysis.findings.plan.modules
