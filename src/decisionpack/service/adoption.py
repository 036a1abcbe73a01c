"""What waits to be adopted, and adopting it: a model's proposals, or without a reading, what patterns find."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from decisionpack.assignments.adopt.proposals import Proposals, still_there
from decisionpack.binding.previews import Preview
from decisionpack.formats.areas import area_of, in_order
from decisionpack.formats.listing import describe_rules
from decisionpack.formats.prompt import parse_globs, parse_statement
from decisionpack.language.words import counted, shortened
from decisionpack.model import Distillation, Entry, Location, Origin, Rule, Stated
from decisionpack.plans.sources import Sources
from decisionpack.project import LedgerView, Project
from decisionpack.service.decider import Decider


@dataclass(frozen=True)
class Changed:
    """An adopted decision whose words have left its document. `now` is what stands in their place, if anything."""

    entry: Entry
    now: Stated | None = None

    @property
    def why(self) -> str:
        name, path = self.entry.id, self.entry.question.source.locations[0].path
        if not self.now:
            return f"{path} no longer decides it. `dpack revoke {name}` ends it."
        now = f"{self.now.place} now says “{shortened(self.now.text, 200)}”"
        return f"{now}. `dpack adopt` in a terminal offers the new words."

    def __str__(self) -> str:
        return f"{self.entry.id}: its source has changed. {self.why}"

    def as_json(self) -> dict[str, Any]:
        place = self.now.place if self.now else self.entry.question.source.locations[0]
        now = self.now.text if self.now else None
        return {"id": self.entry.id, "text": self.entry.answer, "now": now, "locations": [str(place)]}


@dataclass(frozen=True)
class Ending:
    """A standing decision that a model found to be outdated."""

    entry: Entry
    why: str
    places: Sequence[Location]

    def as_json(self) -> dict[str, Any]:
        locations = list(map(str, self.places))
        return {"id": self.entry.id, "text": self.entry.answer, "why": self.why, "locations": locations}


@dataclass(frozen=True)
class Offer:
    """A proposal as a person is shown it. `places` break its rules today, and are accepted with it."""

    stated: Stated
    replaces: list[Entry]
    today: str
    places: list[Location]
    doubt: str
    # A file that is lacking has no place, so a rule that requires it can't be accepted.
    rules_kept: tuple[Rule, ...]

    @property
    def checks(self) -> list[str]:
        """Where a check has the decision's own scope, that is not said again."""
        scope = self.stated.paths
        return list(
            describe_rules([rule.but(paths=("**",)) if rule.paths == scope else rule for rule in self.stated.rules])
        )


@dataclass(frozen=True)
class Survey:
    """`standing` holds the decisions by fingerprint. `unread` says why any document can't be read."""

    waiting: list[Stated]
    changed: list[Changed]
    outdated: list[Ending]
    standing: dict[str, Entry]
    unread: list[str]
    has_had_a_reading: bool

    @property
    def reminder(self) -> str:
        if not self.waiting:
            return ""
        count = counted(len(self.waiting), "decision")
        return f"The documents hold {count} that no agent is bound to yet. `dpack adopt` lists them."

    def replaced_by(self, stated: Stated) -> list[Entry]:
        return [self.standing[name] for name in stated.replaces if name in self.standing]

    def offers(self, root: Path, proposals: Sequence[Stated]) -> list[Offer]:
        """One pass over the code for all of them."""
        preview = Preview(root, (rule for stated in proposals for rule in stated.rules))
        return [
            Offer(
                stated,
                self.replaced_by(stated),
                today=preview.of(stated.rules),
                places=preview.places(stated.rules),
                doubt=f"{self._checks_ended_by(stated)} {preview.doubt_about(stated)}".strip(),
                rules_kept=tuple(rule for rule in stated.rules if not preview.lacks_what_it_requires([rule])),
            )
            for stated in proposals
        ]

    def _checks_ended_by(self, stated: Stated) -> str:
        """A sentence about the checks that it would switch off. Empty if there are none."""
        kept = set(describe_rules(stated.rules))
        rules = [rule for entry in self.replaced_by(stated) if entry.decision for rule in entry.decision.rules]
        ended = [check for check in describe_rules(rules) if check not in kept]
        return f"It ends the check that {'; '.join(ended)}." if ended else ""

    def as_json(self) -> dict[str, Any]:
        listed = {
            "decisions": list(map(self._as_json, self.waiting)),
            "changed": [changed.as_json() for changed in self.changed],
        }
        return listed | {"outdated": [ending.as_json() for ending in self.outdated]} if self.outdated else listed

    def _as_json(self, stated: Stated) -> dict[str, Any]:
        return {
            **({"id": stated.proposal} if stated.proposal else {}),
            **stated.model_dump(mode="json", include={"text", "topic", "reason", "paths", "core"}),
            "locations": list(map(str, stated.places)),
            "rules": [rule.plain() for rule in stated.rules],
            "replaces": [entry.id for entry in self.replaced_by(stated)],
        }


def survey(project: Project, ledger: LedgerView, sources: Sources | None = None) -> Survey:
    """Of one plan, or of the whole project. It writes nothing."""
    from decisionpack.assignments.adopt.patterns import Found

    standing = [entry for entry in ledger.standing(whole=True) if entry.binds]
    proposals, found = Proposals(project.root, ledger), Found(project, ledger, sources)
    waiting, changed, unread = list(proposals.waiting.values()), _without_their_quotes(project, standing), []
    if not proposals.has_had_a_reading:
        waiting, unread = found.waiting(standing), found.unread
    for entry, now in found.changed(standing, waiting):
        # After a reading, new words come from the next one.
        changed.append(Changed(entry, None if proposals.has_had_a_reading else now))
    outdated = [Ending(entry, claim.why, claim.evidence) for entry, claim in proposals.outdated(standing)]
    spoken_for = {ending.entry.question.fingerprint for ending in outdated}
    spoken_for.update(name for stated in waiting for name in stated.replaces)
    return Survey(
        waiting=[stated for stated in waiting if all(stated is not item.now for item in changed)],
        changed=[item for item in changed if item.entry.question.fingerprint not in spoken_for],
        outdated=outdated,
        standing={entry.question.fingerprint: entry for entry in standing},
        unread=unread,
        has_had_a_reading=proposals.has_had_a_reading,
    )


def changed_sources(project: Project, ledger: LedgerView, standing: Sequence[Entry]) -> list[Changed]:
    """As in a survey, which only what patterns once found needs."""
    adopted = [entry for entry in standing if entry.binds and entry.question.origin is Origin.ADOPTED]
    if all(entry.question.is_distilled for entry in adopted):
        return _without_their_quotes(project, adopted)
    return survey(project, ledger).changed


def _without_their_quotes(project: Project, standing: Iterable[Entry]) -> list[Changed]:
    distilled = (entry for entry in standing if entry.question.is_distilled)
    return [Changed(entry) for entry in distilled if not still_there(project.root, entry.question.source.locations)]


def by_area(proposals: Iterable[Stated]) -> list[Stated]:
    return sorted(proposals, key=lambda stated: in_order(area_of(stated.paths, stated.modules)))


def reworded(stated: Stated, text: str) -> Stated:
    return stated.but(text=parse_statement({"text": text}).text)


def rescoped(stated: Stated, globs: Sequence[str]) -> Stated:
    """Its rules follow, and keep what they spare."""
    paths = parse_globs(globs)
    return stated.but(paths=paths, rules=tuple(rule.moved_to(paths) for rule in stated.rules))


def adopt(decider: Decider, offers: Iterable[Offer], dropped: Iterable[Stated] = ()) -> list[Entry]:
    """What each was shown to flag is accepted with it, so the first check passes. The `dropped` never come again."""
    chosen = [offer.stated.but(rules=offer.rules_kept, accepted=tuple(offer.places)) for offer in offers]
    declined = [stated.but(declined=True, rules=()) for stated in dropped]
    return [entry for entry in decider.submit(*chosen, *declined).unless_refused().entries if entry.binds]


def end(decider: Decider, outdated: Iterable[Ending], kept: Iterable[Ending] = ()) -> list[Entry]:
    """Revoke the `outdated`, and remember that the `kept` ones hold whatever the model said."""
    if names := tuple(ending.entry.decision.id for ending in kept if ending.entry.decision):
        decider.ledger.record_distillation(Distillation(ended=names))
    return [decider.revoke(ending.entry.uid, ending.why).entry for ending in outdated]
