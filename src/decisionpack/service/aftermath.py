"""What an answer did to other questions and decisions, for the person who has just given it."""

from collections.abc import Iterator, Sequence

from decisionpack.language.words import shortened
from decisionpack.model import Entry, Origin, Stated
from decisionpack.project import LedgerView
from decisionpack.service.completion import Notice


def aftermath(ledger: LedgerView, saved: Sequence[Entry]) -> list[Notice]:
    return [*decisions_made(ledger, saved), *_followers(ledger, saved)]


def decisions_made(ledger: LedgerView, saved: Sequence[Entry]) -> Iterator[Notice]:
    """A confirmed offer stands under an id of its own."""
    for offer in saved:
        if offer.question.origin is Origin.OFFER and offer.answer:
            fingerprint = Stated(text=offer.answer, paths=offer.question.paths).question.fingerprint
            yield from (Notice(f"It now stands as {made.id}.") for made in ledger.by_fingerprint([fingerprint]))


def _followers(ledger: LedgerView, saved: Sequence[Entry]) -> Iterator[Notice]:
    """The ledger brings them up to date just after the answer, each after the one that it follows."""
    leaders = {entry.question.fingerprint: entry for entry in saved if entry.decision and entry.is_stored}
    if not leaders:
        return
    position = min(_decided_at(ledger, entry) for entry in leaders.values())
    changed = [(entry, entry.question.only_if) for entry in ledger.changed_since(position)]
    for entry, condition in sorted(changed, key=lambda pair: pair[0].asked_at):
        if not condition or condition.fingerprint not in leaders:
            continue
        named = f"{entry.id}, “{shortened(entry.question.headline, 160)}”,"
        if entry.is_moot:
            leaders[entry.question.fingerprint] = entry
            yield Notice(f"{named} no longer matters: it was only for “{condition.label}” on {condition.id}.")
        elif entry.is_open and not entry.waits_for:
            yield Notice(f"{named} can now be answered.")


def _decided_at(ledger: LedgerView, entry: Entry) -> int:
    sequences = [event.sequence for event in ledger.events(entry.uid) if "decision" in event.data]
    return max(sequences, default=0) or ledger.position()
