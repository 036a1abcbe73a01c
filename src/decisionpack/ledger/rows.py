"""Parsing stored rows. One that can't be parsed is never taken for an open question, or for no decision."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import get_args

from pydantic import ValidationError

from decisionpack.errors import LedgerError
from decisionpack.model import Entry, Origin, Question, Record, Source, Status, now

_STATUSES: dict[str, Status] = {status: status for status in get_args(Status)}


def damage(what: str) -> LedgerError:
    return LedgerError(f"{what} is damaged in the ledger, and can't be read. Run `dpack verify`.")


def intact(entry: Entry) -> Entry:
    if entry.damaged:
        raise damage(entry.id)
    return entry


@contextmanager
def parsing(what: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError):
        raise damage(what) from None


def entry_from(
    alias: str,
    uid: str,
    fingerprint: str,
    status: str,
    asked_at: str,
    agents: str,
    body: str,
    decision: str | None,
    imported: bool | None,
    has_a_namesake: bool,
) -> Entry:
    """A damaged row gives a stand-in, so that it doesn't hide every other question."""
    try:
        # Stored bodies are JSON already, so one pass of the parser builds the whole entry.
        entry = Entry.model_validate_json(
            f'{{"id":"{alias}","uid":"{uid}","status":"{status}","asked_at":"{asked_at}","agents":{agents},'
            f'"question":{body},"decision":{decision or "null"},"imported":{"true" if imported else "false"}}}'
        )
        if entry.decision or status != "answered":
            return entry.told_apart() if has_a_namesake else entry
    except ValidationError:
        pass
    stand_in = Question(
        fingerprint=fingerprint, text=str(damage(alias)), context="", options=(), source=Source.of(Origin.LOG)
    )
    known_status = _STATUSES.get(status, "pending")
    return Entry(id=alias, uid=uid, status=known_status, asked_at=now(), question=stand_in, damaged=True)


def record_from(event_data: str) -> Record:
    with parsing("A decision"):
        data = json.loads(event_data)
        return Record.model_validate({field: data[field] for field in Record.model_fields})
