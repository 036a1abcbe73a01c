"""What one notification service has yet to be told. One server claims a notice, under the write lock."""

import time
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import delete, func, insert, select

from decisionpack.ledger.database import Database
from decisionpack.ledger.history import last_sequence
from decisionpack.ledger.queries import Queries
from decisionpack.ledger.schema import cursors, events, questions
from decisionpack.model import Entry

MOST_TRIES = 8
# After this long, a server that claimed a notice is taken to have died before it sent it.
_SENDING_SECONDS = 30


@dataclass(frozen=True)
class Notice:
    """Once it is sent, the cursor of `kind` moves to `end`: an event's number for news, and seconds for a reminder."""

    kind: Literal["news", "reminder"]
    end: int
    entries: list[Entry]
    completes_a_pack: bool = False


class Notices:
    """`service` is a digest of the service's URL."""

    def __init__(self, database: Database, project: str, service: str) -> None:
        self._database, self._project, self._service = database, project, service

    def claim(self, remind_after: float) -> Notice | None:
        with self._database.read() as connection:
            if not self._due(Queries(connection, self._project), remind_after):
                return None
        with self._database.write() as connection:
            notice = self._due(queries := Queries(connection, self._project), remind_after)
            if notice and (notice.entries or notice.completes_a_pack):
                self._set(queries, busy_until=int(time.time()) + _SENDING_SECONDS)
                return notice
            if notice:
                self._set(queries, **{notice.kind: notice.end})
        return None

    def settle(self, notice: Notice, *, is_sent: bool) -> bool:
        """True if it will be tried again. That try also holds whatever is new by then."""
        with self._database.write() as connection:
            queries = Queries(connection, self._project)
            tries = self._cursors(queries).get("tries", 0) + 1
            if is_sent or tries >= MOST_TRIES:
                self._set(queries, **{notice.kind: notice.end}, tries=0, busy_until=0)
                return False
            self._set(queries, tries=tries, busy_until=int(time.time()) + 2**tries)
            return True

    def _due(self, queries: Queries, remind_after: float) -> Notice | None:
        at = self._cursors(queries)
        if at.get("busy_until", 0) > time.time():
            return None
        if (told := at.get("news", 0)) < (last := last_sequence(queries.connection)):
            since = select(events.c.question).where(events.c.project == self._project, events.c.sequence > told)
            asked = since.where(events.c.type.in_(("asked", "reopened", "released", "responded")))
            fresh = list(filter(_can_be_answered, queries.matching("uid", set(queries.connection.scalars(asked)))))
            fresh.sort(key=lambda entry: (entry.question.severity != "critical", entry.id))
            return Notice("news", last, fresh, bool(told) and self._is_newly_complete(queries, told))
        overdue = time.time() - remind_after
        critical = queries.queue("critical", "", 0, 100) if at.get("reminder", 0) <= overdue else []
        late = [entry for entry in critical if _can_be_answered(entry) and entry.asked_at.timestamp() <= overdue]
        return Notice("reminder", int(time.time()), late) if late else None

    def _is_newly_complete(self, queries: Queries, told: int) -> bool:
        """A supersede or a rerun completes a pack again, but with no answer since the time before."""
        latest = select(func.max(events.c.sequence)).where(events.c.project == self._project)
        completions = latest.where(events.c.type == "tracked", events.c.data.contains('"status":"completed"'))
        if not queries.connection.scalar(completions.where(events.c.sequence > told)):
            return False
        before = queries.connection.scalar(completions.where(events.c.sequence <= told)) or 0
        of_plans = select(questions.c.uid).where(
            questions.c.project == self._project, questions.c.series.in_(("GQ", "CQ"))
        )
        answers = latest.where(events.c.sequence > before, events.c.type == "answered", events.c.question.in_(of_plans))
        return bool(queries.connection.scalar(answers))

    def _cursors(self, queries: Queries) -> dict[str, int]:
        """A service without its own goes on from the one that the first release kept for all."""
        rows = queries.connection.execute(select(cursors.c.name, cursors.c.value).filter_by(project=self._project))
        return {name.removesuffix(f" {self._service}"): value for name, value in sorted(map(tuple, rows))}

    def _set(self, queries: Queries, **values: int) -> None:
        for name, value in values.items():
            key = {"project": self._project, "name": f"{name} {self._service}"}
            queries.connection.execute(delete(cursors).filter_by(**key))
            queries.connection.execute(insert(cursors), {**key, "value": value})


def _can_be_answered(entry: Entry) -> bool:
    return entry.status == "pending" and not entry.waits_for and not entry.question.is_a_choice
