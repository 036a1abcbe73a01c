"""The open questions of one project, kept in memory, so that filters and counts cost little however many there are."""

import threading
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import urlencode

from decisionpack.model import SEVERITIES, Entry, Model, Severity
from decisionpack.project import LedgerView
from decisionpack.service.inbox import recommended

NO_MODULE = "(no module)"


class Kind(NamedTuple):
    """All that the filters look at. `state` is pending, deferred or waiting."""

    severity: Severity
    modules: tuple[str, ...]
    state: str
    is_advised: bool


class Card(NamedTuple):
    uid: str
    kind: Kind
    words: str
    can_be_answered: bool


class View(Model):
    """Which part of the queue is shown. Every link and form of the inbox keeps it."""

    severity: str = ""
    module: str = ""
    state: str = ""
    q: str = ""
    page: int = 1

    @property
    def is_filtered(self) -> bool:
        return bool(self.severity or self.module or self.state or self.q)

    def query(self, **changes: Any) -> str:
        return urlencode({key: value for key, value in (self.model_dump() | changes).items() if value not in ("", 1)})

    def shows(self, kind: Kind) -> bool:
        has_module = not self.module or self.module in kind.modules
        return has_module and self.severity in ("", kind.severity) and self.state in ("", kind.state)


@dataclass(frozen=True)
class Counts:
    """Each filter's count is what a click on it would show, with the other filters as they are."""

    open: int
    critical: int
    shown: int
    advised: int
    severities: Counter[str]
    modules: Counter[str]
    states: Counter[str]


@dataclass(frozen=True)
class Queue:
    """The board at one moment: what can be answered first, then the most severe, then the oldest."""

    position: int
    cards: list[Card]
    kinds: Counter[Kind]
    # Agents' open choices hold nobody up, so they have no cards.
    choices: int = 0

    def shown(self, view: View) -> Iterator[Card]:
        kinds, words = set(filter(view.shows, self.kinds)), view.q.casefold().split()
        return (card for card in self.cards if card.kind in kinds and all(word in card.words for word in words))

    def counts(self, view: View) -> Counts:
        kinds = Counter(card.kind for card in self.shown(View(q=view.q))) if view.q else self.kinds
        by: dict[str, Counter[str]] = {"severity": Counter(), "module": Counter(), "state": Counter()}
        for name, counted in by.items():
            for kind in filter(view.but(**{name: ""}).shows, kinds):
                counted.update(dict.fromkeys(kind.modules if name == "module" else [getattr(kind, name)], kinds[kind]))
        shown = list(filter(view.shows, kinds))
        return Counts(
            open=len(self.cards),
            critical=sum(count for kind, count in self.kinds.items() if kind.severity == "critical"),
            shown=sum(kinds[kind] for kind in shown),
            advised=sum(kinds[kind] for kind in shown if kind.is_advised),
            severities=by["severity"],
            modules=by["module"],
            states=by["state"],
        )

    def around(self, uid: str, view: View) -> tuple[Card | None, int | None, Card | None]:
        """The card before `uid` in the view, its place from 0, and the card after it."""
        cards, before = self.shown(view), None
        for place, card in enumerate(cards):
            if card.uid == uid:
                return before, place, next(cards, None)
            before = card
        return None, None, next(self.shown(view), None)


class Board:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._cards: dict[str, Card] = {}
        # Of the plan, as a page last read it.
        self.edition = ""
        self._choices: set[str] = set()
        self._queue = Queue(-1, [], Counter())

    def current(self, ledger: LedgerView) -> Queue:
        """After a write, only the questions that it touched are read again."""
        with self._lock:
            seen, position = self._queue.position, ledger.position()
            if position == seen:
                return self._queue
            if not 0 <= seen < position:  # The first look, or a ledger that was restored from a backup.
                self._cards.clear()
                self._choices.clear()
            for entry in ledger.changed_since(seen) if 0 <= seen < position else ledger.entries():
                if not entry.is_open:
                    self._cards.pop(entry.uid, None)
                    self._choices.discard(entry.uid)
                elif entry.question.is_a_choice:
                    self._choices.add(entry.uid)
                else:
                    self._cards[entry.uid] = _card(entry)
            kinds = Counter(card.kind for card in self._cards.values())
            ranks = {kind: (kind.state != "pending", SEVERITIES.index(kind.severity)) for kind in kinds}
            cards = sorted(self._cards.values(), key=lambda card: ranks[card.kind])
            self._queue = Queue(position, cards, kinds, len(self._choices))
            return self._queue


def _card(entry: Entry) -> Card:
    question = entry.question
    state = "waiting" if entry.waits_for and entry.status == "pending" else entry.status
    kind = Kind(question.severity, question.modules or (NO_MODULE,), state, bool(recommended(entry)))
    labels = (option.label for option in question.options)
    words = " ".join([entry.id, question.text, question.context[:2000], *labels, *question.modules, *entry.agents])
    return Card(entry.uid, kind, words.casefold(), not entry.damaged and not entry.waits_for)
