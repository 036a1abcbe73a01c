"""What the wording of a statement seems to claim: choices, amounts, fields, an address, a demand or a ban."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Literal

from decisionpack.conflicts.field_types import type_in
from decisionpack.language import mentions
from decisionpack.language.catalogue import Catalogue, Choice
from decisionpack.language.clauses import clauses
from decisionpack.language.concepts import concepts
from decisionpack.language.phrases import Span
from decisionpack.language.quantities import Quantity, quantities
from decisionpack.language.words import any_of, parts_of
from decisionpack.model import unique

Stance = Literal["requires", "makes optional", "forbids", "allows", "does", "recalls"]

_DISCARDED = any_of(
    r"^drop|looked at|chose not|decided not|passed (?:on|over)|turned down|discarded|trialled|vetoed|scrapped|retired|"
    r"(?<!is )(?<!are )(?:rejected|dropped)|ruled out|abandoned|considered|evaluated|shortlist\w*|used to|formerly|"
    r"previously|no longer|deprecated|decided against|lost on|legacy|alternatives?|in future|might"
)
_TURNED_AWAY = re.compile(
    r"\b(?:not|no|never|without|instead of|rather than|(?:chosen?|prefer\w*|picked)(?: \S+){0,2} over|than|unlike|"
    r"versus|vs\.?|replac\w+|leaving|retir\w+|off|"
    r"away from|(?:mov|migrat|switch)\w+(?: \w+){0,4} from|old)\b(?: [\w-]+){0,2} $",
    re.IGNORECASE,
)
_DENIED_AFTER = re.compile(r" (?:(?:must|shall|may|will|is|are) (?:not|never)|(?:is|are) (?:forbidden|banned))\b", re.I)
_ENVIRONMENTS = {
    "production": any_of(r"production|prod"),
    "staging": any_of(r"staging|pre-?prod\w*|UAT|sandbox\w*|preview environment"),
    "development": any_of(r"development|dev|developers?'?|locally|laptops?|lab|debug builds?|demo"),
    "test": any_of(r"(?:in|during|for|under) (?:\w+ )?(?:tests|testing|CI)|test (?:environment|suite|builds?)|CI"),
}
_EXCLUSIVE = any_of(
    r"only|sole\w*|exclusively|entirely|all|every|always|no other|system of record|authoritative|single|nowhere else|"
    r"master copy|source of truth|alone"
)
_NEGATION = r"never|(?:must|shall|may|will|should|can|do|does|is|are) ?(?:not|n't)|cannot|^no|under no|nobody|no one"
_REFUSAL = (
    r"refuse[sd]?|reject(?:s|ed)?|prohibited|forbidden|blocked|denied|disallowed|banned|barred|immutable|read-only"
)
_FORBIDS = any_of(
    rf"{_NEGATION}|{_REFUSAL}|disabled|hidden from|(?:keep|leave|left|kept) .{{0,40}} out of|strip\w*|redact\w*"
)
_WAIVES = any_of(
    r"optional\w*|(?:do|does|is|are) ?(?:not|n't) (?:need|have to|require)\w*|needs? no|need not|no need|without|blank|"
    r"(?:with|requires?|needs?) no|opt out|(?:may|can|allowed to) (?:\w+ ){0,3}(?:identical|duplicate|"
    r"the same|share)|no \w+(?: \w+)? (?:is |are )?(?:required|needed)|voluntary"
)
_REQUIRES = any_of(
    r"unique|must|shall|requires?|required|mandatory|compulsory|ha(?:s|ve) to|needs?|only (?:if|after|once|when)"
)
_PERMITS = any_of(r"can|may|allow\w*|lets?|permit\w*|able to")
_CONDITION = any_of(
    r"without|until|unless|who (?:is|are|has|have) not|lacking|missing|with no|un(?:signed|verified|approved)"
)
_ABOVE = re.compile(
    r"\b(?:(?:larger|longer|more|greater|bigger|older|higher) than|over|above|past|exceed\w*|beyond)(?: the)? $", re.I
)
_CAPABILITY = any_of(r"able to|supports?|lets?|relies on|needs?|can (?:upload|attach|send|add|have)|accepts?")
_FIELD_NAME = re.compile(r"[a-z]\S*|\S*[_.]\S*")
_NAMED_FIELD = re.compile(r"\b(?!an? |the |this )([a-z]\w*) (?:field|column|attribute|property)\b")
_METHOD = re.compile(r"\b(?:GET|POST|PUT|PATCH|DELETE)\b")
_PURPOSE = re.compile(r"\bfor (?:the |an? |all )?((?:[\w-]+ ?){1,3})", re.IGNORECASE)
# Ids, numbers and the words of any address say nothing of a topic.
_OFF_TOPIC = re.compile(r"\b(?:[A-Z]{1,4}-?\d+\w?|api|v\d|GET|POST|PUT|PATCH|two|three|four|five|ten|twelve)\b|\d+")
_PARTICLE = re.compile(r"(?<=[a-z])-(?:up|out|off|on)\b")
# The first part of "WHEN … THEN the system SHALL …" takes no stance.
_TRIGGER = re.compile(r"^.*?\bTHEN\b|^(?:when|if)\b[^,]*,", re.IGNORECASE)
_CHARACTERS_READ = 1000


@dataclass(frozen=True)
class Field:
    entity: str
    name: str
    written: str
    type: str


@dataclass(frozen=True)
class Claims:
    """`topic` is what the statement is about, without the values that it gives, and `about` the same in order."""

    text: str
    topic: frozenset[str]
    about: list[str]
    is_history: bool
    choices: tuple[Choice, ...]
    mentioned: frozenset[str]
    amounts: tuple[Quantity, ...]
    fields: tuple[Field, ...]
    address: str

    # Most statements never meet a likely rival, so the rest is worked out only when it is asked for.

    @cached_property
    def subject(self) -> list[str]:
        return [word for word in self.about if word][:3]

    @cached_property
    def qualifiers(self) -> dict[str, frozenset[str]]:
        """The words that stand directly before each noun."""
        pairs = list(filter(all, pairwise(self.about)))
        return {noun: frozenset(word for word, other in pairs if other == noun) for _, noun in pairs}

    @cached_property
    def purposes(self) -> frozenset[str]:
        return self.topic.intersection(concepts(" ".join(_PURPOSE.findall(self.text))))

    @cached_property
    def environments(self) -> set[str]:
        return {name for name, pattern in _ENVIRONMENTS.items() if pattern.search(self.text)} or {"production"}

    @cached_property
    def is_exclusive(self) -> bool:
        return bool(_EXCLUSIVE.search(self.text))

    @cached_property
    def stance(self) -> Stance:
        return "recalls" if self.is_history else _stance(_TRIGGER.sub("", self.text).strip())


# Each option of each new question is held against the same few decisions.
@lru_cache(maxsize=256)
def claims_in(text: str, heading: str, catalogue: Catalogue) -> Claims:
    text = " ".join(text[:_CHARACTERS_READ].split()).removeprefix("Decision: ")
    discarded = [part for part in clauses(text) if _DISCARDED.search(part.text)] if _DISCARDED.search(text) else []
    routes = mentions.endpoints(text)
    known = [choice for choice in catalogue.find(text) if not any(map(choice.span.overlaps, routes))]
    values = [choice.span for choice in known]
    amounts = [amount for amount in quantities(text) if not any(map(amount.span.overlaps, routes + values))]
    values += [amount.span for amount in amounts if not amount.dimension.startswith(("count", "rate"))]
    blanked = text
    for span in values:
        blanked = blanked[: span.start] + "0" * (span.end - span.start) + blanked[span.end :]
    about = concepts(_OFF_TOPIC.sub("0", _PARTICLE.sub("", blanked)))
    return Claims(
        text=text,
        topic=frozenset(filter(None, about + concepts(heading[:200]))),
        about=about,
        is_history=bool(discarded),
        choices=tuple(choice for choice in known if _is_asserted(text, choice.span, discarded)),
        mentioned=frozenset(choice.name for choice in known),
        amounts=tuple(_bounded(text, amount) for amount in amounts if not any(map(amount.span.overlaps, discarded))),
        fields=tuple(_fields(text)),
        address=_address(text, routes),
    )


def _is_asserted(text: str, span: Span, discarded: list[Span]) -> bool:
    is_denied = _TURNED_AWAY.search(text[: span.start][-60:]) or _DENIED_AFTER.match(text, span.end)
    return not is_denied and not any(map(span.overlaps, discarded))


def _stance(demand: str) -> Stance:
    waiver, ban = _WAIVES.search(demand), _FORBIDS.search(demand)
    if ban and _CONDITION.search(demand) and not (waiver and waiver.start() == ban.start()):
        return "requires"
    if waiver:
        return "makes optional"
    if ban:
        return "forbids"
    if _REQUIRES.search(demand):
        return "requires"
    return "allows" if _PERMITS.search(demand) else "does"


def _bounded(text: str, amount: Quantity) -> Quantity:
    """Refusing what is over 4 MB sets a maximum, and supporting up to 4 MB demands that much."""
    before = text[: amount.span.start]
    if _ABOVE.search(before) and (_FORBIDS.search(text) or " no " in before):
        return replace(amount, bound="max")
    if before.endswith("up to ") and _CAPABILITY.search(before):
        return replace(amount, bound="exact")
    return amount


def _fields(text: str) -> Iterator[Field]:
    in_code = [name.text for name in mentions.identifiers(text) if _FIELD_NAME.fullmatch(name.text)]
    names = unique(in_code + _NAMED_FIELD.findall(text))
    for name in names:
        entity, _, own = name.rpartition(".")
        # With several fields in a sentence, we can't tell whose type it gives.
        kind = type_in(text.replace(name, " ")) if len(names) == 1 else ""
        yield Field("".join(concepts(entity)), "_".join(parts_of(own)), own, kind)


def _address(text: str, routes: list[Span]) -> str:
    if len(routes) != 1:
        return ""
    method = _METHOD.search(text)
    return f"{method[0]} {routes[0].text}" if method and " " not in routes[0].text else routes[0].text
