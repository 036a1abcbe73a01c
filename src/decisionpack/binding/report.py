"""What a check finds."""

from typing import Literal, Self

from decisionpack.binding.checks.interface import Place
from decisionpack.language.words import counted
from decisionpack.model import Entry, Location, Model

Kind = Literal["rule", "contradiction", "judged", "open_question", "record", "unread"]


class Violation(Model):
    """`fingerprint` is that of the decision's question, the same in every clone."""

    kind: Kind
    message: str
    id: str = ""
    decision: str = ""
    reason: str = ""
    path: str = ""
    line: int = 1
    fingerprint: str = ""

    @classmethod
    def of(cls, entry: Entry, kind: Kind, message: str, place: Location | Place | None = None) -> Self:
        assert entry.decision
        decided = {"decision": entry.decision.order, "reason": entry.decision.reason}
        found = cls(kind=kind, message=message, id=entry.id, fingerprint=entry.question.fingerprint).but(**decided)
        return found.but(path=place.path, line=place.line) if place else found

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}: " if self.path and self.kind != "unread" else ""
        decided = f"\n  {self.id} decided: {self.decision}" if self.decision else ""
        return f"{place}{self.message}{decided}" + (f"\n  Reason: {self.reason}" if self.reason else "")


class Report(Model):
    """The tuples hold the ids of standing decisions. Each is `in_code`, `in_plan`, `judged` or `unchecked`.

    `checked` are the first two together: those that were checked without a model.
    """

    violations: tuple[Violation, ...]
    checked: tuple[str, ...]
    unchecked: tuple[str, ...]
    notes: tuple[str, ...]
    in_code: tuple[str, ...] = ()
    in_plan: tuple[str, ...] = ()
    judged: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        return not self.violations

    @property
    def summary(self) -> str:
        total = len(self.checked) + len(self.judged) + len(self.unchecked)
        return (
            f"{counted(len(self.violations), 'violation')}. {counted(total, 'decision')}: "
            f"{len(self.in_code)} checked in code, {len(self.in_plan)} only in the plan, "
            f"{len(self.judged)} judged by a model, {len(self.unchecked)} not checked."
        )
