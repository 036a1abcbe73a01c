"""Values that statements declare outright, and the conflicts between them. Only these become questions.

Two declarations meet only if their subjects are equal, so the rest of a plan has no say in whether they conflict.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, permutations

from decisionpack.conflicts.field_types import exclude_each_other, type_in
from decisionpack.conflicts.pairs import Clash, Pair, are_comparable, rival_choices
from decisionpack.language.catalogue import Catalogue, Choice
from decisionpack.language.mentions import route_of
from decisionpack.language.quantities import quantities
from decisionpack.language.stack import named_choices
from decisionpack.language.words import parts_of
from decisionpack.model import Statement

# The readers of contracts and data models write these two.
_FIELD = re.compile(r"(?P<entity>\S*)\.(?P<name>\w+) has the type (?P<type>.+)")
_OPERATION = re.compile(r"The operation (?P<name>\w+) is (?P<address>[A-Z]+ \S+)")
# "FR-003: A booking MUST expire after 30 minutes"
_REQUIREMENT = re.compile(r"(?:[A-Z]{1,4}-\d+\w?\W+)?(?P<words>.*\b(?:MUST|SHALL|must|shall)\b.*)")
# A dispute takes in every statement that has a rival, and a few rivals of each are enough for that.
_RIVALS_OF_EACH = 3


@dataclass(frozen=True)
class Declaration:
    """`subject` and `value` are for comparing, and `name` and `shown` are the same two as a person reads them."""

    kind: str
    subject: str
    value: str
    name: str
    shown: str
    choice: Choice | None = None


def declarations_in(statement: Statement, catalogue: Catalogue) -> Iterator[Declaration]:
    if field := _FIELD.fullmatch(statement.text):
        subject = " ".join([field["entity"], *parts_of(field["name"])])
        if kind := type_in(field["type"]):
            yield Declaration("field", subject, kind, field["name"], kind)
    elif operation := _OPERATION.fullmatch(statement.text):
        name, address = operation.groups()
        yield Declaration("address", name, " ".join(route_of(address)), name, address)
    else:
        for choice in named_choices(statement.text, statement.topic, catalogue, is_an_answer=statement.is_an_answer):
            yield Declaration("choice", choice.role.name, choice.name, choice.role.name, choice.name, choice)
        if not statement.decision:
            yield from _amount_in(statement)


def declared_conflicts(statements: Sequence[Statement], catalogue: Catalogue) -> list[Pair]:
    """`statements` has any decisions last."""
    subjects: dict[tuple[str, str], dict[str, dict[int, Declaration]]] = defaultdict(lambda: defaultdict(dict))
    for position, statement in enumerate(statements):
        for declared in declarations_in(statement, catalogue):
            subjects[declared.kind, declared.subject][declared.value][position] = declared
    found: dict[tuple[int, int], Pair] = {}
    for values in subjects.values():
        for ours, theirs in permutations(values.values(), 2):
            holders = ours | theirs
            for a, b in _rivals(sorted(ours.keys() - theirs), sorted(theirs.keys() - ours), statements):
                if clash := _clash(holders[a], holders[b]):
                    found.setdefault((a, b), Pair(a, b, clash))
    return [found[positions] for positions in sorted(found)]


def _amount_in(statement: Statement) -> Iterator[Declaration]:
    """A requirement with one amount. Its subject is all of its other words, so only its very twin can meet it."""
    requirement = _REQUIREMENT.fullmatch(statement.text)
    amounts = quantities(requirement["words"]) if requirement else []
    if requirement and len(amounts) == 1 and amounts[0].bound == "exact":
        amount = amounts[0]
        subject = parts_of(requirement["words"].replace(amount.span.text, amount.dimension, 1))
        yield Declaration("amount", " ".join(subject), str(amount.amount), "", amount.span.text)


def _rivals(ours: list[int], theirs: list[int], statements: Sequence[Statement]) -> Iterator[tuple[int, int]]:
    """Each of our statements in the plan meets every decision among theirs, and a few of the others."""
    decisions = [position for position in theirs if statements[position].decision]
    for position in ours:
        said = statements[position]
        if said.decision:
            continue
        others = (other for other in theirs if are_comparable(said, statements[other]))
        for other in (*islice(others, _RIVALS_OF_EACH), *decisions):
            yield min(position, other), max(position, other)


def _clash(ours: Declaration, theirs: Declaration) -> Clash | None:
    if ours.choice and theirs.choice:
        return rival_choices(ours.choice, theirs.choice)
    values, both = (ours.shown, theirs.shown), f"both {ours.shown} and {theirs.shown}"
    if ours.kind == "address":
        why = f"The operation {ours.name} has two addresses."
        return Clash("address", ours.name, values, why, conflict_type="integration")
    if ours.kind == "amount":
        return Clash("amount", "", values, f"It can't be {both}.")
    if exclude_each_other(*values):
        return Clash("field", ours.name, values, f"{ours.name} can't be {both}.", conflict_type="data_model")
    return None
