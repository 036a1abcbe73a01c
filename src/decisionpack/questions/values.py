"""Rival values in one text: two databases, two durations, two paths, two spellings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import combinations

from decisionpack.language import mentions
from decisionpack.language.catalogue import Role, built_in_catalogue
from decisionpack.language.phrases import Span, span_of
from decisionpack.language.quantities import Quantity, quantities
from decisionpack.language.words import any_of, parts_of
from decisionpack.model import ConflictType

_DATA_TYPE = any_of(
    r"(?:uuid|(?:big|small|tiny)?int(?:eger)?|int(?:32|64)|(?:var)?char|string|text(?= column)|float|double|decimal|"
    r"numeric|boolean|bool|enum(?! (?:value|spell|has|list))|jsonb|timestamptz|datetime|array)s?"
    r"(?: ?\(\d+(?:, ?\d+)?\))?(?: (?:of |in )?(?:cents|minor units|pence|dollars|seconds|milliseconds))?"
)
_STATUS_CODE = re.compile(r"\b(?:20[0-4]|30[1-8]|4[0-2]\d|50[0-4])\b(?: (?:OK|[A-Z][a-z]+(?: [A-Z][a-z]+){0,2}))?")
_ABOUT_STATUS = any_of(
    r"HTTP|status|fail\w*|reject\w*|returns?|responds?|response|answers?|OK|Conflict|Not Found|Forbidden|errors?"
)
_ABOUT_NAMES = any_of(
    r"nam(?:e|es|ed|ing)|call(?:s|ed)|spell\w*|spelt|term\w*|refer\w*|label\w*|same|words?|known as|enums?|"
    r"status(?:es)?"
)


@dataclass(frozen=True)
class Value:
    """`key` is equal for two mentions of one value."""

    span: Span
    key: str


@dataclass(frozen=True)
class Rivals:
    values: tuple[Value, ...]
    conflict_type: ConflictType | None = None
    role: Role | None = None
    are_amounts: bool = False


def rival_values(text: str) -> Iterator[Rivals]:
    """Each group of comparable values that differ, the surest kind first."""
    for rivals in _candidates(text):
        if len({value.key for value in rivals.values}) > 1:
            yield rivals


def _candidates(text: str) -> Iterator[Rivals]:
    routes = mentions.endpoints(text)
    yield Rivals(tuple(Value(route, route.text) for route in routes), "integration")

    by_role: dict[Role, list[Value]] = {}
    for choice in built_in_catalogue().find(text):
        if not any(map(choice.span.overlaps, routes)):
            by_role.setdefault(choice.role, []).append(Value(choice.span, choice.name))
    for role, choices in by_role.items():
        yield Rivals(tuple(choices), role.conflict_type, role)

    types = [span_of(match) for match in _DATA_TYPE.finditer(text)]
    yield Rivals(tuple(Value(name, name.text.casefold().rstrip("s")) for name in types), "data_model")
    if _ABOUT_STATUS.search(text):
        codes = [span_of(match) for match in _STATUS_CODE.finditer(text)]
        amounts = [amount.span for amount in quantities(text) if not amount.dimension.startswith("count:")]
        yield Rivals(tuple(Value(c, c.text[:3]) for c in codes if not any(map(c.overlaps, amounts))), "integration")

    yield from _amounts(text)
    yield from _names(text)


def _amounts(text: str) -> Iterator[Rivals]:
    found = quantities(text)
    groups: dict[str, list[Quantity]] = {}
    for amount in found:
        # "5 attempts in auth, but 3 in admin": a bare number continues the amount before it.
        bare = amount.dimension == "count:" and groups
        family = "time" if amount.dimension == "workdays" else amount.dimension
        groups.setdefault(next(reversed(groups)) if bare else family, []).append(amount)
    counts = [amount for amount in found if amount.dimension.startswith("count:") and amount.span.text[0].isdigit()]
    for group in [*groups.values(), counts]:
        keys = (next(other for other in group if _same(other, amount)).span.text for amount in group)
        yield Rivals(
            tuple(Value(_with_its_unit(text, amount.span), key) for amount, key in zip(group, keys, strict=True)),
            are_amounts=True,
        )


def _with_its_unit(text: str, amount: Span) -> Span:
    """ "$2 per day" and "$2 max" are not just "$2"."""
    more = re.match(r" (?:per \w+|each|max(?:imum)?|min(?:imum)?|in total)\b", text[amount.end :])
    return Span(amount.text + more[0], amount.start, amount.end + more.end()) if more else amount


def _same(one: Quantity, other: Quantity) -> bool:
    return one.equals(other) and (one.dimension == "workdays") == (other.dimension == "workdays")


def _names(text: str) -> Iterator[Rivals]:
    code, words = mentions.identifiers(text), mentions.quoted(text)
    alike = {name: None for pair in combinations(code[:12], 2) if _look_alike(*pair) for name in pair}
    groups = [sorted(alike, key=lambda name: name.start)]
    if _ABOUT_NAMES.search(text):
        groups = [code, *groups] if re.search(r"\b(?:all|three|four)\b", text) else [*groups, code]
        groups.append([name for name in words if len(name.text.split()) <= 3])
    return (Rivals(tuple(Value(name, name.text) for name in names), "naming") for names in groups)


def _look_alike(one: Span, other: Span) -> bool:
    # `orders.total` against `invoices.total` is one field in two tables, not two names.
    left, right = (name.text.rpartition(".")[2] for name in (one, other))
    words, other_words = parts_of(left), parts_of(right)
    enough = 0.65 if set(words).isdisjoint(other_words) else 0.5
    return left != right and SequenceMatcher(None, "".join(words), "".join(other_words)).ratio() >= enough
