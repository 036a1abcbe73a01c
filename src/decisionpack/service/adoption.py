"""What a project has decided in its documents, held against what a person has adopted."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from decisionpack.assignments.review.coverage import from_root
from decisionpack.formats.clarifications import answer_of, one_line
from decisionpack.language.footprints import folders_of, rules_of_order
from decisionpack.language.words import counted, likeness, shortened
from decisionpack.model import Entry, Location, Origin, Stated, fingerprint
from decisionpack.pack.plan_folders import all_plans
from decisionpack.plans.sources import Sources
from decisionpack.project import LedgerView, Project

_REWORDED = 0.4


@dataclass(frozen=True)
class Changed:
    """An adopted decision whose words have left its document. `now` is what stands in their place, if anything."""

    entry: Entry
    now: Stated | None

    def __str__(self) -> str:
        name, path = self.entry.id, self.entry.question.source.locations[0].path
        if not self.now:
            return f"{name}: its source has changed. {path} no longer decides it. `dpack revoke {name}` ends it."
        now = f"{self.now.place} now says “{shortened(self.now.text, 200)}”"
        return f"{name}: its source has changed. {now}. `dpack adopt` in a terminal offers the new words."

    def as_json(self) -> dict[str, Any]:
        place = self.now.place if self.now else self.entry.question.source.locations[0]
        return {
            "id": self.entry.id,
            "text": self.entry.answer,
            "now": self.now and self.now.text,
            "locations": [str(place)],
        }


@dataclass(frozen=True)
class Survey:
    """`places` holds, by a decision's words, everywhere that they stand."""

    waiting: list[Stated]
    changed: list[Changed]
    places: dict[str, list[Location]]
    unread: list[str]

    @property
    def reminder(self) -> str:
        count = counted(len(self.waiting), "decision")
        return (
            f"The documents hold {count} that no agent is bound to yet. `dpack adopt` lists them."
            if self.waiting
            else ""
        )

    def as_json(self) -> dict[str, Any]:
        listed = [
            {"text": stated.text, "topic": stated.topic, "locations": list(map(str, self.places[_words(stated)]))}
            for stated in self.waiting
        ]
        return {"decisions": listed, "changed": [changed.as_json() for changed in self.changed]}


def survey(project: Project, ledger: LedgerView, sources: Sources | None = None) -> Survey:
    """Of one plan, or of all of the project's. It writes nothing."""
    plans = [sources] if sources else all_plans(project, ledger)
    found: dict[str, Stated] = {}
    places: dict[str, list[Location]] = {}
    unread: list[str] = []
    # The same words for another folder are another rule.
    present: set[tuple[str, tuple[str, ...]]] = set()
    for plan in plans:
        decided, problems = plan.decided()
        unread += problems
        prefix = from_root(project.root, plan, "")
        for stated in (_seen_from_the_root(stated, prefix) for stated in decided):
            found.setdefault(_words(stated), stated)
            present.add((fingerprint(stated.text), stated.paths))
            if stated.place and stated.place not in places.setdefault(_words(stated), []):
                places[_words(stated)].append(stated.place)
    standing = ledger.standing(whole=True)
    known = _known_words(ledger, standing)
    waiting = [stated for stated in found.values() if _words(stated) not in known]
    changed = []
    for entry in standing:
        source = entry.question.source
        if (
            source.origin is Origin.ADOPTED
            and entry.binds
            and present.isdisjoint(
                (fingerprint(text), entry.question.paths) for text in (source.text, entry.answer or "")
            )
        ):
            path = source.locations[0].path
            if not any(path in problem for problem in unread) and _reads(project, plans, path):
                changed.append(Changed(entry, now := _successor(entry, waiting)))
                waiting = [stated for stated in waiting if stated is not now]
    return Survey(list(map(_with_catalogue_rules, waiting)), changed, places, unread)


def _words(stated: Stated) -> str:
    """A short answer means nothing without its question. A rule is the same under any heading."""
    is_short = len(stated.text.split()) < 4 or stated.topic.endswith(("?", "？"))
    return fingerprint(stated.text, stated.topic) if is_short else fingerprint(stated.text)


def _seen_from_the_root(stated: Stated, prefix: str) -> Stated:
    assert stated.place
    paths = tuple(f"/{prefix}{glob.lstrip('/')}" for glob in stated.paths)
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


def _reads(project: Project, plans: Sequence[Sources], path: str) -> bool:
    folders = (from_root(project.root, plan, name).removesuffix(".") for plan in plans for name in plan.named or ("",))
    return path.startswith(tuple(folders))


def _successor(entry: Entry, waiting: Sequence[Stated]) -> Stated | None:
    was = entry.question.source.locations[0]
    scores = [
        (likeness(stated.text, entry.answer or "") + _REWORDED * (stated.topic == entry.question.text), stated)
        for stated in waiting
        if stated.place and stated.place.path == was.path
    ]
    score, closest = max(scores, key=lambda pair: pair[0], default=(0, None))
    return closest if score >= _REWORDED else None
