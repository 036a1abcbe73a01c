"""A judge's reply, and verifying it. It is taken whole or not at all."""

import posixpath
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Annotated, Any, get_args

from pydantic import BeforeValidator, Field

from decisionpack.assignments.judge.cases import Case, subject_of
from decisionpack.assignments.judge.changes import Piece
from decisionpack.errors import InputError
from decisionpack.formats.json_text import without_lone_surrogates
from decisionpack.formats.plain_schema import TEXT, list_of, object_of
from decisionpack.formats.prompt import Forgiving, unstringified
from decisionpack.formats.rules import Globs, as_list
from decisionpack.language.words import shortened
from decisionpack.limits import MAX_CHOICES, MAX_QUOTES
from decisionpack.model import Judgement, Location, unique
from decisionpack.model.judgement import Ruling
from decisionpack.plans.quotes import squeezed

_SHORTEST_QUOTE = 3
_Text = Annotated[str, Field(max_length=2000), BeforeValidator(without_lone_surrogates)]


def _as_quotes(evidence: Any) -> Any:
    """Models also give one quote by itself, or only its words."""
    evidence = unstringified(evidence)
    listed = evidence if isinstance(evidence, list) else [evidence] if evidence else []
    return [{"quote": item} if isinstance(item, str) else item for item in listed]


class Evidence(Forgiving):
    path: _Text = ""
    line: int | None = None
    quote: _Text


class Verdict(Forgiving):
    id: _Text
    verdict: Ruling
    why: _Text = ""
    evidence: Annotated[tuple[Evidence, ...], Field(max_length=MAX_QUOTES), BeforeValidator(_as_quotes)] = ()


_Order = Annotated[str, BeforeValidator(without_lone_surrogates), Field(pattern=r"\S", max_length=300)]


class Choice(Forgiving):
    question: _Order
    chosen: _Order
    alternatives: Annotated[tuple[_Order, ...], Field(min_length=1, max_length=3), BeforeValidator(as_list)]
    why: _Text = ""
    paths: Globs = ()
    evidence: Annotated[tuple[Evidence, ...], Field(min_length=1, max_length=MAX_QUOTES), BeforeValidator(_as_quotes)]


class Reply(Forgiving):
    as_of: _Text = ""
    verdicts: Annotated[tuple[Verdict, ...], Field(max_length=1000), BeforeValidator(unstringified)]
    choices: Annotated[tuple[Choice, ...], Field(max_length=MAX_CHOICES), BeforeValidator(unstringified)] = ()


_QUOTES = list_of(object_of("path", "quote", path=TEXT, line={"type": "integer"}, quote=TEXT))
_VERDICT = object_of(
    *("id", "verdict"),
    id=TEXT,
    verdict={"type": "string", "enum": list(get_args(Ruling))},
    why=TEXT,
    evidence=_QUOTES,
)
_CHOICE = object_of(
    *("question", "chosen", "alternatives", "evidence"),
    question=TEXT,
    chosen=TEXT,
    alternatives=list_of(TEXT),
    why=TEXT,
    paths=list_of(TEXT),
    evidence=_QUOTES,
)
SCHEMA_WITHOUT_CHOICES = object_of("verdicts", as_of=TEXT, verdicts=list_of(_VERDICT))
SCHEMA = object_of("verdicts", as_of=TEXT, verdicts=list_of(_VERDICT), choices=list_of(_CHOICE))


def verified(reply: Reply, cases: Sequence[Case], pieces: Sequence[Piece], name: str) -> list[Judgement]:
    """One judgement for each of the assigned `cases`."""
    counts = Counter(verdict.id.casefold() for verdict in reply.verdicts)
    verdicts = {verdict.id.casefold(): verdict for verdict in reply.verdicts}
    judgements, problems = [], []
    for case in cases:
        key = case.entry.id.casefold()
        try:
            if counts[key] != 1:
                raise InputError(f"it has {counts[key] or 'no'} verdicts. Give each assigned decision exactly one")
            covered = set(case.pieces)
            given = [piece for piece in pieces if piece in covered]
            judgements.append(_judgement(verdicts[key], case, given))
        except InputError as problem:
            problems.append(f"{name}: {case.entry.id}: {problem}.")
    if problems:
        raise InputError("\n".join([*problems, "Nothing was saved. Send the whole reply again."]))
    return judgements


def _judgement(verdict: Verdict, case: Case, pieces: Sequence[Piece]) -> Judgement:
    judgement = Judgement(
        subject=subject_of(case.entry),
        id=case.entry.id,
        verdict=verdict.verdict,
        why=shortened(verdict.why, 600),
        read=tuple(piece.digest for piece in pieces),
    )
    if verdict.verdict != "broken":
        return case.lasting(judgement, (), pieces)
    if not verdict.evidence:
        raise InputError("broken needs evidence. Quote an added or a removed line")
    found = [found_in(pieces, evidence) for evidence in verdict.evidence]
    return case.lasting(judgement, found, pieces).but(
        evidence=unique(place for _, place in found),
        cited=unique(piece.digest for piece, _ in found),
        quoted=unique(name for piece, place in found for name in piece.line_digests(only=(place.line, place.quote))),
    )


def found_in(pieces: Sequence[Piece], evidence: Evidence) -> tuple[Piece, Location]:
    """The place holds the whole changed line, so that a verdict doesn't depend on how much of it was quoted."""
    path = posixpath.normpath(evidence.path.replace("\\", "/"))
    named = [
        piece for piece in pieces if not evidence.path or path in (piece.path, f"a/{piece.path}", f"b/{piece.path}")
    ]
    if not named:
        raise InputError(f"{evidence.path[:200]} is not among the changes that this is about")
    unmarked = "\n".join(line[1:] if line.startswith(("+", "-")) else line for line in evidence.quote.split("\n"))
    for wanted in (squeezed(evidence.quote), squeezed(unmarked)):
        places = (
            [(piece, place) for piece in named for place in _places_of(piece, wanted)]
            if len(wanted) >= _SHORTEST_QUOTE
            else []
        )
        if places:
            return min(places, key=lambda pair: abs(pair[1].line - (evidence.line or 0)))
    raise InputError(f"“{shortened(evidence.quote, 80)}” is in no added or removed line. Copy a stretch of one exactly")


def _places_of(piece: Piece, quote: str) -> Iterator[Location]:
    """The first changed line of each occurrence of a `squeezed` quote, in the file as it is or as it was."""
    for marks in ("+ @", "- @"):
        lines = [line for line in piece.lines if line.mark in marks]
        texts = ["\0" if line.mark == "@" else squeezed(line.text) for line in lines]
        ends = list(accumulate(map(len, texts)))
        for match in re.finditer(re.escape(quote), "".join(texts)):
            touched = lines[bisect_right(ends, match.start()) : bisect_right(ends, match.end() - 1) + 1]
            if line := next((line for line in touched if line.mark == marks[0] and line.text.strip()), None):
                yield Location(path=piece.path, line=line.number, quote=line.quote)
