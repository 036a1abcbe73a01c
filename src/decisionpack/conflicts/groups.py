"""Conflicting pairs gathered by what they are about: three modules that disagree on one thing are one dispute."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from decisionpack.conflicts.pairs import Clash, Pair
from decisionpack.model import Statement, fingerprint, unique


@dataclass(frozen=True)
class Side:
    value: str
    statements: tuple[Statement, ...]

    @property
    def modules(self) -> tuple[str, ...]:
        return unique(statement.module for statement in self.statements if statement.module)


@dataclass(frozen=True)
class Dispute:
    clash: Clash
    sides: tuple[Side, ...]

    @property
    def fingerprint(self) -> str:
        """A known choice is the same dispute however its statements are reworded."""
        if self.clash.role and not self.clash.role.many:
            held = {f"{side.value} {one.decision or one.module}" for side in self.sides for one in side.statements}
        else:
            held = {statement.key for side in self.sides for statement in side.statements}
        return fingerprint("conflict", self.clash.subject if self.clash.role else "", *sorted(held))


def disputes(pairs: Iterable[Pair], statements: Sequence[Statement]) -> list[Dispute]:
    """Pairs of one kind that share a statement belong together."""
    leaders: dict[tuple[str, int], tuple[str, int]] = {}

    def leader(node: tuple[str, int]) -> tuple[str, int]:
        while leaders.setdefault(node, node) != node:
            leaders[node] = leaders[leaders[node]]
            node = leaders[node]
        return node

    clashing = [(pair, pair.clash, f"{pair.clash.kind} {pair.clash.subject}") for pair in pairs if pair.clash]
    for pair, clash, about in clashing:
        leaders[leader((about, pair.a))] = leader((about, pair.b))
        if clash.kind == "field":
            # One field name in several entities is one matter.
            leaders[leader((about, pair.a))] = leader((about, -1))

    firsts: dict[tuple[str, int], Clash] = {}
    held: dict[tuple[str, int], dict[int, str]] = defaultdict(dict)
    for pair, clash, about in clashing:
        group = leader((about, pair.a))
        firsts.setdefault(group, clash)
        for position, value in zip((pair.a, pair.b), clash.values, strict=True):
            held[group].setdefault(position, value)
    return [Dispute(clash, _sides(held[group], statements)) for group, clash in firsts.items()]


def _sides(values: dict[int, str], statements: Sequence[Statement]) -> tuple[Side, ...]:
    alike: dict[tuple[str, str], list[Statement]] = defaultdict(list)
    for position, value in sorted(values.items()):
        alike[value, "" if value else statements[position].text].append(statements[position])
    return tuple(Side(value, tuple(holders)) for (value, _), holders in alike.items())
