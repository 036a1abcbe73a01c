"""Keeping the ledger in step with a plan that several checkouts read."""

from collections.abc import Collection

from sqlalchemy import select

from decisionpack.ledger.history import Change
from decisionpack.ledger.identity import Registrar
from decisionpack.ledger.queries import Queries
from decisionpack.ledger.schema import raisings
from decisionpack.model import Entry, PackKey, Question, Reading


class Raisings:
    """Which questions one pack raises, and which are raised by others."""

    def __init__(self, queries: Queries, key: PackKey, gone_checkouts: Collection[str]) -> None:
        self.own: dict[str, bool] = {}
        self.by_others: set[str] = set()
        self.ever_by_this_plan: set[str] = set()
        columns = (raisings.c.checkout, raisings.c.plan, raisings.c.question, raisings.c.active)
        for checkout, plan, uid, active in queries.connection.execute(
            select(*columns).filter_by(project=queries.project)
        ):
            if plan == key.plan:
                self.ever_by_this_plan.add(uid)
            if (checkout, plan) == (key.checkout, key.plan):
                self.own[uid] = active
            elif active and checkout not in gone_checkouts:
                self.by_others.add(uid)


def changes_for(queries: Queries, reading: Reading) -> list[Change]:
    """The events that ask what is new, refresh what changed, and withdraw what is gone."""
    known = {
        entry.question.fingerprint: entry
        for entry in queries.matching("fingerprint", [question.fingerprint for question in reading.questions])
    }
    registrar = Registrar(queries)
    changes: list[Change] = []
    present: list[str] = []
    for question in reading.questions:
        if entry := known.get(question.fingerprint):
            changes += _refreshed(entry, question)
            present.append(entry.uid)
        else:
            changes.append(registrar.register(question))
            present.append(str(changes[-1].question))

    before = Raisings(queries, reading.key, reading.gone_checkouts)
    missing = {uid for uid, active in before.own.items() if active}.difference(present)
    left_out = set(reading.left_out)
    dropped = [
        entry
        for entry in queries.matching("uid", sorted(missing))
        if entry.question.fingerprint not in left_out and _was_read_again(entry.question, reading)
    ]
    changes += [
        Change("withdrawn", entry.uid, {"reason": "Its source is gone from the plan."})
        for entry in dropped
        if entry.is_open and entry.uid not in before.by_others
    ]
    raised = [uid for uid in present if not before.own.get(uid)]
    if raised or dropped:
        data = {"key": reading.key.plain(), "raised": raised, "dropped": [entry.uid for entry in dropped]}
        changes.append(Change("plan_read", None, data))
    return changes


def pack_entries(queries: Queries, key: PackKey, gone_checkouts: Collection[str]) -> list[Entry]:
    """What a pack's files hold: the questions it raises, and answered ones whose source has since left the plan."""
    raised = Raisings(queries, key, gone_checkouts)
    retired = raised.ever_by_this_plan - raised.by_others
    return [
        entry
        for entry in queries.matching("uid", retired.union(raised.own))
        if entry.status == "answered" or (entry.is_open and raised.own.get(entry.uid))
    ]


def _refreshed(entry: Entry, question: Question) -> list[Change]:
    changes = [Change("reopened", entry.uid, {})] if entry.status in ("withdrawn", "revoked") else []
    # Words that were answered, or that an agent improved, stay. Only the link to the source follows the plan.
    if entry.status == "answered" or entry.question.reworded_by:
        question = entry.question.but(severity=question.severity, source=question.source)
    if question != entry.question:
        changes.append(Change("revised", entry.uid, {"question": question.plain()}))
    return changes


def _was_read_again(question: Question, reading: Reading) -> bool:
    if reading.only_modules and set(reading.only_modules).isdisjoint(question.modules):
        return False
    return not any(location.path in reading.unread_files for location in question.source.locations)
