"""A plan's questions without a run: nothing is written."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from decisionpack.model import Entry, Plan, Question
from decisionpack.pack.tracker import Tracker
from decisionpack.plans import read_plan
from decisionpack.project import Project
from decisionpack.questions import Writer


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


def scan(project: Project, folder: Path, documents: Sequence[str], decided: Sequence[Entry]) -> Scan:
    plan = read_plan(folder, documents)
    ledger = project.as_agent("dpack", "scan")
    writer = Writer(plan, decided, project.catalogue, Tracker(ledger, project.pack_key(folder)).state().verdicts)
    return Scan(plan, writer.all_questions(), {entry.question.fingerprint: entry for entry in decided})
