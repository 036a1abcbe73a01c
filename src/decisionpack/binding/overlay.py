"""What importing some records would change in a ledger, worked out without writing."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from decisionpack.ledger import Ledger
from decisionpack.ledger.imports import contenders
from decisionpack.ledger.reconciling import reconciled
from decisionpack.model import Actor, Entry, Event, Record, now


class Overlay:
    """`records` are those that the `stored` ledger lacks."""

    def __init__(self, stored: Ledger, records: Sequence[Record]) -> None:
        self._stored, self.records = stored, records
        # By fingerprint, and the newest decision first: each question that the records answer.
        self.entries: dict[str, Entry] = {}
        # Those with rival answers.
        self.contested: list[Entry] = []
        # The ledger's questions that have one of their aliases.
        self.namesakes: list[Entry] = []
        self._shared_aliases: set[str] = set()
        if records:
            self._merge_with(stored)

    def over(self, entry: Entry) -> Entry:
        """One of the ledger's entries, as the import would leave it."""
        return self.entries.get(entry.question.fingerprint) or self.told_apart(entry)

    def added_to(self, entries: Iterable[Entry]) -> list[Entry]:
        others = (self.told_apart(entry) for entry in entries if entry.question.fingerprint not in self.entries)
        return [*self.entries.values(), *others]

    def named(self, name: str) -> list[Entry]:
        """The questions that an alias or a permanent id may mean."""
        found = list(map(self.over, self._stored.named([name])))
        found += [entry for entry in self.entries.values() if entry.is_named(name)]
        found += [self.entries[record.question.fingerprint] for record in self.records if record.decision.id == name]
        return list({entry.uid: entry for entry in found}.values())

    def events(self, entries: Iterable[Entry]) -> list[Event]:
        """What the records tell of these questions' history."""
        wanted = {entry.question.fingerprint: entry for entry in entries}
        events = [
            _event_of(record, wanted[record.question.fingerprint])
            for record in self.records
            if record.question.fingerprint in wanted
        ]
        return sorted(events, key=lambda event: event.at)

    def _merge_with(self, stored: Ledger) -> None:
        histories = _histories_of(self.records)
        asked = {entry.question.fingerprint: entry for entry in stored.by_fingerprint(list(histories))}
        if any(entry.decision for entry in asked.values()):
            for record in stored.records():
                if record.question.fingerprint in histories:
                    histories[record.question.fingerprint][record.decision.id] = record
        merged, contested = [], []
        for fingerprint, history in histories.items():
            rivals = contenders([record.decision for record in history.values()])
            if both := reconciled(rivals, list(history.values())):
                history[both.decision.id], rivals = both, [both.decision]
                self.records = [*self.records, both]
            merged.append(entry_of(history[rivals[0].id], asked.get(fingerprint)))
            if len(rivals) > 1:
                contested.append(fingerprint)
        self.namesakes = stored.named(sorted({entry.alias for entry in merged}))
        holders = {(entry.alias, entry.question.fingerprint) for entry in (*merged, *self.namesakes)}
        self._shared_aliases = {alias for alias, uses in Counter(alias for alias, _ in holders).items() if uses > 1}
        for entry in sorted(merged, key=lambda entry: entry.decided_at, reverse=True):
            self.entries[entry.question.fingerprint] = self.told_apart(entry)
        self.contested = [self.entries[fingerprint] for fingerprint in contested]

    def told_apart(self, entry: Entry) -> Entry:
        return entry.told_apart() if entry.alias in self._shared_aliases else entry


def _histories_of(records: Iterable[Record]) -> dict[str, dict[str, Record]]:
    """By fingerprint, and then by the decision's id."""
    histories: dict[str, dict[str, Record]] = defaultdict(dict)
    for record in records:
        histories[record.question.fingerprint][record.decision.id] = record
    return histories


def latest_among(records: Iterable[Record]) -> dict[str, Record]:
    """By fingerprint: the record that counts for each question."""
    return {
        fingerprint: history[contenders([record.decision for record in history.values()])[0].id]
        for fingerprint, history in _histories_of(records).items()
    }


def standing_among(records: Iterable[Record]) -> list[Entry]:
    return [entry_of(record, None) for record in latest_among(records).values() if record.decision.binds]


def entry_of(record: Record, asked: Entry | None) -> Entry:
    """Where the ledger has no such question, the decision's id stands in for the question's."""
    made = record.decision
    entry = asked or Entry(
        id=record.alias, uid=made.id, status="answered", asked_at=made.at or now(), question=record.question
    )
    status = "revoked" if made.revokes else "answered"
    return entry.but(status=status, question=record.question, decision=made, imported=True)


def _event_of(record: Record, entry: Entry) -> Event:
    made = record.decision
    change = "revoked" if made.revokes else "superseded"
    return Event(
        sequence=0,
        type=change if made.supersedes else "answered",
        at=made.at or entry.asked_at,
        actor=Actor(name=made.saved_by, channel=made.channel),
        question=entry.uid,
        alias=entry.id,
        data=record.plain(),
    )
