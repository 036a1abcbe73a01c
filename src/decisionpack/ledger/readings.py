"""Keeping the ledger in step with a plan that several checkouts read."""

from collections.abc import Collection

from sqlalchemy import select

from decisionpack.errors import InputError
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
        # Of the same plan in other checkouts: what has left it there, and what only deleted worktrees raised.
        self.retired: set[str] = set()
        self.abandoned: set[str] = set()
        columns = (raisings.c.checkout, raisings.c.plan, raisings.c.question, raisings.c.active)
        for checkout, plan, uid, active in queries.connection.execute(
            select(*columns).filter_by(project=queries.project)
        ):
            if (checkout, plan) == (key.checkout, key.plan):
                self.own[uid] = active
            elif active and checkout not in gone_checkouts:
                self.by_others.add(uid)
            elif plan == key.plan:
                (self.abandoned if active else self.retired).add(uid)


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
    left_out = set(reading.left_out)
    missing = [
        entry
        for entry in queries.matching("uid", sorted(before.abandoned.union(before.own) - set(present)))
        if entry.question.fingerprint not in left_out and _is_spoken_for(entry.question, reading)
    ]
    dropped = [entry for entry in missing if before.own.get(entry.uid)]
    changes += [
        Change("withdrawn", entry.uid, {"reason": "Its source is gone from the plan."})
        for entry in missing
        if entry.is_open
        and entry.uid not in before.by_others
        and not _comes_from(entry.question, reading.unvisited_files)
    ]
    raised = [uid for uid in present if not before.own.get(uid)]
    if raised or dropped:
        data = {"key": reading.key.plain(), "raised": raised, "dropped": [entry.uid for entry in dropped]}
        changes.append(Change("plan_read", None, data))
    return changes


def pack_entries(queries: Queries, key: PackKey, gone_checkouts: Collection[str]) -> list[Entry]:
    """What a pack's files hold: the questions it raises, and answered ones whose source has since left the plan."""
    raised = Raisings(queries, key, gone_checkouts)
    retired = raised.retired - raised.by_others
    return [
        entry
        for entry in queries.matching("uid", retired.union(raised.own))
        if entry.status == "answered" or (entry.is_open and raised.own.get(entry.uid))
    ]


def _refreshed(entry: Entry, question: Question) -> list[Change]:
    if entry.question.source.kind != question.source.kind:
        raise InputError(f"{entry.id} doesn't come from a plan, so no plan can change it.")
    changes = [Change("reopened", entry.uid, {})] if entry.status in ("withdrawn", "revoked") else []
    # Words that were answered, or that an agent improved, stay. Only the link to the source follows the plan.
    if entry.status == "answered" or entry.question.reworded_by:
        question = entry.question.but(severity=question.severity, source=question.source)
    if question != entry.question:
        changes.append(Change("revised", entry.uid, {"question": question.plain()}))
    return changes


def _is_spoken_for(question: Question, reading: Reading) -> bool:
    if reading.only_modules and set(reading.only_modules).isdisjoint(question.modules):
        return False
    # A finding can rest on two files of a module, so one unread file leaves its whole folder in doubt.
    folders = tuple(file.rpartition("/")[0].removesuffix("/contracts") for file in reading.unread_files)
    return not any(location.path.startswith(folders) for location in question.source.locations)


def _comes_from(question: Question, files: Collection[str]) -> bool:
    return any(location.path in files for location in question.source.locations)
