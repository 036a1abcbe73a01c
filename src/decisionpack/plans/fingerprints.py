"""Knowing a question again after a harmless edit, or after a release that words or groups it differently.

A fingerprint must stay what it was when the question was first asked. So a question that the ledger already knows
lends its fingerprint to the one that is found now.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from decisionpack.formats.clarifications import NOTE
from decisionpack.language.words import folded, terms
from decisionpack.model import Origin, Question, Source, fingerprint
from decisionpack.plans.answers import REQUIREMENT_ID
from decisionpack.plans.markers import marker_spans, without_markers

_NUMBERING = re.compile(r"^[\W_]*(?:[A-Za-z]{0,8}[ -]?\d+(?:\.\d+)*[\W_]+)?")


@dataclass(frozen=True)
class _Likeness:
    """`kind` and `asked` must be equal. `subject` may only have grown, as it does when a neighbour is answered."""

    paths: tuple[str, ...]
    kind: str
    asked: tuple[str, ...]
    subject: frozenset[str]


def recognised(
    found: Sequence[Question], known: Iterable[tuple[str, Source]], paths: Collection[str]
) -> list[Question]:
    """`known` are earlier questions by fingerprint, the decided ones first. `paths` are the plan's files."""
    earlier = {name: _likeness(source) for name, source in known if _is_ours(source)}
    if not earlier:
        return list(found)
    likenesses = {at: _likeness(question.source) for at, question in enumerate(found) if _is_ours(question.source)}
    names = {
        at: name
        for at in likenesses
        if (name := found[at].fingerprint) in earlier and not _is_a_twin(earlier[name], likenesses[at])
    }
    unclaimed: dict[tuple[str, tuple[str, ...]], dict[str, _Likeness]] = defaultdict(dict)
    taken = set(names.values())
    for name, likeness in earlier.items():
        if name not in taken:
            unclaimed[likeness.kind, likeness.asked][name] = likeness
    for is_exact in (True, False):
        for at, new in likenesses.items():
            candidates = {} if at in names else unclaimed[new.kind, new.asked]
            for name, old in candidates.items():
                is_about_it = old.subject == new.subject if is_exact else old.subject < new.subject
                if is_about_it and all(_is_one_file(*pair, paths) for pair in zip(old.paths, new.paths, strict=True)):
                    names[at] = name
                    del candidates[name]
                    break
    for at, new in likenesses.items():
        if at not in names and found[at].fingerprint in earlier:
            names[at] = fingerprint(found[at].fingerprint, *sorted(new.subject))
    return [question.but(fingerprint=names[at]) if at in names else question for at, question in enumerate(found)]


def _is_ours(source: Source) -> bool:
    """Found in a document by our own rules."""
    return (
        source.origin.is_from_a_plan
        and source.origin is not Origin.REVIEW
        and any(place.quote for place in source.locations)
    )


def _likeness(source: Source) -> _Likeness:
    place, kind = source.locations[0], source.found_as or source.type
    if kind == "dangling":
        return _Likeness((place.path,), kind, (source.refs[0].partition(".")[0],), frozenset(source.refs))
    if kind != "open_question":
        quotes, files = zip(*sorted((" ".join(_words(one.quote)), one.path) for one in source.locations), strict=True)
        return _Likeness(files, kind, quotes, frozenset())
    spans = marker_spans(place.quote, 0, len(place.quote))
    if not spans:
        # The first sentence of a list item. What stands beneath it may change.
        return _Likeness((place.path,), kind, _words(re.split(r"[?？]", place.quote)[0]), frozenset())
    asked = next((question for _, _, question in spans if question and source.text.startswith(question)), "")
    return _Likeness((place.path,), kind, _words(asked), frozenset(_words(NOTE.sub("", without_markers(place.quote)))))


def _words(text: str) -> tuple[str, ...]:
    """Without ids, list numbers, letter case and marks."""
    text = folded(_NUMBERING.sub("", REQUIREMENT_ID.sub("", text.upper()), count=1))
    return (*terms(text), *re.findall(r"\b(?:\w|not?|never|who|what|when|where|which|why|how)\b", text))


def _is_a_twin(old: _Likeness, new: _Likeness) -> bool:
    """The same marker on another subject."""
    return (
        old.paths == new.paths
        and old.kind == "open_question"
        and bool(old.subject - new.subject and new.subject - old.subject)
    )


def _is_one_file(old: str, new: str, paths: Collection[str]) -> bool:
    """The same, though named from another folder; or of the same name, where the old one is gone."""
    if f"/{old}".endswith(f"/{new}") or f"/{new}".endswith(f"/{old}"):
        return True
    return old not in paths and old.rpartition("/")[2] == new.rpartition("/")[2]
