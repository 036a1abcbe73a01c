"""Every item of a plan as a question, in the order in which a person should meet them."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from decisionpack.language.catalogue import Catalogue, built_in_catalogue
from decisionpack.language.footprints import with_catalogue_rules
from decisionpack.model import SEVERITIES, Entry, Finding, Plan, Question, Verdict, fingerprint, unique
from decisionpack.questions.citation_groups import with_citations_grouped
from decisionpack.questions.dispute_questions import dispute_questions
from decisionpack.questions.finding_questions import finding_question
from decisionpack.questions.gap_questions import gap_question
from decisionpack.questions.graph_questions import graph_questions
from decisionpack.questions.plan_questions import own_finding_question
from decisionpack.questions.setting import Setting, with_effects


class Writer:
    """`decided` are earlier decisions, which inform recommendations.

    `reviewed` are a model's points. `recognise` gives questions the fingerprints under which they were first asked.
    """

    def __init__(
        self,
        plan: Plan,
        decided: Iterable[Entry] = (),
        catalogue: Catalogue | None = None,
        verdicts: Iterable[Verdict] = (),
        reviewed: Iterable[Question] = (),
        recognise: Callable[[list[Question]], list[Question]] = list,
    ) -> None:
        self._plan = plan
        self._setting = Setting(plan, decided)
        self._catalogue = catalogue or built_in_catalogue()
        self._verdicts = verdicts
        self._recognise = recognise
        self._reviewed = list(reviewed)
        modules = unique([*self._setting.dependencies.order(), *plan.module_ids()])
        self._rank = {module: rank for rank, module in enumerate(modules)}

    def gap_questions(self) -> list[Question]:
        found = self._recognise(_once_each(gap_question(chain, gap, self._setting) for chain, gap in self._plan.gaps()))
        return self._recognise(with_citations_grouped(found, self._setting.decided.values(), self._setting))

    def detected_conflicts(self) -> list[Question]:
        """What no reviewer wrote down."""
        disputed = dispute_questions(self._plan, self._setting, self._catalogue, self._verdicts, self._of_findings)
        return self._recognise(_once_each([*graph_questions(self._setting.dependencies), *disputed]))

    def finding_questions(self) -> list[Question]:
        return self._reviewed + self._recognise(self._of_findings)

    @cached_property
    def _of_findings(self) -> list[Question]:
        identified = _identified(self._plan.findings)
        return _once_each(
            with_catalogue_rules(own_finding_question(finding), ())
            if finding.identity
            else finding_question(finding, identity, self._setting)
            for finding, identity in identified
        )

    def all_questions(self) -> list[Question]:
        found = [*self.gap_questions(), *self.finding_questions(), *self.detected_conflicts()]
        return sorted(found, key=self.priority)

    def priority(self, question: Question) -> tuple[int, int]:
        """A key to sort by: severity first, then module, with the modules that others depend on first."""
        ranks = (self._rank.get(module, len(self._rank)) for module in question.modules)
        return SEVERITIES.index(question.severity), min(ranks, default=len(self._rank))


def _identified(findings: Iterable[Finding]) -> Iterator[tuple[Finding, str]]:
    """A regenerated review renumbers its findings, so the id counts only where the words can't tell two apart."""
    first_with: dict[str, str] = {}
    for finding in findings:
        identity = fingerprint("finding", finding.title, finding.description, *sorted(finding.affected_modules))
        if not finding.description or first_with.setdefault(identity, finding.finding_id) != finding.finding_id:
            identity = fingerprint(identity, finding.finding_id)
        yield finding, identity


def _once_each(questions: Iterable[Question]) -> list[Question]:
    """An item that is listed twice is asked once, with both places and the higher severity."""
    merged: dict[str, Question] = {}
    for question in map(with_effects, questions):
        if earlier := merged.get(question.fingerprint):
            locations = unique(earlier.source.locations + question.source.locations)
            graver = min(earlier, question, key=lambda one: SEVERITIES.index(one.severity))
            question = graver.but(source=graver.source.but(locations=locations))
        merged[question.fingerprint] = question
    return list(merged.values())
