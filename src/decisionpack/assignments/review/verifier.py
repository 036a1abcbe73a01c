"""Turning one item of a reply into a question, or refusing it with a reason that a model can act on."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

from decisionpack.assignments.evidence import Citations
from decisionpack.assignments.review.known import has_fixed_options
from decisionpack.assignments.review.reply import Point, Settled
from decisionpack.errors import InputError
from decisionpack.formats.shapes import validated
from decisionpack.language.footprints import with_catalogue_rules
from decisionpack.language.words import joined
from decisionpack.limits import MAX_OPTIONS
from decisionpack.model import Entry, Location, Option, Origin, Question, Recommendation, Source, fingerprint, unique
from decisionpack.pack.plan_folders import from_root
from decisionpack.pack.points import with_excerpts
from decisionpack.plans.quotes import Quote, squeezed
from decisionpack.plans.sources import Sources
from decisionpack.questions.classify import conflict_type, layers_named

_Lines = frozenset[tuple[str, str]]
_ALREADY_SO = "It follows from what the plan already says."


@dataclass(frozen=True)
class Verified:
    """With `before`, `question` is new words for that one. `overlaps` are fingerprints."""

    question: Question
    before: Entry | None = None
    overlaps: tuple[str, ...] = ()


class Verifier:
    """`asked` are the plan's questions, open or decided. `by` names the model."""

    def __init__(self, root: Path, sources: Sources, asked: Sequence[Entry], by: str) -> None:
        self._root, self._sources, self._by = root, sources, by
        self.citations = Citations(
            sources.documents, f"{sources.folder.resolve().as_posix()}/", from_root(root, sources, "")
        )
        self._finder = self.citations.finder
        self._asked = {name.casefold(): entry for entry in asked for name in (entry.id, entry.uid)}
        self._known = {entry.question.fingerprint: (entry.question, self._lines_of(entry.question)) for entry in asked}

    def point(self, data: Any, name: str) -> list[Verified]:
        """One question, or new words for each that it improves."""
        point = validated(Point, data, name)
        quotes = self.citations.verified(point.evidence, name)
        if point.kind == "conflict" and not any(_are_apart(*pair) for pair in combinations(quotes, 2)):
            raise InputError(f"{name}: a conflict needs quotes from two places. Quote each side, or use another kind.")
        lines: _Lines = frozenset().union(*(quote.lines for quote in quotes))
        question = with_catalogue_rules(self._question(point, quotes, lines), ())
        if point.improves:
            named = (self._entry(given, f"{name}: improves") for given in point.improves)
            entries = {entry.id: entry for entry in named}
            return [self._improvement(entry, question, name, entries) for entry in entries.values()]
        overlapping = [(known, theirs) for known, theirs in self._known.values() if not lines.isdisjoint(theirs)]
        if same := next((known for known, theirs in overlapping if known.is_reviewed and theirs == lines), None):
            return [Verified(same.but(reworded_by=""))]
        marked = [known for known, _ in overlapping if known.origin is Origin.OPEN_QUESTION]
        if point.kind == "marked" and len(marked) == 1:
            entry = next(entry for entry in self._asked.values() if entry.question.fingerprint == marked[0].fingerprint)
            return [self._improvement(entry, question, name)]
        self._known[question.fingerprint] = question, lines
        alike = tuple(known.fingerprint for known, theirs in overlapping if _are_mostly_shared(lines, theirs))
        return [Verified(question, overlaps=alike)]

    def settled(self, data: Any, name: str) -> Verified:
        """The question stays open. It gains the plan's answer as its recommended option."""
        settled = validated(Settled, data, name)
        entry = self._entry(settled.id, f"{name}: id")
        question, places = (
            entry.question,
            tuple(quote.place for quote in self.citations.verified(settled.evidence, name)),
        )
        options, index = question.options, _option_that_says(settled.answer, question)
        if index is None:
            # At the end, so that no other option changes its letter. It replaces an earlier review's finding.
            was_added = question.looks_settled and options[-1].impact == _ALREADY_SO
            index = min(len(options) - was_added, MAX_OPTIONS - 1)
            options = (*options[:index], Option(label=settled.answer, impact=_ALREADY_SO, effect="choose"))
        reason = f"The plan seems to answer this already: {places[0]} says “{places[0].quote}”."
        words = question.but(options=options, recommendation=Recommendation(option=index, reason=reason))
        return Verified(_with_evidence(words, entry.background, places).but(looks_settled=True), entry)

    def _entry(self, name: str, place: str) -> Entry:
        if name.casefold() not in self._asked:
            raise InputError(f"{place}: {name[:50]} is not among this plan's questions. Use an id from the assignment.")
        return self._asked[name.casefold()]

    def _lines_of(self, question: Question) -> _Lines:
        if question.is_reviewed:
            quotes = filter(None, map(self._finder.found_again, question.source.locations))
            return frozenset().union(*(quote.lines for quote in quotes))
        return frozenset(self._finder.line_at(place) for place in question.source.locations if place.quote)

    def _question(self, point: Point, quotes: Sequence[Quote], lines: _Lines) -> Question:
        places = tuple(quote.place for quote in quotes)
        named = sorted((from_root(self._root, self._sources, path), line) for path, line in lines)
        identity = fingerprint("review", *(part for pair in named for part in pair))
        said = f"{point.question} {point.context}"
        options = tuple(
            Option(
                label=offer.label,
                impact=offer.impact,
                layers=layers_named(f"{offer.label} {offer.impact}"),
                rules=tuple(rule.rule() for rule in offer.rules),
                effect="choose",
            )
            for offer in point.options
        )
        reason = point.because or f"{self._by} gave no reason."
        return Question(
            fingerprint=identity,
            text=point.question,
            context=with_excerpts(point.context, places),
            options=options,
            recommendation=None if point.recommend is None else Recommendation(option=point.recommend, reason=reason),
            severity=point.severity,
            modules=unique(filter(None, (self._sources.documents[place.path].module for place in places))),
            source=Source.of(
                Origin.REVIEW,
                type=point.kind,
                ref=f"REVIEW-{identity[:6]}",
                text=point.question,
                locations=places,
                conflict_type=conflict_type(said, point.kind),
                agent=self._by,
            ),
        )

    def _improvement(self, entry: Entry, written: Question, name: str, together: Collection[str] = ()) -> Verified:
        """Its severity and its source stay, and are still shown, so new words can't hide what was found."""
        before = entry.question
        if has_fixed_options(before):
            cure = "Leave it, or list it under `settled`."
            raise InputError(f"{name}: {entry.id} asks whether a record stands, and its options are fixed. {cure}")
        earlier = {option.label: option for option in before.options}
        options = tuple(
            old.but(impact=new.impact, rules=new.rules or old.rules) if (old := earlier.get(new.label)) else new
            for new in written.options
        )
        words = before.but(
            text=written.text, options=options, recommendation=written.recommendation, looks_settled=False
        )
        explanation, _, _ = written.context.partition("\n")
        if others := [other for other in together if other != entry.id]:
            explanation += f" It is one decision with {joined(others)}."
        context = f"{explanation}\nFirst raised as: {' '.join(before.source.text.split())}"
        return Verified(_with_evidence(words, context, written.source.locations), entry)


def _with_evidence(question: Question, context: str, places: Sequence[Location]) -> Question:
    question = question.but(evidence=tuple(places))
    return question.but(context=with_excerpts(context, question.places))


def _option_that_says(answer: str, question: Question) -> int | None:
    """By its label, or by the value that it stands for."""
    for index, option in enumerate(question.options):
        value = question.meaning_of(option)[1]
        if _bare(answer) in map(_bare, filter(None, (option.label, value, value and f"Use {value}"))):
            return index
    return None


def _bare(text: str) -> str:
    """Without letter case, emphasis, quotation marks and a full stop."""
    return squeezed(text).casefold().replace('"', "").rstrip(".。")


def _are_mostly_shared(ours: _Lines, theirs: _Lines) -> bool:
    """Different points often lean on one requirement, so half of each one's lines must be the other's too."""
    return 2 * len(ours & theirs) >= max(len(ours), len(theirs))


def _are_apart(one: Quote, other: Quote) -> bool:
    return one.place.path != other.place.path or one.span.stop <= other.span.start or other.span.stop <= one.span.start
