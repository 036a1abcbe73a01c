"""What the writer knows about the plan around one item."""

from collections.abc import Iterable
from dataclasses import dataclass

from decisionpack.conflicts.dependencies import Dependencies
from decisionpack.language.footprints import folders_of
from decisionpack.language.words import joined, shortened
from decisionpack.model import (
    Claim,
    ConflictType,
    Entry,
    Finding,
    Layer,
    Option,
    Origin,
    Plan,
    Question,
    Recommendation,
    Source,
)

# Findings and gaps are read this far. The person is still shown all of the text.
_CHARACTERS_READ = 1500


@dataclass(frozen=True)
class Draft:
    """The part of a question that depends on its kind."""

    text: str
    options: tuple[Option, ...]
    recommendation: Recommendation | None = None

    def about(self, finding: Finding, context: list[str], kind: ConflictType, layers: tuple[Layer, ...]) -> Question:
        """`layers` are for the options that name none."""
        return Question(
            fingerprint=finding.identity,
            text=self.text,
            context="\n".join(context),
            options=tuple(option.but(layers=option.layers or layers) for option in self.options),
            recommendation=self.recommendation,
            severity=finding.severity,
            modules=finding.affected_modules,
            source=Source.of(
                Origin.FINDING,
                type=finding.category,
                found_as=finding.kind,
                ref=finding.finding_id,
                text=finding.description,
                locations=finding.locations,
                refs=finding.refs,
                conflict_type=kind,
            ),
        )


class Setting:
    def __init__(self, plan: Plan, decided: Iterable[Entry]) -> None:
        self.dependencies = Dependencies(plan.modules)
        self.decided = {entry.uid: entry for entry in decided}
        # Declared modules are folders of code. A spec folder's are features, which all share the code.
        self._code_modules = {module.module_id for module in plan.modules if module.locations}
        self._precedents: dict[tuple[str, str], Entry] = {
            (claim.subject, claim.value): entry
            for entry in self.decided.values()
            if entry.decision
            for claim in entry.decision.claims
        }

    def code_of(self, modules: tuple[str, ...]) -> tuple[str, ...]:
        """The globs of these modules' code. Empty stands for all of it."""
        is_all = self._code_modules.isdisjoint(modules) or self._code_modules.issubset(modules)
        return () if is_all else folders_of(modules)

    def precedent(self, claim: Claim) -> Entry | None:
        """An earlier decision that made the same choice."""
        return self._precedents.get((claim.subject, claim.value))

    def who_depends_on(self, modules: tuple[str, ...]) -> str:
        others = [name for name in self.dependencies.dependents(modules) if name not in modules]
        if not others:
            return ""
        needed = [name for name in modules if set(self.dependencies.dependents([name])).difference(modules)]
        return f"{joined(others)} {'depends' if len(others) == 1 else 'depend'} on {joined(needed, 'or')}."


def with_effects(question: Question) -> Question:
    """A finding's option that names no effect is an order. Saying so keeps its label from being read for one."""
    if not question.origin.is_a_finding:
        return question
    return question.but(options=tuple(option.but(effect=option.effect or "choose") for option in question.options))


def readable(text: str) -> str:
    """The start of a text on one line, without Markdown emphasis."""
    return " ".join(text[:_CHARACTERS_READ].replace("**", "").split())


def quote(text: str, most: int = 200) -> str:
    return f"“{shortened(text, most).rstrip('.')}”"


def where(modules: Iterable[str]) -> str:
    return joined(modules) or "the plan"
