"""The ways in which the wording of two statements can clash."""

import re
from collections.abc import Iterator
from itertools import product

from decisionpack.conflicts.claims import Claims
from decisionpack.conflicts.field_types import exclude_each_other
from decisionpack.conflicts.pairs import Clash, rival_choices
from decisionpack.language.concepts import concepts
from decisionpack.language.mentions import route_of
from decisionpack.language.quantities import Quantity

# Where a role may have several choices: how alike the topics must be if no side, one or both claim to be the only one.
_RIVAL_OF_SEVERAL = (0.22, 0.05, 0.0)
# Opposed stances, and how alike their topics must be.
_OPPOSED = {
    ("makes optional", "requires"): 0.22,
    ("forbids", "requires"): 0.25,
    ("allows", "forbids"): 0.3,
    ("forbids", "makes optional"): 0.3,
    ("does", "forbids"): 0.32,
}
_ACTORS = frozenset(
    concepts(
        "admin customer seller staff guest owner manager viewer editor patient doctor student teacher "
        "driver member partner"
    )
)
_EVERYONE = re.compile(r"\b(?:anyone|nobody|no one|everyone)\b")
_FEW_WORDS = 3
_CONSTANT = re.compile(r"\b[A-Z][A-Z_]{2,}\b")
# "state = 'LOST'"
_ASSIGNMENT = re.compile(rf"(\w+) (?:=|is|to|of) ['\"`]?({_CONSTANT.pattern})")


def clashes(ours: Claims, theirs: Claims) -> Iterator[Clash]:
    """The surest kinds first."""
    for find in (_choices, _fields, _unlisted_values, _addresses, _amounts, _stances):
        yield from find(ours, theirs)


def scopes_differ(ours: Claims, theirs: Claims, clash: Clash) -> bool:
    """Another environment or purpose, or the same thing of another kind: "midterm papers" and "final papers"."""
    # A test runner is about tests wherever it runs.
    if ours.environments.isdisjoint(theirs.environments) and "test" not in clash.subject:
        return True

    def are_apart(our_words: frozenset[str], their_words: frozenset[str]) -> bool:
        return bool(our_words and their_words) and not (our_words & theirs.topic or their_words & ours.topic)

    if are_apart(ours.purposes, theirs.purposes):
        return True
    is_project_wide = clash.kind in ("address", "name") or (clash.role and not clash.role.many)
    nouns = {*ours.subject, *theirs.subject} & ours.qualifiers.keys() & theirs.qualifiers.keys()
    return not is_project_wide and any(are_apart(ours.qualifiers[noun], theirs.qualifiers[noun]) for noun in nouns)


def _choices(ours: Claims, theirs: Claims) -> Iterator[Clash]:
    for first, second in product(ours.choices, theirs.choices):
        in_both = {choice.name for choice in ours.choices} & {choice.name for choice in theirs.choices}
        if first.role.name == second.role.name and in_both.isdisjoint((first.name, second.name)):
            needs = _RIVAL_OF_SEVERAL[ours.is_exclusive + theirs.is_exclusive] if first.role.many else 0
            yield rival_choices(first, second, needs)


def _fields(ours: Claims, theirs: Claims) -> Iterator[Clash]:
    for first, second in product(ours.fields, theirs.fields):
        have_entities = first.entity and second.entity
        if have_entities and first.entity != second.entity:
            continue
        if first.name == second.name and exclude_each_other(first.type, second.type):
            why = f"{first.written} can't be both {first.type} and {second.type}."
            needs = 0 if "_" in first.name or have_entities else 0.1
            yield Clash("field", first.written, (first.type, second.type), why, needs, "data_model")
        # A model's column and a contract's key are often spelled by different conventions on purpose.
        elif len(ours.fields) == len(theirs.fields) == 1 and not have_entities and first.written != second.written:
            is_the_only_name = (ours.is_exclusive or theirs.is_exclusive) and not (first.type or second.type)
            if is_the_only_name or set(concepts(first.name)) == set(concepts(second.name)):
                why = f"One field is called both {first.written} and {second.written}."
                yield Clash("name", "the field", (first.written, second.written), why, 0.2, "naming")


def _unlisted_values(ours: Claims, theirs: Claims) -> Iterator[Clash]:
    """One lists all of a field's values, and the other uses a value that is not among them."""
    for listing, using in ((ours, theirs), (theirs, ours)):
        listed = _CONSTANT.findall(listing.text.partition("one of")[2])
        used = _ASSIGNMENT.search(using.text) if len(listed) > 1 else None
        if used and used[2] not in listed and used[1] in listing.text:
            why = f"{used[2]} is not among the values of {used[1]}."
            yield Clash("value", used[1], ("", ""), why, 0.15, "data_model")


def _addresses(ours: Claims, theirs: Claims) -> Iterator[Clash]:
    if not (ours.address and theirs.address):
        return
    (our_method, our_path), (their_method, their_path) = route_of(ours.address), route_of(theirs.address)
    methods = {our_method, their_method} - {""}
    is_a_read_and_a_write = len(methods) == 2 and "GET" in methods
    if (our_path != their_path or len(methods) == 2) and not is_a_read_and_a_write:
        needs = 0.15 if ours.is_exclusive or theirs.is_exclusive else 0.4
        values = ours.address, theirs.address
        yield Clash("address", "the operation", values, "One operation has two addresses.", needs, "integration")


def _amounts(ours: Claims, theirs: Claims) -> Iterator[Clash]:
    pairs = [pair for pair in product(ours.amounts, theirs.amounts) if _are_comparable(*pair)]
    if pairs and all(_exclude(*pair) for pair in pairs):
        first, second = pairs[0]
        values = _worded(first), _worded(second)
        # One shared word, such as "expire", may be all that two different things have in common.
        is_thin = len(ours.topic & theirs.topic) < 2 and not first.dimension.startswith("count:")
        needs = 0.45 if len(pairs) > 1 or is_thin else 0.18
        yield Clash("amount", "", values, f"It can't be both {values[0]} and {values[1]}.", needs)


def _are_comparable(first: Quantity, second: Quantity) -> bool:
    dimensions = {first.dimension, second.dimension}
    if all(dimension.startswith("count:") for dimension in dimensions):
        nouns = [concepts(amount.dimension.removeprefix("count:")) for amount in (first, second)]
        return nouns[0] == nouns[1] and any(nouns[0])
    return len(dimensions) == 1 or dimensions in ({"rate", "time"}, {"time", "workdays"})


def _exclude(first: Quantity, second: Quantity) -> bool:
    if {first.dimension, second.dimension} == {"rate", "time"}:
        # "12 a minute" against "every 5 minutes".
        return first.bound == second.bound == "exact" and abs(first.amount * second.amount - 1) > 0.01
    low, high = sorted((first, second), key=lambda amount: amount.amount)
    return not first.equals(second) and low.bound != "min" and high.bound != "max"


def _worded(amount: Quantity) -> str:
    return {"max": "at most ", "min": "at least ", "exact": ""}[amount.bound] + amount.span.text


def _stances(ours: Claims, theirs: Claims) -> Iterator[Clash]:
    stances = min(ours.stance, theirs.stance), max(ours.stance, theirs.stance)
    if stances not in _OPPOSED or ("forbids" in stances and (ours.amounts or theirs.amounts)):
        return
    if not _are_other_matters(ours, theirs):
        yield Clash("stance", "", ("", ""), f"One {ours.stance} what the other {theirs.stance}.", _OPPOSED[stances])


def _are_other_matters(ours: Claims, theirs: Claims) -> bool:
    our_words, their_words = ours.topic | ours.mentioned, theirs.topic | theirs.mentioned
    only_ours, only_theirs = our_words - their_words, their_words - our_words
    # "Never log tokens" and "Logs are JSON" share one word, and each says something else of it.
    if len(our_words & their_words) < 2 and only_ours and only_theirs:
        return True
    if _EVERYONE.search(f"{ours.text} {theirs.text}"):
        return False
    # "Guests can't edit" leaves room for "Admins can edit", and "premium members" are not "free listeners".
    have_other_actors = bool(only_ours & _ACTORS and only_theirs & _ACTORS)
    subject_words = 1 if len(only_ours | only_theirs) <= _FEW_WORDS else 2
    return have_other_actors or (
        only_ours.issuperset(ours.subject[:subject_words]) and only_theirs.issuperset(theirs.subject[:subject_words])
    )
