"""The shape of a review's reply, and its limits. Each point is checked by itself, so a bad one spoils no other."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from decisionpack.errors import InputError
from decisionpack.formats.json_text import without_lone_surrogates
from decisionpack.formats.plain_schema import TEXT, list_of, object_of
from decisionpack.formats.prompt import AnySeverity, Forgiving, OptionIndex, unstringified
from decisionpack.formats.rules import WrittenRule
from decisionpack.formats.sdp import require_option
from decisionpack.formats.shapes import kind_of, validated
from decisionpack.limits import MAX_OPTIONS, MAX_POINTS, MAX_QUOTES, MIN_OPTIONS
from decisionpack.model import SEVERITIES

Kind = Literal["conflict", "ambiguity", "missing", "marked"]


def _one_line(text: str) -> str:
    """A line break would let a model's words pose as one of our verified quotes."""
    return " ".join(text.split())


def _filled(text: str) -> str:
    if not text:
        raise ValueError("this is empty. Write something that a person can read")
    return text


_Line = Annotated[str, BeforeValidator(without_lone_surrogates), AfterValidator(_one_line)]
_Filled = Annotated[_Line, AfterValidator(_filled)]
_LIST = BeforeValidator(unstringified)


class Evidence(Forgiving):
    path: Annotated[_Filled, Field(max_length=1000)]
    line: int | None = Field(None, ge=0)
    quote: Annotated[str, Field(max_length=600), BeforeValidator(without_lone_surrogates)]


_Quotes = Annotated[tuple[Evidence, ...], Field(min_length=1, max_length=MAX_QUOTES), _LIST]


class Offer(Forgiving):
    label: Annotated[_Filled, Field(max_length=300)]
    impact: Annotated[_Filled, Field(max_length=600)]
    rules: Annotated[tuple[WrittenRule, ...], Field(max_length=5), _LIST] = ()


class Point(Forgiving):
    kind: Kind
    severity: AnySeverity
    improves: _Line = ""
    question: Annotated[_Filled, Field(max_length=500)]
    context: Annotated[_Filled, Field(max_length=2000)]
    options: Annotated[tuple[Offer, ...], Field(min_length=MIN_OPTIONS, max_length=MAX_OPTIONS), _LIST]
    recommend: OptionIndex | None = None
    because: Annotated[_Line, Field(max_length=600)] = ""
    evidence: _Quotes

    @model_validator(mode="after")
    def _can_be_answered(self) -> Self:
        require_option("recommend", self.recommend, len(self.options))
        if len({option.label.casefold() for option in self.options}) < len(self.options):
            raise ValueError("options: two have the same label. Make each label name its own choice")
        return self


class Settled(Forgiving):
    id: _Filled
    answer: Annotated[_Filled, Field(max_length=300)]
    evidence: _Quotes


class Clash(Forgiving):
    ids: Annotated[tuple[_Filled, _Filled], _LIST]
    why: Annotated[_Filled, Field(max_length=600)]


class Reply(Forgiving):
    as_of: float | None = None
    read: Annotated[tuple[_Line, ...], Field(max_length=10_000), _LIST] = ()
    points: Annotated[tuple[Any, ...], Field(max_length=MAX_POINTS), _LIST] = ()
    settled: Annotated[tuple[Any, ...], Field(max_length=MAX_POINTS), _LIST] = ()
    clashes: Annotated[tuple[Any, ...], Field(max_length=MAX_POINTS), _LIST] = ()


def parse_reply(data: Any, name: str) -> tuple[Reply, list[str]]:
    """The reply, and the keys that no reply can have."""
    if not isinstance(data, dict) or data.keys().isdisjoint({"read", "points", "settled", "clashes"}):
        found = "neither key" if isinstance(data, dict) else kind_of(data)
        problem = f'expected an object with "read" and "points", found {found}'
        raise InputError.at(name, "the top level", problem, "`dpack review` shows the form.")
    known = {key: value for key, value in data.items() if key in Reply.model_fields}
    return validated(Reply, known, name), [str(key)[:50] for key in data if key not in known][:10]


_NUMBER = {"type": "integer"}
_EVIDENCE = list_of(object_of("path", "line", "quote", path=TEXT, line=_NUMBER, quote=TEXT), minItems=1, maxItems=6)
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
    evidence=_EVIDENCE,
)
# Written out, since every byte of it goes to a model, and the coding CLIs take only plain keywords. It asks
# for fewer options and quotes than are accepted.
SCHEMA = object_of(
    *("read", "points"),
    as_of={"type": "number"},
    read=list_of(TEXT),
    points=list_of(_POINT, maxItems=MAX_POINTS),
    settled=list_of(object_of("id", "answer", "evidence", id=TEXT, answer=TEXT, evidence=_EVIDENCE)),
    clashes=list_of(object_of("ids", "why", ids=list_of(TEXT), why=TEXT)),
)
