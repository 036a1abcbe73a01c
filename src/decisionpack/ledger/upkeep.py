"""Verifying a whole ledger, and copying it to another database."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

from sqlalchemy import Connection, Table, insert, select

from decisionpack.errors import InputError, LedgerError
from decisionpack.ledger import history, schema
from decisionpack.ledger.database import Database, empty_ledger
from decisionpack.ledger.queries import Queries

_STATE = (schema.questions, schema.decisions, schema.terms, schema.packs, schema.raisings)
_BATCH = 1000
_MOST_PROBLEMS = 20


def verify(database: Database) -> tuple[int, list[str]]:
    """Replay every project's events. Returns how many there are, and where the stored state differs."""
    with database.read() as stored, empty_ledger() as replayed:
        problems = []
        if database.path:
            problems += [said for said in stored.exec_driver_sql("PRAGMA integrity_check").scalars() if said != "ok"]
        count = 0
        for batch in _batches(stored, schema.events):
            if [row["sequence"] for row in batch] != list(range(count + 1, count + len(batch) + 1)):
                return count, [*problems, f"An event is missing after number {count}, within the next {len(batch)}."]
            try:
                history.project_events(replayed, [{**row, "data": json.loads(row["data"])} for row in batch])
            except (ValueError, LookupError, TypeError, AttributeError) as error:
                return count, [*problems, f"An event after number {count} is damaged: {error!r}"]
            count += len(batch)
        for table in _STATE:
            ours, theirs = ({tuple(row) for row in side.execute(select(table))} for side in (stored, replayed))
            keys = sorted({str(row[: len(table.primary_key) + (table is schema.questions)]) for row in ours ^ theirs})
            problems += [f"{table.name} {key} is not what the events give." for key in keys[:_MOST_PROBLEMS]]
        problems += islice(_unreadable(stored), _MOST_PROBLEMS)
    return count, problems


def _unreadable(connection: Connection) -> Iterator[str]:
    """An event and its row can agree, and still hold what this release can't parse."""
    projects = connection.scalars(select(schema.events.c.project).distinct()).all()
    for queries in (Queries(connection, project) for project in projects):
        yield from (
            f"{entry.id} of {queries.project} can't be parsed." for entry in queries.entries(None) if entry.damaged
        )
        for what, read in (("A decision", queries.records), ("A pack's tracker", queries.packs)):
            try:
                read()
            except LedgerError:
                yield f"{what} of {queries.project} can't be parsed."


def copy(source: Database, target: Database) -> int:
    """Copy every project and token, all or nothing. Returns the number of events."""
    if not source.exists() or source.name == target.name:
        raise InputError(f"There is no other ledger at {source.name} to copy from. Name it with --db.")
    with source.read() as old, target.write() as new:
        if history.last_sequence(new) or new.execute(select(schema.tokens)).first():
            raise InputError(
                f"{target.name} already holds a ledger. Copy into an empty database, or use `dpack import`."
            )
        for table in schema.metadata.sorted_tables:
            for batch in _batches(old, table):
                new.execute(insert(table), batch)
        return history.last_sequence(new)


def _batches(connection: Connection, table: Table) -> Iterator[list[dict[str, Any]]]:
    rows = connection.execute(select(table).order_by(*table.primary_key)).mappings()
    return (list(map(dict, batch)) for batch in rows.partitions(_BATCH))
