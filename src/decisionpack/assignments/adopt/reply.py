"""The shape of a reply to `adopt --read`, and its limits. Each entry is checked by itself."""

from typing import Annotated, Any

from pydantic import Field

from decisionpack.assignments.evidence import EVIDENCE, LIST, Evidence, Filled, OneLine, Quotes
from decisionpack.formats.plain_schema import TEXT, list_of, object_of
from decisionpack.formats.prompt import Forgiving
from decisionpack.formats.rules import Globs
from decisionpack.limits import MAX_ORDER_CHARACTERS, MAX_PROPOSALS, MAX_QUOTES

# Room for a reply that is too long, so that its surplus is rejected and not all of it.
_MOST_ENTRIES = 500


class Distilled(Forgiving):
    text: Annotated[Filled, Field(max_length=MAX_ORDER_CHARACTERS)]
    reason: Annotated[OneLine, Field(max_length=600)] = ""
    paths: Globs = ()
    core: bool = False
    replaces: Annotated[tuple[Filled, ...], Field(max_length=50), LIST] = ()
    evidence: Quotes
    rules: Annotated[tuple[Any, ...], Field(max_length=6), LIST] = ()


class NoLongerTrue(Forgiving):
    id: Filled
    why: Annotated[Filled, Field(max_length=600)]
    evidence: Annotated[tuple[Evidence, ...], Field(max_length=MAX_QUOTES), LIST] = ()


class Reply(Forgiving):
    read: Annotated[tuple[OneLine, ...], Field(max_length=10_000), LIST] = ()
    decisions: Annotated[tuple[Any, ...], Field(max_length=_MOST_ENTRIES), LIST] = ()
    outdated: Annotated[tuple[Any, ...], Field(max_length=_MOST_ENTRIES), LIST] = ()


_TEXTS, _FLAG = list_of(TEXT), {"type": "boolean"}
_RULE = object_of(
    **dict.fromkeys(
        ("forbid_import", "forbid_dependency", "require_dependency", "forbid_file", "frozen", "in"), _TEXTS
    ),
    **dict.fromkeys(("forbid", "require", "must_have", "when", "forbid_code", "forbid_syntax", "language"), TEXT),
    **dict.fromkeys(("skip_comments", "allow_types"), _FLAG),
)
_EXAMPLE = object_of("path", "text", path=TEXT, text=TEXT)
_DECISION = object_of(
    *("text", "evidence"),
    text=TEXT,
    reason=TEXT,
    paths=_TEXTS,
    core=_FLAG,
    replaces=_TEXTS,
    evidence=EVIDENCE,
    rules=list_of(object_of("rule", "breaks", "keeps", rule=_RULE, breaks=_EXAMPLE, keeps=_EXAMPLE)),
)
SCHEMA = object_of(
    *("read", "decisions"),
    read=_TEXTS,
    decisions=list_of(_DECISION, maxItems=MAX_PROPOSALS),
    outdated=list_of(object_of("id", "why", id=TEXT, why=TEXT, evidence=EVIDENCE)),
)
