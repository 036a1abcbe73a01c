"""The typed claims in one statement: choices, amounts, fields, addresses, and whether it demands or forbids."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import dropwhile, pairwise, takewhile
from typing import Literal

from decisionpack.language import mentions
from decisionpack.language.catalogue import Catalogue, Choice
from decisionpack.language.clauses import clauses
from decisionpack.language.concepts import concepts
from decisionpack.language.quantities import Quantity, quantities
from decisionpack.language.words import Span, any_of, parts_of, span_of

Stance = Literal["requires", "waives", "forbids", "permits", "states", "recalls"]

_DISCARDS = (
    r"looked at|chose not|decided not|passed (?:on|over)|turned down|discarded|trialled|vetoed|scrapped|retired|"
    r"rejected|ruled out|abandoned|dropped|considered|evaluated|shortlist\w*|used to|formerly|previously|no longer|"
    r"deprecated|decided against|lost on|legacy|alternatives?|in future|might|e\.g\.|for example|such as"
)
_DISCARDED = any_of(f"^drop|{_DISCARDS}")
_MAY_DISCARD = any_of(f"drop|{_DISCARDS}")
_TURNED_AWAY = re.compile(
    r"\b(?:not|no|never|without|instead of|rather than|(?:chosen?|prefer\w*|picked)(?: \S+){0,2} over|than|unlike|"
    r"versus|vs\.?|replac\w+|leaving|retir\w+|off|"
    r"away from|(?:mov|migrat|switch)\w+(?: \w+){0,4} from|old)\b(?: [\w-]+){0,2} $",
    re.IGNORECASE,
)
_ENVIRONMENTS = {
    "production": any_of(r"production|prod"),
    "staging": any_of(r"staging|pre-?prod\w*|UAT|sandbox\w*|preview environment"),
    "development": any_of(r"development|dev|developers?'?|locally|laptops?|lab|debug builds?|demo"),
    "test": any_of(r"(?:in|during|for|under) (?:\w+ )?(?:tests|testing|CI)|test (?:environment|suite|builds?)|CI"),
}
EXCLUSIVE = any_of(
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
_TYPES = {
    "a UUID": r"uuid\w*|guid",
    "a ULID": r"ulid",
    "a Unix time": r"(?:unix )?epoch(?: \w*seconds)?|unix time\w*",
    "an ISO date": r"iso[ -]?8601|\d{4}-\d\d-\d\d|rfc ?3339|yyyy-mm-dd|date-?time|timestamp(?:tz)?(?! field| column)",
    "a day-first date": r"dd[/.]mm[/.]yyyy",
    "a month-first date": r"mm/dd/yyyy",
    "a decimal": r"decimal|float\w*|double|numeric\(",
    "an integer": r"(?:big|small|tiny|u)?int(?:eger|\d+)?|whole \w+s|whole number|auto-increment\w*|serial(?![_ ]n)",
    "a boolean": r"bool(?:ean)?|true/false|true or false",
    "a list": r"array|list of",
    "an enum": r"enum\w*|one of",
    "a text": r"string|text|(?:var)?char|letters?|alphanumeric",
}
_TYPE_PATTERNS = {name: any_of(cues) for name, cues in _TYPES.items()}
_ANY_TYPE = any_of("|".join(_TYPES.values()))
_PLAIN_FIELD = re.compile(
    r"\b([a-z]\w*) (?:field|column|attribute|property)\b|^([a-z]\w*)(?::| is an? | holds )|\b(?:carries|reads|"
    r"sends) ([a-z]\w*) as\b"
)
_TOPIC_ADDRESS = re.compile(
    r"\b(?:topic|queue|channel|subject|event|header)(?:,? named| called| name is)? `?([\w-]+(?:[/.][\w{}<>:+-]+)+)"
)
_METHOD = re.compile(r"\b(GET|POST|PUT|PATCH|DELETE)\b")
_NAME = re.compile(
    r"(?<=[a-z,] )(?:[A-Z][a-z]+[A-Za-z]*|[A-Z][a-z]*[A-Z][a-z]+\w*)\b(?!['’]| (?:event|message|field|table|button))"
)
_PURPOSE = re.compile(r"\b(?:for|of) (?:the |an? |all )?((?:[\w-]+ ?){1,3})", re.IGNORECASE)


@dataclass(frozen=True)
class Field:
    entity: str
    name: str
    written: str
    type: str


@dataclass(frozen=True)
class Claims:
    """`topic` is what the statement is about, without the values that it gives."""

    text: str
    topic: frozenset[str]
    # Its concepts in order, and its text without the values.
    about: list[str]
    blanked: str
    discarded: list[Span]
    choices: tuple[Choice, ...]
    mentioned: frozenset[str]
    amounts: tuple[Quantity, ...]
    fields: tuple[Field, ...]
    addresses: tuple[str, ...]

    # Most statements never meet a likely rival, so the rest is worked out only when it is asked for.

    @cached_property
    def subject(self) -> tuple[str, ...]:
        return tuple(takewhile(bool, dropwhile(lambda word: not word, self.about)))[:2]

    @cached_property
    def kinds(self) -> dict[str, tuple[set[str], bool]]:
        """Each noun's qualifiers, and whether the noun is part of the sentence's subject."""
        return _kinds(self.about, self.blanked)

    @cached_property
    def purposes(self) -> frozenset[str]:
        phrases = (match[1] for match in _PURPOSE.finditer(self.blanked) if match[0][0] in "fF")
        return frozenset(word for phrase in phrases for word in concepts(phrase) if word)

    @cached_property
    def environments(self) -> frozenset[str]:
        return frozenset(name for name, pattern in _ENVIRONMENTS.items() if pattern.search(self.text))

    @cached_property
    def names(self) -> tuple[str, ...]:
        found = map(span_of, _NAME.finditer(self.text))
        return tuple(name.text for name in found if _is_asserted(self.text, name, self.discarded))

    @cached_property
    def type(self) -> str:
        return _type_in(self.text)

    @cached_property
    def stance(self) -> Stance:
        return "recalls" if self.discarded else _stance(self.text)


# Each option of each new question is held against the same few decisions.
@lru_cache(maxsize=256)
def claims_in(text: str, heading: str, catalogue: Catalogue) -> Claims:
    text = " ".join(text[:1000].split()).removeprefix("Decision: ")
    parts = clauses(text) if _MAY_DISCARD.search(text) else []
    discarded = [
        part
        for part in parts
        if _DISCARDED.search(
            re.sub(r"\b(?:e\.g\.|such as|for example).*|(?:is|are) (?:rejected|dropped)", "", part.text)
        )
    ]
    routes = mentions.endpoints(text)
    known = [
        choice
        for choice in catalogue.find(text)
        if not any(map(choice.span.overlaps, routes)) and not text[: choice.span.start].endswith(".")
    ]
    amounts = [
        _bounded(text, one)
        for one in quantities(text)
        if not any(one.span.overlaps(other) for other in [*routes, *(c.span for c in known)])
    ]
    blanked = text
    for span in [
        *(choice.span for choice in known),
        *(one.span for one in amounts if not one.dimension.startswith(("count", "rate"))),
    ]:
        blanked = blanked[: span.start] + "0" * (span.end - span.start) + blanked[span.end :]
    blanked = re.sub(r"(?<=[a-z])-(?:up|out|off|on)\b", "", blanked)
    about = concepts(
        re.sub(
            r"\b[A-Z]{1,4}-?\d+\w?\b|\b(?:api|v\d|GET|POST|PUT|PATCH)\b|\d+|\b(?:two|three|four|five|ten|twelve)\b",
            "0",
            blanked,
        )
    )
    return Claims(
        text=text,
        topic=frozenset(filter(None, about + concepts(heading[:200]))),
        about=about,
        blanked=blanked,
        discarded=discarded,
        choices=tuple(choice for choice in known if _is_asserted(text, choice.span, discarded)),
        mentioned=frozenset(choice.name for choice in known),
        amounts=tuple(
            one
            for one in amounts
            if not any(map(one.span.overlaps, discarded)) and not text[: one.span.start].endswith(("e.g. ", '"'))
        ),
        fields=tuple(_fields(text)),
        addresses=tuple(_addresses(text, routes)),
    )


def _is_asserted(text: str, span: Span, discarded: list[Span]) -> bool:
    before = text[: span.start]
    is_example = re.search(r"(?:e\.g\.,?|such as|for example,?) \S{0,2}$", before)
    return not (any(map(span.overlaps, discarded)) or _TURNED_AWAY.search(before[-60:]) or is_example)


def _kinds(about: list[str], text: str) -> dict[str, tuple[set[str], bool]]:
    subject = [word for word in about if word][:3]
    qualified = [(head, modifier) for modifier, head in pairwise(about) if modifier and head]
    if located := re.match(r"(?:\w+ ){0,1}?(\w+) (?:in|on|at|with) (?:an? |the )?(\w+)", text):
        qualified.append(("".join(concepts(located[1])), "".join(concepts(located[2]))))
    kinds: dict[str, tuple[set[str], bool]] = {}
    for head, modifier in filter(all, qualified):
        kinds.setdefault(head, (set(), head in subject))[0].add(modifier)
    return kinds


def _stance(text: str) -> Stance:
    # The condition of "WHEN … THEN the system SHALL …" takes no stance.
    demand = re.sub(r"^.*?\bTHEN\b|^(?:when|if)\b[^,]*,", "", text, flags=re.IGNORECASE).strip()
    demand = re.sub(r"\b(?:SHALL|MUST)\b(.*) without\b.*", r"must\1", demand) if " NOT " not in demand else demand
    waiver, ban = _WAIVES.search(demand), _FORBIDS.search(demand)
    if ban and _CONDITION.search(demand) and not (waiver and waiver.start() == ban.start()):
        return "requires"
    if waiver:
        return "waives"
    if ban or _REQUIRES.search(demand):
        return "forbids" if ban else "requires"
    return "permits" if _PERMITS.search(demand) else "states"


def _bounded(text: str, amount: Quantity) -> Quantity:
    """ "Over 4 MB is refused" is a maximum, and "must support up to 4 MB" demands that much."""
    before, after = text[: amount.span.start], text[amount.span.end :]
    if _ABOVE.search(before) and amount.bound != "min":
        return replace(
            amount,
            bound="max"
            if _is_denied(text, before) or amount.bound == "max"
            else "min"
            if _REQUIRES.search(text)
            else "exact",
        )
    if re.match(r" or (?:less|fewer|under|below|faster)| at most| max", after):
        return replace(amount, bound="max")
    # A threshold that triggers something is one value, however it is worded.
    if amount.bound == "min" and re.search(r"\b(?:until|once|as soon as)\b", before):
        return replace(amount, bound="exact")
    if re.search(r"\b(?:maximum|limit|cap)(?: \w+){0,3} (?:is|of) $", before, re.IGNORECASE):
        return replace(amount, bound="exact")
    if amount.bound == "max" and before.endswith("up to ") and _CAPABILITY.search(before):
        return replace(amount, bound="exact")
    if (
        amount.bound == "max"
        and re.search(r"(?:below|under|(?:less|fewer|shorter) than) $", before)
        and _is_denied(text, before)
        and "stay" not in before
    ):
        return replace(amount, bound="min")
    return (
        replace(amount, bound="min")
        if re.search(r"^ or more|^\+", after) or amount.span.text.endswith(" or")
        else amount
    )


def _is_denied(text: str, before: str) -> bool:
    return bool(_FORBIDS.search(text) or re.search(r"\bno\b", before))


def _type_in(text: str) -> str:
    if not _ANY_TYPE.search(text):
        return ""
    return next((name for name, pattern in _TYPE_PATTERNS.items() if pattern.search(text)), "")


def _fields(text: str) -> list[Field]:
    if _TOPIC_ADDRESS.search(text):
        return []
    written = [
        name.text
        for name in mentions.identifiers(text)
        if re.search(r"[_.]|^[a-z]", name.text) and " " not in name.text
    ]
    written += [
        name
        for match in _PLAIN_FIELD.finditer(text)
        for name in match.groups()
        if name and name not in ("a", "the", "this")
    ]
    bare = text
    for name in written:
        bare = bare.replace(name, " ") if not name.isalpha() else bare
    # With several fields in a sentence, we can't tell whose type it gives.
    kind = _type_in(bare) if len(set(written)) == 1 else ""
    found = []
    for name in dict.fromkeys(written):
        entity, _, own = name.rpartition(".")
        found.append(Field("".join(concepts(entity)), "_".join(parts_of(own)), own, kind))
    return found


def _addresses(text: str, routes: list[Span]) -> list[str]:
    method = _METHOD.search(text)
    found = [f"{method[1]} {route.text}" if method and " " not in route.text else route.text for route in routes]
    return found or [match[1].rstrip(".") for match in _TOPIC_ADDRESS.finditer(text)]
