"""A person's decisions, and all that follows from one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from decisionpack.errors import InputError, RefusedError
from decisionpack.formats.listing import describe_rules
from decisionpack.ledger.merging import Merged
from decisionpack.limits import QUESTIONS_PER_SITTING
from decisionpack.model import Answer, Entry, Hint, Location, Option, Record, Rule, Stale, Stated, unique
from decisionpack.project import Project
from decisionpack.service.completion import Notice, complete_packs
from decisionpack.service.dialogs import Offer
from decisionpack.service.exchange import take_in, take_in_named
from decisionpack.service.precedents import contradictions


@dataclass(frozen=True)
class Outcome:
    """Each entry's `similar` holds the standing decisions that its answer contradicts."""

    entries: list[Entry]
    notices: list[Notice]
    stale: Stale | None = None

    @property
    def entry(self) -> Entry:
        return self.entries[0]


class Decider:
    """Only surfaces that a person drives construct one. `channel` is recorded with each decision."""

    def __init__(self, project: Project, channel: str) -> None:
        self._project = project
        self.ledger = project.as_person(channel)

    def answer(self, answers: Sequence[Answer], *, completes: bool = True) -> Outcome:
        """All or none. Unless it `completes` packs, the caller must `complete` them or finish their run."""
        # The first answer stands, also when it came with a pull.
        take_in_named(self._project, self.ledger, [answer.question for answer in answers])
        if answers and not (self._project.server or self._project.database.exists()):
            self.ledger.get(answers[0].question)  # A wrong id must not create a ledger.
        return self._outcome(self.ledger.answer(answers), completes=completes)

    def answer_those_still_open(
        self, answers: Sequence[Answer], *, completes: bool = True
    ) -> tuple[Outcome, list[str]]:
        """For a group: one that was answered or reworded elsewhere doesn't hold back the rest. Also returns why not."""
        take_in_named(self._project, self.ledger, [answer.question for answer in answers])
        saved, refusals = [], []
        for answer in answers:
            try:
                saved += self.ledger.answer([answer])
            except (InputError, RefusedError) as error:
                refusals.append(str(error).partition("\n")[0])
        return self._outcome(saved, completes=completes), refusals

    def take_offer(self, offer: Offer, *, completes: bool = True) -> Outcome:
        outcome = self.answer([offer.answer], completes=completes)
        self.ledger.defer(offer.note.uid)
        return outcome

    def discuss(self, name: str, text: str) -> Entry:
        return self.ledger.discuss(self.entry(name).uid, text)

    def supersede(self, answer: Answer) -> Outcome:
        before = self.entry(answer.question)
        entry = self.ledger.supersede(answer)
        outcome = self._outcome([entry], self.ledger.stale(entry.uid))
        if entry.decision and not entry.decision.rules and (dropped := rules_at_stake(before, answer)):
            said = "; ".join(describe_rules(dropped))
            outcome.notices.append(
                Notice(f"Its rules no longer apply: {said}. `dpack rule {entry.id}` adds rules.", True)
            )
        return outcome

    def decide(self, stated: Stated) -> Entry:
        """Record a decision that nobody asked about. Its `similar` holds the standing ones that it contradicts."""
        take_in(self._project, self.ledger, lambda record: record.question.fingerprint == stated.question.fingerprint)
        against = self.against(stated)
        (entry,) = self.ledger.decide([stated])
        return entry.but(similar=against)

    def against(self, stated: Stated) -> tuple[Hint, ...]:
        """The standing decisions that this one would contradict."""
        question = stated.question.but(options=(Option(label=stated.text, impact=""),))
        return tuple(contradictions(self._project, self.ledger, question))

    def adopt(self, stated: Sequence[Stated]) -> list[Entry]:
        return self.ledger.decide(stated) if stated else []

    def accept(self, name: str) -> Entry:
        """Accept what breaks the decision's rules today."""
        from decisionpack.service.previews import Preview

        entry = self.entry(name)
        rules = entry.decision.rules if entry.decision else ()
        if not rules:
            raise InputError(
                f"{entry.id} has no rule, so nothing breaks one. `dpack overrule` is for a model's verdict."
            )
        return self.ledger.accept(entry.uid, Preview(self._project, rules).places(rules))

    def overrule(
        self, name: str, reason: str = "", *, staged: bool = False, since: str | None = None
    ) -> list[Location]:
        """Find that the lines which a model quoted don't break the decision. Returns those lines."""
        from decisionpack.binding.work import Work
        from decisionpack.service.judging import Judging

        entry = self.entry(name)
        work = Work(self._project.root, staged=staged, since=since)
        broken = [
            judgement.but(evidence=unique(copy for place in judgement.evidence for copy in case.copies_of(place)))
            for case in Judging(self._project, self.ledger, work, [entry]).cases()
            for judgement in case.broken
        ]
        if not broken:
            raise RefusedError(
                f"No model says that this change breaks {entry.id}. Give the --staged or --since of the check."
            )
        for judgement in broken:
            self.ledger.overrule(judgement.but(verdict="kept", why=reason, read=()))
        return [place for judgement in broken for place in judgement.evidence]

    def revoke(self, name: str, reason: str = "") -> Outcome:
        uid = self.entry(name).uid
        return self._outcome([self.ledger.revoke(uid, reason)], self.ledger.stale(uid))

    def defer(self, name: str, reason: str = "") -> Entry:
        return self.ledger.defer(self.ledger.get(name).uid, reason)

    def add_rules(self, name: str, rules: Sequence[Rule], *, clear: bool = False) -> Entry:
        return self.ledger.add_rules(self.entry(name).uid, rules, clear)

    def import_records(self, records: Sequence[Record]) -> tuple[Merged, list[Notice]]:
        merged = self.ledger.import_records(records)
        return merged, self.complete(merged.added)

    def catch_up(self) -> list[Notice]:
        """Before showing an inbox: import the records that answer its open questions."""
        waiting = cache(lambda: {entry.question.fingerprint for entry in self.ledger.entries()})
        take_in(self._project, self.ledger, lambda record: record.question.fingerprint in waiting())
        asked = self.ledger.by_fingerprint(sorted(waiting())) if waiting.cache_info().currsize else []
        return self.complete([entry for entry in asked if entry.decision])

    def complete(self, changed: Sequence[Entry]) -> list[Notice]:
        return complete_packs(self._project, changed)

    def entry(self, name: str) -> Entry:
        """A wrong id must not create a ledger, so it is looked up before any write."""
        take_in_named(self._project, self.ledger, [name])
        return self.ledger.get(name)

    def _outcome(self, entries: list[Entry], stale: Stale | None = None, *, completes: bool = True) -> Outcome:
        warned = [*map(self.with_contradictions, entries[:QUESTIONS_PER_SITTING]), *entries[QUESTIONS_PER_SITTING:]]
        return Outcome(warned, self.complete(entries) if completes else [], stale)

    def with_contradictions(self, entry: Entry) -> Entry:
        if not entry.decision or not (chosen := entry.decision.chosen):
            return entry
        return entry.but(similar=tuple(contradictions(self._project, self.ledger, entry.question, only=chosen)))


def rules_at_stake(entry: Entry, answer: Answer) -> tuple[Rule, ...]:
    """The rules that superseding with `answer` drops, unless it keeps them. An option brings its own."""
    is_own_words = answer.choice is None and not answer.dismiss and (answer.text or "").strip() != entry.answer
    return entry.decision.rules if entry.decision and is_own_words else ()
