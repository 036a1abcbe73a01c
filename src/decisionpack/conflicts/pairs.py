"""Two statements, and how they clash."""

from dataclasses import dataclass

from decisionpack.language.catalogue import Choice, Role
from decisionpack.model import ConflictType, Statement

_LINES_OF_A_PASSAGE = 12


@dataclass(frozen=True)
class Clash:
    """`values` are the two sides in words, empty where only the whole sentence says it.

    For a match of wording, `needs` is how alike the two topics must be, from 0 to 1, for it to be a strong one.
    """

    kind: str
    subject: str
    values: tuple[str, str]
    why: str
    needs: float = 0
    conflict_type: ConflictType | None = None
    role: Role | None = None


@dataclass(frozen=True)
class Pair:
    """`a` and `b` are positions in a list of statements, and `a` is the lower."""

    a: int
    b: int
    clash: Clash | None = None
    score: float = 0


def rival_choices(ours: Choice, theirs: Choice, needs: float = 0) -> Clash:
    role = ours.role
    why = f"{ours.name} and {theirs.name} are rival choices of {role.name}."
    return Clash("choice", role.name, (ours.name, theirs.name), why, needs, role.conflict_type, role)


def are_comparable(first: Statement, second: Statement) -> bool:
    """Neighbours under one heading were written together, so where they differ they describe different cases."""
    if first.text == second.text or (first.decision and second.decision):
        return False
    if first.location.path != second.location.path or not first.topic:
        return True
    if first.topic.startswith("Scenario") and second.topic.startswith("Scenario"):
        return False
    return first.topic != second.topic or abs(first.location.line - second.location.line) >= _LINES_OF_A_PASSAGE
