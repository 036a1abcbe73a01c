"""The one analysis of a plan: its questions, and the edits that decisions owe it. Both are remembered.

Readers, the search for conflicts and the writer are slow to import, so they load only when something has changed.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from decisionpack.cache import remembered
from decisionpack.formats.clarifications import answer_of, clarification
from decisionpack.formats.file_names import MARKDOWN
from decisionpack.model import Entry, Location, Module, Origin, Plan, Question, Source, Statement
from decisionpack.pack.memory import Memory
from decisionpack.pack.points import relocated
from decisionpack.plans.quotes import QuoteFinder
from decisionpack.plans.sources import Sources
from decisionpack.project import Project

if TYPE_CHECKING:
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
        self, project: Project, sources: Sources, decided: Sequence[Entry], memory: Memory | None = None
    ) -> None:
        self._project = project
        self.sources = sources
        self.decided = decided
        self.memory = memory or Memory()

    @cached_property
    def plan(self) -> Plan:
        return self.sources.read()

    @cached_property
    def findings(self) -> Findings:
        def find() -> Findings:
            outline = self.plan.but(chains=(), findings=(), statements=(), modules=self._modules())
            return Findings(outline, self.writer(self.plan).all_questions(), bool(self.plan.statements))

        slot = f"findings in {self.sources.folder.resolve()} {self.sources.named}"
        return remembered(
            Findings, find, *self._inputs, self.memory.verdicts, self.memory.points, self._asked_before, slot=slot
        )

    @cached_property
    def points(self) -> list[Question]:
        """The reviewed points whose quotes are in this plan, at the lines where those stand now."""
        known = {
            entry.question.fingerprint: entry
            for entry in (*self.memory.points, *self.decided)
            if entry.question.is_reviewed
        }
        if not known:
            return []
        finder = QuoteFinder(self.sources.documents)
        return [point for entry in known.values() if (point := relocated(entry, finder))]

    def leads(self, paths: Collection[str], most: int) -> list[tuple[Location, Location]]:
        """Pairs whose wording seems to clash, with a side in one of `paths`."""

        def find() -> list[tuple[Location, Location]]:
            from decisionpack.conflicts.leads import Leads

            said = self.plan.statements
            pairs = Leads(said, self._project.catalogue).for_a_review()
            return [(said[pair.a].location, said[pair.b].location) for pair in pairs]

        found = remembered(list[tuple[Location, Location]], find, self.sources.digest, self._project.settings.catalogue)
        return [pair for pair in found if any(place.path in paths for place in pair)][:most]

    def writer(self, plan: Plan) -> "Writer":
        from decisionpack.questions import Writer

        return Writer(plan, self.decided, self._project.catalogue, self.memory.verdicts, self.points, self._recognise)

    def _recognise(self, found: list[Question]) -> list[Question]:
        from decisionpack.plans.fingerprints import recognised

        return recognised(found, self._asked_before, {candidate.file.path for candidate in self.sources.candidates})

    @cached_property
    def _asked_before(self) -> list[tuple[str, Source]]:
        entries = (*self.decided, *self.memory.undecided()) if self.sources.candidates else ()
        return [
            (entry.question.fingerprint, entry.question.source) for entry in entries if entry.question.source.locations
        ]

    def debts(self) -> list[Debt]:
        return remembered(list[Debt], lambda: self._answered() + self._overruled(self.plan), *self._inputs)

    def overruled_in(self, files: Collection[str]) -> list[Debt]:
        """The same as in `debts`, without the work for other files."""
        ours = sorted(candidate.file.path for candidate in self.sources.candidates if candidate.file.path in files)

        def find() -> list[Debt]:
            return self._overruled(self.sources.read(statements_only=True), set(ours))

        return remembered(list[Debt], find, *self._inputs, ours) if ours else []

    def suspects(self) -> list[Debt]:
        """The places whose wording only seems to go against a decision. They are worth a note, and owe nothing."""

        def find() -> list[Debt]:
            from decisionpack.conflicts.leads import Leads
            from decisionpack.conflicts.standing import overruled, with_decisions

            statements = with_decisions(self.plan.statements, self.decided)
            pairs = Leads(statements, self._project.catalogue).strong()
            return _overruling(overruled(statements, pairs, frozenset(self.plan.module_ids()), self.decided))

        if not self.decided or not self.findings.has_statements:
            return []
        return remembered(list[Debt], find, *self._inputs, "suspects")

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
        decided = {entry.uid: entry for entry in self.decided}
        unwritten = [
            Debt("answers", uid, place)
            for point in self.points
            if (uid := binding.get(point.fingerprint))
            for place in {place.path: place for place in reversed(point.source.locations)}.values()
            if place.path.casefold().endswith(MARKDOWN)
            and place.path in self.sources.documents
            and clarification(decided[uid]) not in self.sources.documents[place.path].text
        ]
        # Only decisions can be owed, so the open questions need not be known.
        findings = Analysis(self._project, self.sources, self.decided).writer(self.plan).finding_questions()
        return unwritten + [
            Debt("answers", binding[question.fingerprint], place)
            for question in findings
            if question.origin in (Origin.OPEN_QUESTION, Origin.UNDECIDED_RECORD) and question.fingerprint in binding
            for place in question.source.locations[: None if question.origin is Origin.OPEN_QUESTION else 1]
            # An answer that reads like a delay leaves its item open, though it is written.
            if not place.quote.endswith(f"Answer: {answer_of(decided[binding[question.fingerprint]])}")
        ]

    def _overruled(self, plan: Plan, files: Collection[str] | None = None) -> list[Debt]:
        from decisionpack.conflicts.declarations import declared_conflicts
        from decisionpack.conflicts.standing import losers, overruled, with_decisions

        wanted = (said for said in plan.statements if files is None or said.location.path in files)
        statements = with_decisions(wanted, self.decided)
        pairs = declared_conflicts(statements, self._project.catalogue)
        found = overruled(statements, pairs, frozenset(plan.module_ids()), self.decided)
        return _overruling([*found, *losers(statements, self.decided)])


def _overruling(found: Iterable[tuple[str, Statement]]) -> list[Debt]:
    return [Debt("overrules", question, said.location.but(quote=said.text)) for question, said in found]
