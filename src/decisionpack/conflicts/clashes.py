"""Whether two statements can both hold. A clash needs one subject, one scope, and values that exclude each other."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from decisionpack.conflicts.claims import EXCLUSIVE, Claims, Field
from decisionpack.language.catalogue import Role
from decisionpack.language.concepts import concepts
from decisionpack.language.quantities import Quantity
from decisionpack.language.words import terms
from decisionpack.model import ConflictType

# No clash needs less than this, unless it needs nothing.
LEAST_NEED = 0.05
# Types that one value can have at once.
_COMPATIBLE = {
    frozenset(("a text", other))
    for other in ("a UUID", "a ULID", "an ISO date", "an enum", "a day-first date", "a month-first date")
}
_COMPATIBLE |= {frozenset(("an integer", "a Unix time"))}
# Opposed stances, and how alike their topics must be.
_OPPOSED = {
    ("requires", "waives"): 0.22,
    ("forbids", "requires"): 0.25,
    ("forbids", "permits"): 0.3,
    ("forbids", "waives"): 0.3,
    ("forbids", "states"): 0.32,
}
_OPERATION = re.compile(r"The operation (\w+) is ")
_STATUS_CODE = re.compile(
    r"\b(?:returns?|responds?|expects?|with|HTTP|status|code)(?: an?)? (20[0-4]|4[0-2]\d)\b(?! ?(?:ms|[KMG]B|%))"
)
_CONSTANT = re.compile(r"\b[A-Z][A-Z_]{2,}\b")
_ACTORS = frozenset(
    concepts(
        "admin customer seller staff guest owner manager viewer editor patient doctor student teacher driver member "
        "partner"
    )
)


@dataclass(frozen=True)
class Clash:
    """`values` are the two sides in words, empty where only the whole sentence says it. `needs` is how alike the
    statements' topics must be, from 0 to 1, for the clash to be sure."""

    kind: str
    subject: str
    values: tuple[str, str]
    why: str
    needs: float
    conflict_type: ConflictType | None = None
    role: Role | None = None


def clashes(one: Claims, other: Claims) -> Iterator[Clash]:
    """The surest kinds first."""
    yield from _choices(one, other)
    yield from _fields(one, other)
    yield from _described_fields(one, other)
    yield from _unlisted_values(one, other)
    yield from _addresses(one, other)
    yield from _status_codes(one, other)
    yield from _amounts(one, other)
    yield from _stances(one, other)
    yield from _products(one, other)


def anchored_clashes(one: Claims, other: Claims) -> Iterator[Clash]:
    """The kinds that can be sure however little else the statements share, in the same order."""
    yield from _choices(one, other)
    yield from _fields(one, other)
    yield from _addresses(one, other)


def scopes_differ(one: Claims, other: Claims, clash: Clash) -> bool:
    """Another environment, or the same thing of another kind: "midterm papers" and "final papers"."""
    # A statement that names no environment is about production. A test runner is about tests wherever it runs.
    places = [claims.environments or {"production"} for claims in (one, other)]
    if places[0].isdisjoint(places[1]) and "test" not in clash.subject:
        return True
    if (
        one.purposes
        and other.purposes
        and one.purposes.isdisjoint(other.topic)
        and other.purposes.isdisjoint(one.topic)
    ):
        return True
    is_project_wide = clash.role and not clash.role.many
    for head in (
        one.kinds.keys() & other.kinds.keys() if not is_project_wide and clash.kind not in ("address", "name") else ()
    ):
        (ours, is_our_subject), (theirs, is_their_subject) = one.kinds[head], other.kinds[head]
        if (is_our_subject or is_their_subject) and ours.isdisjoint(other.topic) and theirs.isdisjoint(one.topic):
            return True
    return False


def _choices(one: Claims, other: Claims) -> Iterator[Clash]:
    for ours in one.choices:
        for theirs in other.choices:
            role = ours.role
            named_by_both = any(choice.name == theirs.name for choice in one.choices) or any(
                choice.name == ours.name for choice in other.choices
            )
            if role.name == theirs.role.name and not named_by_both:
                exclusive = sum(bool(EXCLUSIVE.search(claims.text)) for claims in (one, other))
                needs = (0.22, LEAST_NEED, 0.0)[exclusive] if role.many else 0.0
                why = f"{ours.name} and {theirs.name} are rival choices of {role.name}."
                yield Clash("choice", role.name, (ours.name, theirs.name), why, needs, role.conflict_type, role)


def _fields(one: Claims, other: Claims) -> Iterator[Clash]:
    for ours in one.fields:
        for theirs in other.fields:
            if ours.entity and theirs.entity and ours.entity != theirs.entity:
                continue
            types = {ours.type, theirs.type}
            if ours.name == theirs.name and len(types) == 2 and all(types) and frozenset(types) not in _COMPATIBLE:
                is_specific = "_" in ours.name or (ours.entity and theirs.entity)
                why = f"{ours.written} can't be both {ours.type} and {theirs.type}."
                yield Clash(
                    "field", ours.written, (ours.type, theirs.type), why, 0.0 if is_specific else 0.1, "data_model"
                )
            elif len(one.fields) == len(other.fields) == 1 and _are_rival_names(ours, theirs, one, other):
                why = f"One field is called both {ours.written} and {theirs.written}."
                yield Clash("name", "the field", (ours.written, theirs.written), why, 0.2, "naming")


def _described_fields(one: Claims, other: Claims) -> Iterator[Clash]:
    """One statement names the field, and the other describes it: "Room.number" and "each room's number"."""
    for named, described in ((one, other), (other, one)):
        types = {named.type, described.type}
        for field in named.fields if not described.fields and len(types) == 2 and all(types) else ():
            words = set(filter(None, concepts(f"{field.entity} {field.name}")))
            if field.type and words and words <= described.topic and frozenset(types) not in _COMPATIBLE:
                why = f"{field.written} can't be both {one.type} and {other.type}."
                yield Clash("field", field.written, (one.type, other.type), why, 0.15, "data_model")


def _unlisted_values(one: Claims, other: Claims) -> Iterator[Clash]:
    """One lists all of a field's values, and the other uses a value that is not among them."""
    for listing, using in ((one, other), (other, one)):
        listed = _CONSTANT.findall(listing.text.partition("one of")[2])
        used = re.search(r"(\w+) (?:=|is|to|of) ['\"`]?([A-Z][A-Z_]{2,})\b", using.text) if len(listed) > 1 else None
        if used and used[2] not in listed and re.search(rf"\b{used[1]}\b", listing.text):
            yield Clash(
                "value", used[1], ("", ""), f"{used[2]} is not among the values of {used[1]}.", 0.15, "data_model"
            )


def _are_rival_names(ours: Field, theirs: Field, one: Claims, other: Claims) -> bool:
    """Two spellings of one word; or two untyped names, where one is said to be the only one."""
    is_code = (
        not ours.written.islower() or not theirs.written.islower() or ("_" in ours.written and "_" in theirs.written)
    )
    is_sole = re.search(r"\b(?:no other|only|just|alone)\b", f"{one.text} {other.text}") and not (
        ours.type or theirs.type
    )
    # A model's column and a contract's key are often spelled by different conventions on purpose.
    is_code = is_code and not (ours.entity and theirs.entity)
    return (
        is_code
        and ours.written != theirs.written
        and bool(is_sole or set(concepts(ours.name)) == set(concepts(theirs.name)))
    )


def _addresses(one: Claims, other: Claims) -> Iterator[Clash]:
    if (
        len(one.addresses) != 1
        or len(other.addresses) != 1
        or len({bool(re.match(r"(\w+ )?/", c.addresses[0])) for c in (one, other)}) > 1
    ):
        return
    (method, path), (other_method, other_path) = (_route(claims.addresses[0]) for claims in (one, other))
    if path == other_path and (method == other_method or not (method and other_method)):
        return
    if (named := [_OPERATION.match(claims.text) for claims in (one, other)]) != [None, None]:
        if named[0] and named[1] and named[0][1] == named[1][1]:
            why = f"The operation {named[0][1]} has two addresses."
            yield Clash("address", named[0][1], (one.addresses[0], other.addresses[0]), why, 0, "integration")
        return
    # Reading and writing are different operations, and so are two addresses whose sentences share only their paths.
    in_paths = set(concepts(f"{one.addresses[0]} {other.addresses[0]}"))
    prose = [
        set(filter(None, concepts(claims.text.replace(claims.addresses[0].rpartition(" ")[2], ""))))
        for claims in (one, other)
    ]
    ends = set(concepts(f"{path.rpartition('/')[2]} {other_path.rpartition('/')[2]}"))
    shared = (prose[0] & prose[1]) - (in_paths - ends) - set(concepts("get post put patch delete endpoint"))
    if shared and not (method and other_method and (method == "GET") != (other_method == "GET")):
        exclusive = EXCLUSIVE.search(one.text) or EXCLUSIVE.search(other.text)
        values = one.addresses[0], other.addresses[0]
        needs = 0.15 if exclusive else 0.4 if prose[0] != prose[1] else 0.0
        yield Clash("address", "the operation", values, "One operation has two addresses.", needs, "integration")


def _status_codes(one: Claims, other: Claims) -> Iterator[Clash]:
    ours, theirs = (_STATUS_CODE.findall(claims.text) for claims in (one, other))
    if len(ours) == len(theirs) == 1 and ours != theirs and ours[0][0] == theirs[0][0]:
        why = f"One response can't be both {ours[0]} and {theirs[0]}."
        yield Clash("status", "the status code", (ours[0], theirs[0]), why, 0.45, "integration")


def _route(address: str) -> tuple[str, str]:
    method, _, path = address.rpartition(" ")
    return method, re.sub(r"\{[^}]*\}|:\w+|<[^>]*>", "{}", path).rstrip("/").removeprefix("/api")


def _amounts(one: Claims, other: Claims) -> Iterator[Clash]:
    pairs = [(ours, theirs) for ours in one.amounts for theirs in other.amounts if _comparable(ours, theirs)]
    if pairs and all(_exclude(ours, theirs) for ours, theirs in pairs):
        ours, theirs = pairs[0]
        values = _worded(ours), _worded(theirs)
        # One shared word, such as "expire", may be all that two different things have in common.
        is_thin = len(one.topic & other.topic) < 2 and not ours.dimension.startswith("count:")
        needs = 0.45 if len(pairs) > 1 or is_thin else 0.18
        yield Clash("amount", "", values, f"It can't be both {values[0]} and {values[1]}.", needs)


def _comparable(ours: Quantity, theirs: Quantity) -> bool:
    if ours.dimension.startswith("count:") and theirs.dimension.startswith("count:"):
        nouns = [_counted(amount.dimension) for amount in (ours, theirs)]
        return (nouns[0] == nouns[1] and any(nouns[0])) or "count:time" in (ours.dimension, theirs.dimension)
    return ours.dimension == theirs.dimension or {ours.dimension, theirs.dimension} in (
        {"rate", "time"},
        {"time", "workdays"},
    )


@lru_cache(maxsize=10_000)
def _counted(dimension: str) -> list[str]:
    return concepts(dimension.removeprefix("count:"))


def _exclude(ours: Quantity, theirs: Quantity) -> bool:
    if {ours.dimension, theirs.dimension} == {"rate", "time"}:
        # "12 a minute" against "every 5 minutes".
        return ours.bound == theirs.bound == "exact" and abs(ours.amount * theirs.amount - 1) > 0.01
    if ours.equals(theirs):
        return False
    low, high = sorted((ours, theirs), key=lambda amount: amount.amount)
    return low.bound != "min" and high.bound != "max"


def _worded(amount: Quantity) -> str:
    return {"max": "at most ", "min": "at least ", "exact": ""}[amount.bound] + amount.span.text


def _stances(one: Claims, other: Claims) -> Iterator[Clash]:
    stances = min(one.stance, other.stance), max(one.stance, other.stance)
    if stances not in _OPPOSED or any(
        claims.amounts and claims.stance != "waives" and "forbids" in stances for claims in (one, other)
    ):
        return
    actors = [claims.topic & _ACTORS - other_claims.topic for claims, other_claims in ((one, other), (other, one))]
    # "Viewers can't change X" and "Managers can change X" differ in nothing but who acts.
    openers = [next(iter(terms(claims.text)), "") for claims in (one, other)]
    other_subject = (
        openers[0] not in terms(other.text) and openers[1] not in terms(one.text) and len(one.topic ^ other.topic) <= 3
    )
    # "Not needed for sheds" leaves room for "needed for shops".
    waived_for = next(
        (claims.purposes - rest.topic for claims, rest in ((one, other), (other, one)) if claims.stance == "waives"),
        None,
    )
    # "Premium members" and "free listeners" are different people.
    other_kind = (
        len(one.subject) == len(other.subject) == 2
        and other.topic.isdisjoint(one.subject)
        and one.topic.isdisjoint(other.subject)
    )
    is_limited = any(claims.stance == "states" and " only " in claims.text for claims in (one, other))
    for_everyone = re.search(r"\b(?:anyone|nobody|no one|everyone)\b", f"{one.text} {other.text}")
    # "Never log tokens" and "Logs are JSON" share one word, and each says something else of it.
    ours, theirs = (claims.topic | claims.mentioned for claims in (one, other))
    is_thin = len(ours & theirs) < 2 and ours - theirs and theirs - ours
    if waived_for or is_limited or is_thin or (not for_everyone and (all(actors) or other_subject or other_kind)):
        return
    verbs = {
        "requires": "requires",
        "waives": "makes optional",
        "forbids": "forbids",
        "permits": "allows",
        "states": "does",
    }
    why = f"One {verbs[one.stance]} what the other {verbs[other.stance]}."
    yield Clash("stance", "", ("", ""), why, _OPPOSED[stances])


def _products(one: Claims, other: Claims) -> Iterator[Clash]:
    """Two products that we don't know, for one job that is said to have only one."""
    names = [
        [name for name in ours.names if name.casefold() not in theirs.text.casefold()]
        for ours, theirs in ((one, other), (other, one))
    ]
    exclusive = re.search(
        r"\b(?:only|sole|exclusively|no other|end to end|entirely|our one)\b", f"{one.text} {other.text}"
    )
    # Where capitals mark the plan's own terms, as in "THE Search_Modal SHALL", they don't mark products.
    is_prose = not re.search(r"\b(?:SHALL|MUST)\b", one.text + other.text) and len(one.names + other.names) <= 4
    known = [{choice.role.name for choice in claims.choices} for claims in (one, other)]
    if exclusive and is_prose and all(names) and not (all(known) and known[0].isdisjoint(known[1])):
        why = f"{names[0][0]} and {names[1][0]} are named for a job that only one may do."
        yield Clash("product", "", (names[0][0], names[1][0]), why, 0.15, "integration")
