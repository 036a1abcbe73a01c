"""Appending events, and the state that each one leads to. Live writes and replays share this code."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby, islice
from typing import Any

from pydantic_core import to_json
from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from decisionpack.ledger.prepared import Prepared
from decisionpack.ledger.schema import decisions, events, packs, questions, raisings, terms
from decisionpack.model import SEVERITIES, Actor, now

Row = dict[str, Any]


@dataclass(frozen=True)
class Change:
    """An event that is about to be appended."""

    type: str
    question: str | None
    data: Row


_BATCH = 500
_LAST_SEQUENCE = Prepared(select(func.max(events.c.sequence)))
_INSERT_EVENT = Prepared(insert(events))
_INSERT_QUESTION = Prepared(insert(questions))
_INSERT_DECISION = Prepared(insert(decisions))
_INSERT_TERM = Prepared(insert(terms))


@cache
def _update_of(_columns: tuple[str, ...]) -> Prepared:
    return Prepared(update(questions).filter_by(project=bindparam("of_project"), uid=bindparam("of_question")))


def encode(data: object) -> str:
    return to_json(data).decode()


def last_sequence(connection: Connection) -> int:
    return int(_LAST_SEQUENCE.value(connection) or 0)


def append(connection: Connection, project: str, actor: Actor, changes: Sequence[Change]) -> None:
    """Append events and update the state. The caller holds the write lock."""
    if not changes:
        return
    shared = {"project": project, "at": now().isoformat(), "actor": actor.name, "channel": actor.channel}
    numbered = enumerate(changes, last_sequence(connection) + 1)
    while batch := list(islice(numbered, _BATCH)):
        rows: list[Row] = [
            {**shared, "sequence": sequence, "type": change.type, "question": change.question, "data": change.data}
            for sequence, change in batch
        ]
        _INSERT_EVENT.run(connection, [{**row, "data": encode(row["data"])} for row in rows])
        project_events(connection, rows)


def project_events(connection: Connection, rows: Iterable[Row]) -> None:
    """Bring the state tables up to date with `rows`. Neighbours of one type go to the database as one batch."""
    for event_type, batch in groupby(rows, key=lambda row: row["type"]):
        _PROJECTIONS[event_type](connection, list(batch))


def _body(question: Row) -> Row:
    return {
        "body": encode(question),
        # PostgreSQL has no NUL in text; the body holds it escaped.
        "headline": (question["text"] or question["context"]).replace("\0", "\ufffd"),
        "urgency": SEVERITIES.index(question.get("severity", "warning")),
    }


def _update_questions(connection: Connection, batch: list[Row], values: Callable[[Row], Row]) -> None:
    rows = [{"of_project": row["project"], "of_question": row["question"], **values(row["data"])} for row in batch]
    _update_of(tuple(rows[0])).run(connection, rows)


def _asked(connection: Connection, batch: list[Row]) -> None:
    rows = [
        {
            "project": row["project"],
            "uid": row["question"],
            "alias": row["data"]["alias"],
            "series": row["data"]["series"],
            "number": row["data"]["number"],
            "fingerprint": row["data"]["question"]["fingerprint"],
            "status": row["data"].get("status", "pending"),
            "agents": encode(row["data"].get("agents", [])),
            "sequence": row["sequence"],
            "asked_at": row["at"],
            **_body(row["data"]["question"]),
        }
        for row in batch
    ]
    _INSERT_QUESTION.run(connection, rows)
    _index(connection, batch)


def _index(connection: Connection, batch: list[Row]) -> None:
    """The words come with the event, so that a later stemmer replays old events to the same state."""
    postings = [
        {"project": row["project"], "term": term, "sequence": row["sequence"], "question": row["question"]}
        for row in batch
        for term in row["data"].get("terms", "").split()
    ]
    _INSERT_TERM.run(connection, postings)


def _joined(connection: Connection, batch: list[Row]) -> None:
    _update_questions(connection, batch, lambda data: {"agents": encode(data["agents"])})


def _revised(connection: Connection, batch: list[Row]) -> None:
    _update_questions(connection, batch, lambda data: _body(data["question"]))
    _index(connection, batch)


def _setting(**columns: str | None) -> Callable[[Connection, list[Row]], None]:
    return lambda connection, batch: _update_questions(connection, batch, lambda _: columns)


def _decided(connection: Connection, batch: list[Row]) -> None:
    rows = [
        {
            "project": row["project"],
            "uid": row["data"]["decision"]["id"],
            "question": row["question"],
            "sequence": row["sequence"],
            "body": encode(_with_its_branch(row["data"])),
            "imported": row["type"] == "imported",
        }
        for row in batch
    ]
    _INSERT_DECISION.run(connection, rows)
    _update_questions(connection, batch, lambda data: {"status": data["status"], "decision": data["standing"]})
    _index(connection, batch)


def _with_its_branch(data: Row) -> Row:
    return {**data["decision"], **({"branch": data["branch"]} if "branch" in data else {})}


def _plan_read(connection: Connection, batch: list[Row]) -> None:
    for row in batch:
        pack = {"project": row["project"], **row["data"]["key"]}
        fresh = [
            {**pack, "question": uid, "active": active}
            for active, uids in ((True, row["data"]["raised"]), (False, row["data"]["dropped"]))
            for uid in uids
        ]
        connection.execute(delete(raisings).filter_by(**pack, question=bindparam("question")), fresh)
        connection.execute(insert(raisings), fresh)


def _tracked(connection: Connection, batch: list[Row]) -> None:
    for row in batch:
        pack = {"project": row["project"], **row["data"]["key"]}
        before = json.loads(connection.scalar(select(packs.c.body).filter_by(**pack)) or "{}")
        connection.execute(delete(packs).filter_by(**pack))
        state = {**before, **row["data"]["changes"], "key": row["data"]["key"]}
        connection.execute(insert(packs), {**pack, "body": encode(state)})


_PROJECTIONS: dict[str, Callable[[Connection, list[Row]], None]] = {
    "asked": _asked,
    **dict.fromkeys(("revised", "discussed", "responded", "assumed", "held", "released"), _revised),
    "deferred": _setting(status="deferred"),
    "withdrawn": _setting(status="withdrawn"),
    "reopened": _setting(status="pending", decision=None),
    "filed": _setting(status="filed"),
    "joined": _joined,
    **dict.fromkeys(("collected", "judged", "overruled", "distilled", "mend"), lambda _connection, _batch: None),
    "answered": _decided,
    "superseded": _decided,
    "revoked": _decided,
    "imported": _decided,
    "plan_read": _plan_read,
    "tracked": _tracked,
}
