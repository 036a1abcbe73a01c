"""What a check finds."""

from typing import Literal

from decisionpack.language.words import counted
from decisionpack.model import Model


class Violation(Model):
    kind: Literal["rule", "contradiction", "open_question", "record", "unread"]
    message: str
    id: str = ""
    decision: str = ""
    reason: str = ""
    path: str = ""
    line: int = 1

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}: " if self.path else ""
        decided = f"\n  {self.id} decided: {self.decision}" if self.decision else ""
        return f"{place}{self.message}{decided}" + (f"\n  Reason: {self.reason}" if self.reason else "")


class Report(Model):
    """`checked` and `unchecked` are the ids of standing decisions. Only a reader can hold work against the latter."""

    violations: tuple[Violation, ...]
    checked: tuple[str, ...]
    unchecked: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def ok(self) -> bool:
        return not self.violations

    @property
    def summary(self) -> str:
        return (
            f"{counted(len(self.violations), 'violation')}. Checked {counted(len(self.checked), 'decision')}; "
            f"{len(self.unchecked)} could not be checked, for want of a rule or a claim that applies here."
        )
