"""The one analysis of a plan: its questions, and the edits that decisions owe it. Both are remembered.

Readers, the detector and the writer are slow to import, so they load only when something has changed.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from decisionpack.cache import remembered
from decisionpack.model import Entry, Location, Module, Plan, Question, Verdict
from decisionpack.plans.sources import Sources
from decisionpack.project import Project

if TYPE_CHECKING:
    from decisionpack.conflicts.detector import Detector
    from decisionpack.questions import Writer


@dataclass(frozen=True)
class Findings:
    """`plan` is without its items and statements."""

    plan: Plan
    questions: list[Question]
    has_statements: bool


@dataclass(frozen=True)
class Debt:
    """A place that the decision on `question`, a permanent id, answers or overrules."""

    kind: Literal["answers", "overrules"]
    question: str
    place: Location


class Analysis:
    def __init__(
        self, project: Project, sources: Sources, decided: Sequence[Entry], verdicts: Sequence[Verdict] = ()
    ) -> None:
        self._project = project
        self.sources = sources
        self.decided = decided
        self.verdicts = verdicts

    @cached_property
    def plan(self) -> Plan:
        return self.sources.read()

    @cached_property
    def findings(self) -> Findings:
        def find() -> Findings:
            outline = self.plan.but(chains=(), findings=(), statements=(), modules=self._modules())
            return Findings(outline, self.writer(self.plan).all_questions(), bool(self.plan.statements))

        slot = f"findings {self.sources.folder.resolve()} {self.sources.named}"
        return remembered(Findings, find, *self._inputs, self.verdicts, slot=slot)

    def writer(self, plan: Plan) -> "Writer":
        from decisionpack.questions import Writer

        return Writer(plan, self.decided, self.detector(plan), self.verdicts)

    def detector(self, plan: Plan) -> "Detector":
        from decisionpack.pack.detection import RememberingDetector

        return RememberingDetector(self._project, plan.statements, self.decided)

    def debts(self) -> list[Debt]:
        return remembered(list[Debt], lambda: self._answered() + self._overruled(self.plan), *self._inputs)

    def overruled_in(self, files: Collection[str]) -> list[Debt]:
        """The same as in `debts`, without the work for other files."""
        ours = sorted(candidate.file.path for candidate in self.sources.candidates if candidate.file.path in files)

        def find() -> list[Debt]:
            return self._overruled(self.sources.read(statements_only=True), set(ours))

        return remembered(list[Debt], find, *self._inputs, ours) if ours else []

    @property
    def _inputs(self) -> tuple[object, ...]:
        return self.sources.digest, self.decided, self._project.settings.catalogue

    def _modules(self) -> tuple[Module, ...]:
        declared = {module.module_id: module for module in self.plan.modules}
        return tuple(declared.get(name) or Module(module_id=name) for name in self.plan.module_ids())

    def _answered(self) -> list[Debt]:
        binding = {
            entry.question.fingerprint: entry.uid for entry in self.decided if entry.decision and entry.decision.binds
        }
        return [
            Debt("answers", binding[finding.identity], place)
            for finding in self.plan.findings
            if finding.kind and finding.identity in binding
            for place in (finding.locations if finding.kind == "open_question" else finding.locations[:1])
        ]

    def _overruled(self, plan: Plan, files: Collection[str] | None = None) -> list[Debt]:
        from decisionpack.conflicts.standing import overruled

        modules = frozenset(plan.module_ids())
        found = overruled(
            self.detector(plan), modules, self.decided, lambda said: files is None or said.location.path in files
        )
        return [Debt("overrules", question, said.location.but(quote=said.text)) for question, said in found]
