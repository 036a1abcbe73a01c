"""What people have yet to be told. A notice is claimed under the write lock, so no two servers send it."""

import time
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import delete, insert, select

from decisionpack.ledger.database import Database
from decisionpack.ledger.history import last_sequence
from decisionpack.ledger.queries import Queries
from decisionpack.ledger.schema import cursors, events
from decisionpack.model import Entry


@dataclass(frozen=True)
class Notice:
    """The cursor of `kind` moved from `start` to `end`: event numbers for news, and seconds for a reminder."""

    kind: Literal["news", "reminder"]
    start: int
    end: int
    entries: list[Entry]
    completes_a_pack: bool = False


class Notices:
    def __init__(self, database: Database, project: str) -> None:
        self._database = database
        self._project = project

    def claim(self, remind_after: float) -> list[Notice]:
        with self._database.read() as connection:
            if not self._due(Queries(connection, self._project), remind_after):
                return []
        with self._database.write() as connection:
            due = self._due(queries := Queries(connection, self._project), remind_after)
            for notice in due:
                self._move(queries, notice.kind, notice.end)
        return [notice for notice in due if notice.entries or notice.completes_a_pack]

    def release(self, notice: Notice) -> None:
        """Give back a notice that could not be sent, unless later ones have gone out."""
        with self._database.write() as connection:
            queries = Queries(connection, self._project)
            if self._cursors(queries).get(notice.kind) == notice.end:
                self._move(queries, notice.kind, notice.start)

    def _due(self, queries: Queries, remind_after: float) -> list[Notice]:
        at, due = self._cursors(queries), []
        if (told := at.get("news", 0)) < (last := last_sequence(queries.connection)):
            since = select(events.c.type, events.c.question).where(
                events.c.project == self._project, events.c.sequence > told
            )
            asked = queries.connection.execute(since.where(events.c.type.in_(("asked", "reopened")))).all()
            fresh = [one for one in queries.matching("uid", {uid for _, uid in asked}) if one.status == "pending"]
            done = since.where(events.c.type == "tracked", events.c.data.contains('"status":"completed"')).limit(1)
            fresh.sort(key=lambda entry: (entry.question.severity != "critical", entry.id))
            due.append(Notice("news", told, last, fresh, bool(told and queries.connection.execute(done).first())))
        overdue = time.time() - remind_after
        if at.get("reminder", 0) <= overdue:
            late = [
                one
                for one in queries.queue("critical", "", 0, 100)
                if one.status == "pending" and one.asked_at.timestamp() <= overdue
            ]
            due += [Notice("reminder", at.get("reminder", 0), int(time.time()), late)] * bool(late)
        return due

    def _cursors(self, queries: Queries) -> dict[str, int]:
        rows = queries.connection.execute(select(cursors.c.name, cursors.c.value).filter_by(project=self._project))
        return {name: value for name, value in rows}  # noqa: C416 - dict() would take a result for a mapping

    def _move(self, queries: Queries, name: str, value: int) -> None:
        queries.connection.execute(delete(cursors).filter_by(project=self._project, name=name))
        queries.connection.execute(insert(cursors), {"project": self._project, "name": name, "value": value})
