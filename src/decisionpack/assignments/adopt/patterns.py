"""What simple patterns find decided in a project's documents. Only a project without a reading is offered that."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from decisionpack.formats.clarifications import answer_of, one_line
from decisionpack.language.footprints import folders_of, rules_of_order
from decisionpack.language.words import likeness
from decisionpack.model import Entry, Origin, Stated, fingerprint
from decisionpack.pack.plan_folders import all_plans, from_root
from decisionpack.plans.guides import under
from decisionpack.plans.sources import Sources
from decisionpack.project import LedgerView, Project

_REWORDED = 0.4


class Found:
    """In one plan, or in all of the project's. Nothing is read until it is asked for."""

    def __init__(self, project: Project, ledger: LedgerView, sources: Sources | None) -> None:
        self._project, self._ledger, self._sources = project, ledger, sources

    @cached_property
    def _plans(self) -> list[Sources]:
        return [self._sources] if self._sources else all_plans(self._project, self._ledger)

    @cached_property
    def _read(self) -> tuple[list[Stated], list[str]]:
        found, unread = [], []
        for plan in self._plans:
            decided, problems = plan.decided()
            found += [_seen_from_the_root(stated, from_root(self._project.root, plan, "")) for stated in decided]
            unread += problems
        return found, unread

    @property
    def unread(self) -> list[str]:
        return self._read[1]

    def waiting(self, standing: Sequence[Entry]) -> list[Stated]:
        """Words that stand in several places are offered once."""
        known = _known_words(self._ledger, standing)
        distinct: dict[str, Stated] = {}
        for stated in self._read[0]:
            first = distinct.setdefault(_words(stated), stated)
            if stated.place and stated.place not in first.places:
                distinct[_words(stated)] = first.but(other_places=(*first.other_places, stated.place))
        return [_with_catalogue_rules(stated) for words, stated in distinct.items() if words not in known]

    def changed(self, standing: Sequence[Entry], waiting: Sequence[Stated]) -> Iterator[tuple[Entry, Stated | None]]:
        """Each decision from patterns whose words have left its document, and which of `waiting` took their place."""
        adopted = [
            entry for entry in standing if entry.question.origin is Origin.ADOPTED and not entry.question.is_distilled
        ]
        # The same words for another folder are another rule.
        present = {(fingerprint(stated.text), stated.paths) for stated in self._read[0]} if adopted else set()
        for entry in adopted:
            question, path = entry.question, entry.question.source.locations[0].path
            forms = ((fingerprint(text), question.paths) for text in (question.source.text, entry.answer or ""))
            if present.isdisjoint(forms) and not any(path in problem for problem in self.unread) and self._reads(path):
                yield entry, (now := _successor(entry, waiting))
                waiting = [stated for stated in waiting if stated is not now]

    def _reads(self, path: str) -> bool:
        named = ((plan, name) for plan in self._plans for name in plan.named or ("",))
        return path.startswith(
            tuple(from_root(self._project.root, plan, name).removesuffix(".") for plan, name in named)
        )


def _words(stated: Stated) -> str:
    """A short answer means nothing without its question. A rule is the same under any heading."""
    is_short = len(stated.text.split()) < 4 or stated.topic.endswith(("?", "？"))
    return fingerprint(stated.text, stated.topic) if is_short else fingerprint(stated.text)


def _seen_from_the_root(stated: Stated, prefix: str) -> Stated:
    assert stated.place
    paths = tuple(under(prefix, glob) for glob in stated.paths)
    return stated.but(place=stated.place.but(path=prefix + stated.place.path), paths=paths)


def _with_catalogue_rules(stated: Stated) -> Stated:
    scope = stated.paths or folders_of(stated.modules)
    return stated.but(rules=rules_of_order(stated.text, scope, about=stated.topic))


def _known_words(ledger: LedgerView, standing: Sequence[Entry]) -> set[str]:
    """Of all that was ever adopted, declined or stated, and of the answers that `apply` writes into documents."""
    known = set()
    for record in ledger.records():
        if record.question.is_unasked:
            texts = (record.question.source.text, record.decision.order)
            topic = "" if record.question.text == record.question.source.text else record.question.text
            known |= {_words(Stated(text=text, topic=topic)) for text in texts}
    asked = (entry for entry in standing if entry.binds and entry.question.origin.is_a_finding)
    return known | {
        _words(Stated(text=answer_of(entry), topic=one_line(entry.question.source.text))) for entry in asked
    }


def _successor(entry: Entry, waiting: Sequence[Stated]) -> Stated | None:
    was = entry.question.source.locations[0]
    scores = [
        (likeness(stated.text, entry.answer or "") + _REWORDED * (stated.topic == entry.question.text), stated)
        for stated in waiting
        if stated.place and stated.place.path == was.path
    ]
    score, closest = max(scores, key=lambda pair: pair[0], default=(0, None))
    return closest if score >= _REWORDED else None
