"""What the writer knows about the plan around one item."""

from collections.abc import Iterable
from dataclasses import dataclass

from decisionpack.conflicts.dependencies import Dependencies
from decisionpack.language.words import joined, shortened
from decisionpack.model import Claim, Entry, Option, Recommendation

# Findings and gaps are read this far. The person is still shown all of the text.
_CHARACTERS_READ = 1500


@dataclass(frozen=True)
class Draft:
    """The part of a question that depends on its kind."""

    text: str
    options: tuple[Option, ...]
    recommendation: Recommendation | None = None


class Setting:
    def __init__(self, dependencies: Dependencies, decided: Iterable[Entry]) -> None:
        self.dependencies = dependencies
        self._precedents: dict[tuple[str, str], Entry] = {
            (claim.subject, claim.value): entry
            for entry in decided
            if entry.decision
            for claim in entry.decision.claims
        }

    def precedent(self, claim: Claim) -> Entry | None:
        """An earlier decision that made the same choice."""
        return self._precedents.get((claim.subject, claim.value))

    def who_depends_on(self, modules: tuple[str, ...]) -> str:
        others = [name for name in self.dependencies.dependents(modules) if name not in modules]
        if not others:
            return ""
        needed = [name for name in modules if set(self.dependencies.dependents([name])).difference(modules)]
        return f"{joined(others)} {'depends' if len(others) == 1 else 'depend'} on {joined(needed, 'or')}."


def readable(text: str) -> str:
    """The start of a text on one line, without Markdown emphasis."""
    return " ".join(text[:_CHARACTERS_READ].replace("**", "").split())


def quote(text: str, most: int = 200) -> str:
    return f"“{shortened(text, most).rstrip('.')}”"


def where(modules: Iterable[str]) -> str:
    return joined(modules) or "the plan"
