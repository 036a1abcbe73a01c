"""The one view of what stands: the ledger, together with the records in `decisions/` that it lacks.

Reading imports nothing, since all worktrees share the ledger and a record may be on this branch only. Whoever writes to
a question takes its records in first.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from decisionpack.binding.following import PARENT, steps_to_follow
from decisionpack.binding.overlay import Overlay
from decisionpack.binding.records import FOLDER, record_files, unimported
from decisionpack.errors import InputError, NotAllowedError
from decisionpack.ledger import Ledger, PersonLedger, search
from decisionpack.ledger.queries import the_one_named
from decisionpack.model import (
    OPEN,
    Decision,
    Entry,
    Event,
    Hint,
    Mend,
    Origin,
    Question,
    Record,
    Stale,
    Status,
    Summary,
)

if TYPE_CHECKING:
    _LikeALedger = Ledger
else:
    _LikeALedger = object


class Parent(NamedTuple):
    """The folder that holds a repository. `stamp` changes with its `records`."""

    stamp: Callable[[], str]
    records: Callable[[], list[Record]]


class LedgerView(_LikeALedger):
    """What is not defined here is the stored ledger's own."""

    def __init__(
        self, stored: Ledger, root: Path, importer: Callable[[], PersonLedger], parent: Parent | None = None
    ) -> None:
        self._parent = parent
        self._stored, self.root, self._importer = stored, root, importer
        self._overlay = Overlay(stored, [])
        self._overlay_as_of: object = None
        self._unreadable: list[InputError] = []

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            return getattr(self._stored, name)

    def overlay(self, records: Sequence[Record] | None = None) -> Overlay:
        """Of `records`, or of those in the folder that can be read."""
        if records is not None:
            return Overlay(self._stored, [*records, *self._inherited(records)])
        # Records never change, so their names tell whether a pull has come.
        listing: list[object] = [*record_files(self.root / FOLDER)]
        listing += [self._parent.stamp()] if self._parent else []
        moment = (listing, self._stored.position()) if listing else None
        if moment != self._overlay_as_of or self._unreadable:
            records, self._unreadable = unimported(self.root, self._stored)
            self._overlay, self._overlay_as_of = self.overlay(records), moment
        return self._overlay

    def _inherited(self, unimported: Sequence[Record]) -> list[Record]:
        """The parent's decisions are followed, but never copied."""
        if not self._parent:
            return []
        steps = steps_to_follow(PARENT, self._parent.records(), [*self._stored.records(), *unimported])
        return [step.record for step in steps if step.what != "overridden"]

    def unreadable(self) -> list[InputError]:
        """Why decisions may be missing from this view."""
        self.overlay()
        return self._unreadable

    def take_in(self, wanted: Callable[[Question], bool]) -> list[Entry]:
        """Import the records of the `wanted` questions, and of their namesakes. An agent's token may not."""
        overlay = self.overlay()
        aliases = {entry.alias for entry in (*overlay.entries.values(), *overlay.namesakes) if wanted(entry.question)}
        taken = {fingerprint for fingerprint, entry in overlay.entries.items() if entry.alias in aliases}
        if records := [record for record in overlay.records if record.question.fingerprint in taken]:
            with suppress(NotAllowedError):
                return list(self._importer().import_records(records).added)
        return []

    def for_writing(self, name: str) -> Entry:
        """The entry, once the ledger has all that the records say about it."""
        entry = self.get(name)
        is_taken_in = self.take_in(lambda question: question.fingerprint == entry.question.fingerprint)
        return self.get(entry.uid) if is_taken_in else entry

    def withdraw(self, name: str, reason: str = "") -> Entry:
        return self._stored.withdraw(self.for_writing(name).uid, reason)

    def ask(self, questions: Sequence[Question]) -> list[Entry]:
        fingerprints = {question.fingerprint for question in questions}
        if not self.overlay().records:
            return self._stored.ask(questions)
        self.take_in(lambda question: question.fingerprint in fingerprints)
        overlay = self.overlay()
        recorded = {name: entry for name, entry in overlay.entries.items() if entry.status == "answered"}
        asked = iter(self._stored.ask([question for question in questions if question.fingerprint not in recorded]))
        entries = [recorded.get(question.fingerprint) or overlay.told_apart(next(asked)) for question in questions]
        return [entry.but(similar=self.similar(entry.question)) if entry.is_open else entry for entry in entries]

    def get(self, name: str) -> Entry:
        overlay = self.overlay()
        if not overlay.records:
            return self._stored.get(name)
        return the_one_named(name, overlay.named(name))

    def collect(self, names: Sequence[str], agent: str = "") -> list[Entry]:
        overlay = self.overlay()
        if not overlay.records:
            return self._stored.collect(names, agent)
        entries = [the_one_named(name, overlay.named(name)) for name in names]
        uids = [entry.uid for entry in entries if entry.question.fingerprint not in overlay.entries]
        collected = {entry.uid: overlay.over(entry) for entry in self._stored.collect(uids, agent)}
        return [collected.get(entry.uid, entry) for entry in entries]

    def standing(self, modules: Sequence[str] = (), *, whole: bool = False) -> list[Entry]:
        """With `whole`, a record that can't be read is an error."""
        if whole and (problems := self.unreadable()):
            raise problems[0]
        return _in(["answered"], self.overlay().added_to(self._stored.standing(modules)))

    def entries(self, statuses: Sequence[Status] | None = OPEN) -> list[Entry]:
        stored = self._stored.entries(statuses)
        if statuses is not None and {"answered", "revoked"}.isdisjoint(statuses):
            return _in(statuses, self._seen(stored))
        return _in(statuses, self.overlay().added_to(stored))

    def choices(self) -> list[Entry]:
        entries = []
        with suppress(InputError):  # An older server has none.
            entries = self._stored.choices()
        return [entry for entry in self.overlay().added_to(entries) if entry.question.is_a_choice]

    def mends(self) -> list[Mend]:
        with suppress(InputError):  # An older server has none.
            return self._stored.mends()
        return []

    def summaries(self) -> list[Summary]:
        stored = self._stored.summaries()
        if not stored or not self.overlay().records:
            return stored
        return list(map(Summary.of, self.entries()))

    def queue(self, severity: str, module: str, offset: int, limit: int) -> list[Entry]:
        return _in(OPEN, self._seen(self._stored.queue(severity, module, offset, limit)))

    def by_uid(self, uids: Sequence[str]) -> list[Entry]:
        return self._seen(self._stored.by_uid(uids))

    def by_fingerprint(self, fingerprints: Sequence[str]) -> list[Entry]:
        wanted = set(fingerprints)
        entries = self.overlay().added_to(self._stored.by_fingerprint(fingerprints)) if wanted else []
        return [entry for entry in entries if entry.question.fingerprint in wanted]

    def changed_since(self, position: int) -> list[Entry]:
        return self._seen(self._stored.changed_since(position))

    def search(self, text: str, limit: int = 20, offset: int = 0) -> list[Entry]:
        overlay = self.overlay()
        if not overlay.records:
            return _without_offers(self._stored.search(text, limit, offset))
        entries = overlay.added_to(_without_offers(self._stored.search(text, offset + limit)))
        return search.best_first(entries, text)[offset : offset + limit]

    def find(self, text: str, module: str = "", layer: str = "", limit: int = 20, offset: int = 0) -> list[Entry]:
        overlay = self.overlay()
        if not overlay.records:
            return _without_offers(self._stored.find(text, module, layer, limit, offset))
        entries = overlay.added_to(_without_offers(self._stored.find(text, module, layer, offset + limit)))
        return search.best_first(filter(search.fitting(text, module, layer), entries), "")[offset : offset + limit]

    def different_answers(self, text: str, limit: int) -> list[Entry]:
        overlay = self.overlay()
        recorded = search.best_first(overlay.entries.values(), text)[:limit]
        return [*recorded, *map(overlay.over, self._stored.different_answers(text, limit))]

    def similar(self, question: Question) -> tuple[Hint, ...]:
        recorded = search.hints_among(self.overlay().entries.values(), question)
        named = {hint.id for hint in recorded}
        return (*recorded, *(hint for hint in self._stored.similar(question) if hint.id not in named))

    def records(self) -> list[Record]:
        return [*self._stored.records(), *self.overlay().records]

    def events(self, name: str | None = None, limit: int | None = None) -> list[Event]:
        """The records that the ledger lacks come last, with the sequence 0."""
        overlay = self.overlay()
        if name is None or not overlay.records:
            stored, recorded = self._stored.events(name, limit), overlay.events(overlay.entries.values())
        else:
            entry = self.get(name)
            stored = self._stored.events(entry.uid, limit) if entry.is_stored else []
            recorded = overlay.events([entry])
        return [*stored, *recorded][-(limit or 0) :]

    def decisions_on(self, entry: Entry) -> list[Decision]:
        """All that it ever had, each with the branch that it was made on."""
        recorded = (event.data for event in self.events(entry.uid) if "decision" in event.data)
        return [Decision.model_validate(data["decision"] | {"branch": data.get("branch")}) for data in recorded]

    def stale(self, name: str) -> Stale:
        entry = self.get(name)
        if entry.is_stored or not entry.decision:
            return self._stored.stale(entry.uid)
        return Stale.of(entry.question, [entry.decision])

    def _seen(self, stored: list[Entry]) -> list[Entry]:
        return list(map(self.overlay().over, stored)) if stored else []


def _in(statuses: Collection[Status] | None, entries: Iterable[Entry]) -> list[Entry]:
    return [entry for entry in entries if statuses is None or entry.status in statuses]


def _without_offers(entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.question.origin is not Origin.OFFER]
