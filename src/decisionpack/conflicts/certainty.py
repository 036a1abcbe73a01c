"""Which clashes are nearly certain in a plan of real size. There, wording alone is almost always a false alarm."""

import re

from decisionpack.conflicts.claims import Claims
from decisionpack.conflicts.clashes import Clash
from decisionpack.model import Statement

CONSTITUTION = "constitution"
# Up to here a plan is a handful of requirements, and two that look alike are about one thing.
SMALL_PLAN = 60
# How alike two demands with different amounts must be. A decision's few words can't match a sentence as closely.
_SAME_DEMAND, _SAME_AS_A_DECISION = 0.9, 0.6
# What stands before a declared choice: "Testing: " or "All services MUST use ".
_DECLARES = re.compile(r"(?:[^:]{2,25}: )?(?:.{0,40}\b(?i:uses?|adopt) (?:an? |the )?)?")


def is_nearly_certain(clash: Clash, likeness: float, *sides: tuple[Statement, Claims]) -> bool:
    statements = [statement for statement, _ in sides]
    has_a_decision = any(statement.decision for statement in statements)
    if clash.kind == "choice":
        return clash.conflict_type != "naming" and are_declared(clash, *sides)
    if clash.kind == "field":
        entities = {statement.text.partition(" has the type ")[0] for statement in statements}
        return len(entities) == 1
    if clash.kind == "amount":
        are_demands = all(statement.decision or claims.stance == "requires" for statement, claims in sides)
        return likeness >= _SAME_AS_A_DECISION if has_a_decision else are_demands and likeness >= _SAME_DEMAND
    # Two contracts give one operation different addresses.
    return clash.kind == "address" and clash.subject != "the operation"


def are_declared(clash: Clash, *sides: tuple[Statement, Claims]) -> bool:
    """Each side is there to name its choice, and doesn't just mention it."""
    return all(_declares(*side, value) for value, side in zip(clash.values, sides, strict=True))


def _declares(statement: Statement, claims: Claims, value: str) -> bool:
    if statement.decision or statement.is_an_answer or statement.text.startswith(f"Decision: {value}"):
        return True
    starts = (choice.span.start for choice in claims.choices if choice.name == value)
    return any(start and _DECLARES.fullmatch(claims.text, 0, start) for start in starts)
