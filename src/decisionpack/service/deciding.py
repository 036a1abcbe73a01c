"""A person's decisions, and all that follows from one."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from decisionpack.errors import InputError
from decisionpack.ledger.merging import Merged
from decisionpack.limits import QUESTIONS_PER_SITTING
from decisionpack.model import Answer, Entry, Record, Rule, Stale
from decisionpack.project import Project
from decisionpack.service.completion import Notice, complete_packs
from decisionpack.service.exchange import take_in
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
        self._take_in_records_of(answers)
        if answers and not (self._project.server or self._project.database.exists()):
            self.ledger.get(answers[0].question)  # A wrong id must not create a ledger.
        return self._outcome(self.ledger.answer(answers), completes=completes)

    def supersede(self, answer: Answer) -> Outcome:
        self._take_in_records_of([answer])
        entry = self.ledger.supersede(answer)
        return self._outcome([entry], self.ledger.stale(entry.uid))

    def revoke(self, name: str, reason: str = "") -> Outcome:
        uid = self.ledger.get(name).uid
        return self._outcome([self.ledger.revoke(uid, reason)], self.ledger.stale(uid))

    def defer(self, name: str, reason: str = "") -> Entry:
        return self.ledger.defer(self.ledger.get(name).uid, reason)

    def add_rules(self, name: str, rules: Sequence[Rule], *, clear: bool = False) -> Entry:
        return self.ledger.add_rules(self.ledger.get(name).uid, rules, clear)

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

    def _take_in_records_of(self, answers: Sequence[Answer]) -> None:
        """The first answer stands, also when it came with a pull."""

        @cache
        def fingerprints() -> set[str]:
            found = set()
            for answer in answers:
                with suppress(InputError):
                    found.add(self.ledger.get(answer.question).question.fingerprint)
            return found

        names = {answer.question.strip().casefold() for answer in answers}
        take_in(
            self._project,
            self.ledger,
            lambda record: (
                record.question.fingerprint in fingerprints()
                or (not fingerprints() and record.alias.casefold() in names)
            ),
        )

    def _outcome(self, entries: list[Entry], stale: Stale | None = None, *, completes: bool = True) -> Outcome:
        warned = [*map(self.with_contradictions, entries[:QUESTIONS_PER_SITTING]), *entries[QUESTIONS_PER_SITTING:]]
        return Outcome(warned, self.complete(entries) if completes else [], stale)

    def with_contradictions(self, entry: Entry) -> Entry:
        chosen = entry.decision.option if entry.decision else None
        if chosen is None:
            return entry
        hints = contradictions(self._project, self.ledger, entry)
        return entry.but(similar=tuple(hint for hint in hints if hint.contradicted_by_option == chosen + 1))
