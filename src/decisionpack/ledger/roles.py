"""The ledger as an agent sees it, and as a person does."""

import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from decisionpack.errors import DecisionPackError, InputError, RefusedError
from decisionpack.ledger import answering, history, readings
from decisionpack.ledger.database import Database
from decisionpack.ledger.history import Change
from decisionpack.ledger.queries import Queries
from decisionpack.model import OPEN, Actor, Answer, Entry, Event, PackKey, PackState, Reading, Status

_POLL_SECONDS = 0.05


class Ledger:
    """One project's questions, in an agent's role: it can ask, wait, withdraw and read, and never decide."""

    def __init__(self, database: Database, project: str, actor: Actor) -> None:
        self._database = database
        self._project = project
        self.actor = actor

    def get(self, name: str) -> Entry:
        with self._reading() as queries:
            return queries.resolve(name)

    def entries(self, statuses: Sequence[Status] | None = OPEN) -> list[Entry]:
        """Questions in these states (all, for None): the most severe first, then the oldest."""
        with self._reading() as queries:
            return queries.entries(statuses)

    def events(self, name: str | None = None, limit: int | None = None) -> list[Event]:
        with self._reading() as queries:
            return queries.events(queries.resolve(name).uid if name else None, limit)

    def position(self) -> int:
        """A number that grows with every write."""
        with self._reading() as queries:
            return history.last_sequence(queries.connection)

    def wait_for_change(self, position: int, timeout: float) -> int:
        """Return the new position as soon as it differs from `position`, or the same one after `timeout` seconds."""
        deadline = time.monotonic() + timeout
        while (current := self.position()) == position and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
        return current

    def record_reading(self, reading: Reading) -> None:
        with self._writing() as queries:
            self._append(queries, readings.changes_for(queries, reading))

    def pack_entries(self, key: PackKey, gone_checkouts: Collection[str] = ()) -> list[Entry]:
        with self._reading() as queries:
            return readings.pack_entries(queries, key, gone_checkouts)

    def packs(self) -> list[PackState]:
        with self._reading() as queries:
            return queries.packs()

    def track(self, key: PackKey, changes: dict[str, Any], note: str = "") -> None:
        """Change fields of a pack's tracker, and log `note` with it."""
        with self._writing() as queries:
            state = PackState.model_validate({**queries.pack(key).plain(), **changes})
            data = {"key": key.plain(), "changes": state.model_dump(mode="json", include=set(changes)), "note": note}
            self._append(queries, [Change("tracked", None, data)])

    @contextmanager
    def _reading(self) -> Iterator[Queries]:
        with self._database.read() as connection:
            yield Queries(connection, self._project)

    @contextmanager
    def _writing(self) -> Iterator[Queries]:
        with self._database.write() as connection:
            yield Queries(connection, self._project)

    def _append(self, queries: Queries, changes: Sequence[Change]) -> None:
        history.append(queries.connection, self._project, self.actor, changes)


class PersonLedger(Ledger):
    """The same ledger in a person's role. Only surfaces that a person drives construct one."""

    def answer(self, answers: Sequence[Answer]) -> list[Entry]:
        """Record all of the answers or none. Repeating the answer that a question already has changes nothing."""
        with self._writing() as queries:
            answered: dict[str, Entry] = {}
            changes: list[Change] = []
            problems: list[DecisionPackError] = []
            for answer in answers:
                try:
                    entry = queries.resolve(answer.question)
                    if entry.uid in answered:
                        raise InputError(f"{entry.id} is answered twice. Keep one of the answers.")
                    answered[entry.uid] = self._answered(entry, answer, changes)
                except (InputError, RefusedError) as problem:
                    problems.append(problem)
            if problems:
                worst = max(problems, key=lambda problem: problem.exit_code)
                raise type(worst)("\n".join(map(str, problems)))
            self._append(queries, changes)
        return list(answered.values())

    def _answered(self, entry: Entry, answer: Answer, changes: list[Change]) -> Entry:
        if entry.status == "withdrawn":
            raise RefusedError(f"{entry.id} was withdrawn, so it needs no answer. `dpack log {entry.id}` says why.")
        decision = answering.decide(entry, answer, self.actor)
        if entry.decision:
            if not entry.decision.says_the_same_as(decision):
                raise answering.already_answered(entry, entry.decision)
            return entry
        changes.append(Change("answered", entry.uid, {"decision": decision.plain()}))
        return entry.but(status="answered", decision=decision)
