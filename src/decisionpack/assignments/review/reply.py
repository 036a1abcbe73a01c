"""The shape of a review's reply, and its limits. Each point is checked by itself, so a bad one spoils no other."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, model_validator

from decisionpack.assignments.evidence import EVIDENCE, LIST, Filled, OneLine, Quotes
from decisionpack.formats.plain_schema import TEXT, list_of, object_of
from decisionpack.formats.prompt import AnySeverity, Forgiving, OptionIndex, unstringified
from decisionpack.formats.rules import WrittenRule
from decisionpack.formats.sdp import require_option
from decisionpack.limits import MAX_OPTIONS, MAX_POINTS, MIN_OPTIONS
from decisionpack.model import SEVERITIES

Kind = Literal["conflict", "ambiguity", "missing", "marked"]


def _ids(given: Any) -> Any:
    """A list, or one text such as "CQ-001, CQ-004"."""
    given = unstringified(given)
    return given.replace(",", " ").split() if isinstance(given, str) else given


class Offer(Forgiving):
    label: Annotated[Filled, Field(max_length=300)]
    impact: Annotated[Filled, Field(max_length=600)]
    rules: Annotated[tuple[WrittenRule, ...], Field(max_length=5), LIST] = ()


class Point(Forgiving):
    kind: Kind
    severity: AnySeverity
    improves: Annotated[tuple[Filled, ...], Field(max_length=MAX_POINTS), BeforeValidator(_ids)] = ()
    question: Annotated[Filled, Field(max_length=500)]
    context: Annotated[Filled, Field(max_length=2000)]
    options: Annotated[tuple[Offer, ...], Field(min_length=MIN_OPTIONS, max_length=MAX_OPTIONS), LIST]
    recommend: OptionIndex | None = None
    because: Annotated[OneLine, Field(max_length=600)] = ""
    evidence: Quotes

    @model_validator(mode="after")
    def _can_be_answered(self) -> Self:
        require_option("recommend", self.recommend, len(self.options))
        if len({option.label.casefold() for option in self.options}) < len(self.options):
            raise ValueError("options: two have the same label. Make each label name its own choice")
        return self


class Defect(Forgiving):
    what: Annotated[Filled, Field(max_length=600)]
    evidence: Quotes


class Settled(Forgiving):
    id: Filled
    answer: Annotated[Filled, Field(max_length=300)]
    evidence: Quotes


class Clash(Forgiving):
    ids: Annotated[tuple[Filled, Filled], LIST]
    why: Annotated[Filled, Field(max_length=600)]


class Reply(Forgiving):
    as_of: float | None = None
    read: Annotated[tuple[OneLine, ...], Field(max_length=10_000), LIST] = ()
    points: Annotated[tuple[Any, ...], Field(max_length=MAX_POINTS), LIST] = ()
    mends: Annotated[tuple[Any, ...], Field(max_length=MAX_POINTS), LIST] = ()
    settled: Annotated[tuple[Any, ...], Field(max_length=MAX_POINTS), LIST] = ()
    clashes: Annotated[tuple[Any, ...], Field(max_length=MAX_POINTS), LIST] = ()


_NUMBER = {"type": "integer"}
_RULE = object_of(
    **dict.fromkeys(("forbid_dependency", "forbid_import", "in"), list_of(TEXT)),
    **dict.fromkeys(("forbid_code", "language", "forbid", "require"), TEXT),
)
_OPTION = object_of("label", "impact", label=TEXT, impact=TEXT, rules=list_of(_RULE))
_POINT = object_of(
    *("kind", "severity", "question", "context", "options", "evidence"),
    kind={"type": "string", "enum": list(get_args(Kind))},
    severity={"type": "string", "enum": list(SEVERITIES)},
    improves=TEXT,
    question=TEXT,
    context=TEXT,
    options=list_of(_OPTION, minItems=MIN_OPTIONS, maxItems=4),
    recommend=_NUMBER,
    because=TEXT,
    evidence=EVIDENCE,
)
# Written out, since every byte of it goes to a model, and the coding CLIs take only plain keywords. It asks
# for fewer options than are accepted.
SCHEMA = object_of(
    *("read", "points"),
    as_of={"type": "number"},
    read=list_of(TEXT),
    points=list_of(_POINT, maxItems=MAX_POINTS),
    mends=list_of(object_of("what", "evidence", what=TEXT, evidence=EVIDENCE)),
    settled=list_of(object_of("id", "answer", "evidence", id=TEXT, answer=TEXT, evidence=EVIDENCE)),
    clashes=list_of(object_of("ids", "why", ids=list_of(TEXT), why=TEXT)),
)
