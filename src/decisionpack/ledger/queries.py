"""Reading one project's state."""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from itertools import count, islice
from typing import Any

from pydantic_core import from_json, to_json
from sqlalchemy import Connection, Select, and_, bindparam, exists, func, or_, select

from decisionpack.errors import InputError, NotFoundError
from decisionpack.ledger.prepared import Prepared
from decisionpack.ledger.rows import entry_from, intact, parsing, record_from
from decisionpack.ledger.schema import decisions, events, packs, questions, terms
from decisionpack.model import (
    OPEN,
    SEVERITIES,
    Actor,
    Decision,
    Entry,
    Event,
    PackKey,
    PackState,
    Record,
    Status,
    Summary,
)
from decisionpack.model.decision import long_id, split_id

# Well under every database's limit on bound parameters.
_CHUNK = 500
# How the fingerprint of a question about other decisions begins. Its own answer binds nothing, and doesn't travel.
CONTEST = "contest-"
REVISED_TO = "@revised:"

_OTHERS = questions.alias("others")
_HAS_A_NAMESAKE = exists().where(
    _OTHERS.c.project == questions.c.project, _OTHERS.c.alias == questions.c.alias, _OTHERS.c.uid != questions.c.uid
)
_ENTRIES = (
    select(
        *questions.c["alias", "uid", "fingerprint", "status", "asked_at", "agents", "body"],
        decisions.c.body,
        decisions.c.imported,
        _HAS_A_NAMESAKE,
    )
    .outerjoin(decisions, and_(decisions.c.project == questions.c.project, decisions.c.uid == questions.c.decision))
    .where(questions.c.project == bindparam("project"))
)
_MATCHING = {
    column: _ENTRIES.where(questions.c[column].in_(bindparam("values", expanding=True)))
    for column in ("uid", "alias", "fingerprint")
}
_ONE = {column: Prepared(_ENTRIES.where(questions.c[column] == bindparam("value"))) for column in _MATCHING}
_DECISIONS_OF = Prepared(
    select(decisions.c.sequence, decisions.c.body).filter_by(
        project=bindparam("project"), question=bindparam("question")
    )
)
_TAGGED = Prepared(
    select(terms.c.question)
    .filter_by(project=bindparam("project"), term=bindparam("tag"))
    .order_by(terms.c.sequence.desc())
    .limit(_CHUNK)
)
_QUESTION_OF_DECISION = select(decisions.c.question).filter_by(project=bindparam("project"), uid=bindparam("uid"))


class Queries:
    def __init__(
        self, connection: Connection, project: str, counted_elsewhere: Mapping[str, int] | None = None
    ) -> None:
        """`counted_elsewhere` is the highest number of each series of aliases, in records that the ledger lacks."""
        self.counted_elsewhere = counted_elsewhere or {}
        self.connection = connection
        self.project = project

    def load(self, statement: Select[*tuple[Any, ...]], **parameters: Any) -> list[Entry]:
        rows = self.connection.execute(statement, {"project": self.project, **parameters})
        return [entry_from(*row) for some in rows.partitions(_CHUNK) for row in some]

    def matching(self, column: str, values: Collection[str]) -> list[Entry]:
        if len(values) <= 3:
            found = (_ONE[column].rows(self.connection, project=self.project, value=value) for value in values)
            return [entry_from(*row) for rows in found for row in rows]
        return [entry for chunk in chunks(list(values)) for entry in self.load(_MATCHING[column], values=chunk)]

    def standing_decisions(self, uids: Sequence[str]) -> list[tuple[str, dict[str, Any]]]:
        """Of these questions, the newest first. They are plain data, which costs far less than entries do."""
        slots = {f"uid{slot}": uid for slot, uid in enumerate(uids)}
        rows = _standing_of(len(uids)).rows(self.connection, project=self.project, **slots) if uids else []
        with parsing("A decision"):
            return [(uid, from_json(body)) for _, uid, body in sorted(rows, reverse=True)]

    def tagged(self, tag: str) -> list[Entry]:
        """The questions that an event gave this tag most lately."""
        rows = _TAGGED.rows(self.connection, project=self.project, tag=tag)
        return self.matching("uid", {uid for (uid,) in rows})

    def asked_as(self, fingerprint: str) -> list[Entry]:
        """The question with this fingerprint, or one that its agent revised into these words."""
        return self.matching("fingerprint", [fingerprint]) or self.tagged(REVISED_TO + fingerprint)

    def changed_since(self, position: int) -> list[Entry]:
        touched = select(events.c.question).where(events.c.sequence > position)
        return self.load(_ENTRIES.where(questions.c.uid.in_(touched)).order_by(questions.c.sequence))

    def entries(self, statuses: Sequence[Status] | None) -> list[Entry]:
        statement = _ENTRIES if statuses is None else _ENTRIES.where(questions.c.status.in_(statuses))
        return self.load(statement.order_by(questions.c.urgency, questions.c.sequence))

    def queue(self, severity: str, module: str, offset: int, limit: int) -> list[Entry]:
        """One page of open questions, pending before deferred. Each part follows an index, so nothing is sorted."""
        wanted = [questions.c.urgency == [*SEVERITIES].index(severity)] if severity in SEVERITIES else []
        if module:
            listed = questions.c.body.contains(to_json(module).decode(), autoescape=True)
            named = (entry for status in OPEN for entry in self.load(_in_order(status).where(listed, *wanted)))
            return list(islice((entry for entry in named if module in entry.question.modules), offset, offset + limit))
        page = self.load(_in_order("pending").where(*wanted).offset(offset).limit(limit))
        if len(page) < limit:
            pending = select(func.count()).where(
                questions.c.project == self.project, questions.c.status == "pending", *wanted
            )
            skipped = max(offset - (self.connection.scalar(pending) or 0), 0)
            page += self.load(_in_order("deferred").where(*wanted).offset(skipped).limit(limit - len(page)))
        return page

    def summaries(self) -> list[Summary]:
        columns = questions.c["alias", "status", "urgency", "headline"]
        statement = select(*columns, _HAS_A_NAMESAKE).where(
            questions.c.project == self.project, questions.c.status.in_(OPEN)
        )
        rows = self.connection.execute(statement.order_by(questions.c.urgency, questions.c.sequence)).all()
        if any(row[-1] for row in rows):
            return list(map(Summary.of, self.entries(OPEN)))
        return [Summary(alias, status, SEVERITIES[urgency], headline) for alias, status, urgency, headline, *_ in rows]

    def open_contests(self) -> list[Entry]:
        return self.load(_ENTRIES.where(questions.c.status.in_(OPEN), questions.c.fingerprint.startswith(CONTEST)))

    def standing(self, modules: Sequence[str]) -> list[Entry]:
        """Answered questions, the newest decision first. `modules` only narrows the list; it may still hold others."""
        statement = _ENTRIES.where(questions.c.status == "answered").order_by(decisions.c.sequence.desc())
        if modules and all(map(str.isascii, modules)):
            named = (decisions.c.body.icontains(json.dumps(module), autoescape=True) for module in modules)
            statement = statement.where(or_(~decisions.c.body.contains('"modules":['), *named))
        return [entry for entry in self.load(statement) if not entry.question.origin.is_about_decisions]

    def decided_holding(self, words: Sequence[str]) -> Iterator[Entry]:
        """The newest first, and read only as far as they are used. `words` only narrow the list."""
        statement = _ENTRIES.where(questions.c.decision.is_not(None)).order_by(decisions.c.sequence.desc())
        # Databases fold the case of other letters in their own ways.
        for word in (word for word in words if word.isascii() and word.isalnum()):
            columns = (questions.c.alias, questions.c.body, decisions.c.body)
            statement = statement.where(or_(*(column.icontains(word) for column in columns)))
        for offset in count(0, _CHUNK):
            yield from (some := self.load(statement.offset(offset).limit(_CHUNK)))
            if len(some) < _CHUNK:
                return

    def dependents(self, fingerprint: str) -> list[Entry]:
        mentions = _ENTRIES.where(questions.c.body.contains(fingerprint), questions.c.status != "withdrawn")
        found = self.load(mentions.where(~questions.c.fingerprint.startswith(CONTEST)))
        return [entry for entry in found if fingerprint in entry.question.depends_on]

    def decision_ids(self) -> list[str]:
        """Of the decisions that travel. A choice between two answers is this ledger's own affair."""
        asked = and_(questions.c.project == decisions.c.project, questions.c.uid == decisions.c.question)
        statement = select(decisions.c.uid).join(questions, asked).where(decisions.c.project == self.project)
        return list(self.connection.scalars(statement.where(~questions.c.fingerprint.startswith(CONTEST))))

    def decisions_of(self, question: str) -> list[Decision]:
        rows = _DECISIONS_OF.rows(self.connection, project=self.project, question=question)
        with parsing("A decision"):
            return [Decision.model_validate_json(body) for _, body in sorted(rows)]

    def records(self, ids: Collection[str] | None = None) -> list[Record]:
        """Decisions as they travel, oldest first. The event that recorded each one holds it whole."""
        statement = (
            select(events.c.data)
            .join(decisions, decisions.c.sequence == events.c.sequence)
            .where(decisions.c.project == self.project)
            .order_by(events.c.sequence)
        )
        parts = [statement] if ids is None else [statement.where(decisions.c.uid.in_(c)) for c in chunks(list(ids))]
        return [record_from(data) for part in parts for data in self.connection.scalars(part)]

    def resolve(self, name: str) -> Entry:
        """Find a question by its alias, its permanent id, or the id of one of its decisions."""
        return the_one_named(name, self.named(name))

    def named(self, name: str) -> list[Entry]:
        if alias := split_id(name)[0]:
            return [entry for entry in self.matching("alias", [alias]) if entry.is_named(name)]
        if not re.fullmatch(r"[qd]_\w{1,200}", name := name.strip(), re.ASCII):
            return []
        if name.startswith("d_"):
            name = self.connection.scalar(_QUESTION_OF_DECISION, {"project": self.project, "uid": name}) or name
        return self.matching("uid", [name])

    def events(self, question: str | None, limit: int | None) -> list[Event]:
        """The latest `limit` events, oldest first."""
        named = and_(questions.c.project == events.c.project, questions.c.uid == events.c.question)
        statement = (
            select(events, questions.c.alias, questions.c.fingerprint, _HAS_A_NAMESAKE.label("has_a_namesake"))
            .outerjoin(questions, named)
            .where(events.c.project == self.project)
        )
        if question:
            statement = statement.where(events.c.question == question)
        rows = self.connection.execute(statement.order_by(events.c.sequence.desc()).limit(limit)).all()
        return [
            Event(
                sequence=row.sequence,
                type=row.type,
                at=row.at,
                actor=Actor(name=row.actor, channel=row.channel),
                question=row.question,
                alias=long_id(row.alias, row.fingerprint) if row.has_a_namesake else row.alias,
                data=json.loads(row.data),
            )
            for row in reversed(rows)
        ]

    def packs(self) -> list[PackState]:
        bodies = self.connection.scalars(select(packs.c.body).filter_by(project=self.project))
        with parsing("A pack's tracker"):
            return [PackState.model_validate_json(body) for body in bodies]

    def pack(self, key: PackKey) -> PackState:
        body = self.connection.scalar(select(packs.c.body).filter_by(project=self.project, **key.plain()))
        with parsing("A pack's tracker"):
            return PackState.model_validate_json(body) if body else PackState(key=key)


def the_one_named(name: str, found: Sequence[Entry]) -> Entry:
    if not found:
        raise NotFoundError(f"There is no question {name!r}. `dpack list --all` shows the ids.")
    if len(found) > 1:
        is_clear = len({entry.id for entry in found}) == len(found)
        listed = "".join(f"\n  {entry.id if is_clear else entry.uid}  {entry.question.headline}" for entry in found)
        raise InputError(f"Different clones gave the id {name} to {len(found)} questions. Use one of these:{listed}")
    return intact(found[0])


@cache
def _standing_of(count: int) -> Prepared:
    standing = and_(decisions.c.project == questions.c.project, decisions.c.uid == questions.c.decision)
    return Prepared(
        select(decisions.c.sequence, questions.c.uid, decisions.c.body)
        .join(decisions, standing)
        .where(questions.c.project == bindparam("project"))
        .where(questions.c.uid.in_([bindparam(f"uid{slot}") for slot in range(count)]))
    )


def _in_order(status: Status) -> Select[*tuple[Any, ...]]:
    return _ENTRIES.where(questions.c.status == status).order_by(questions.c.urgency, questions.c.sequence)


def chunks(values: list[str]) -> Iterator[list[str]]:
    return (values[start : start + _CHUNK] for start in range(0, len(values), _CHUNK))
