"""Mends. Like other readings of a model they are events only, so nothing waits for one and nobody is notified."""

from collections.abc import Sequence

from pydantic_core import from_json

from decisionpack.errors import NotFoundError
from decisionpack.ledger.history import Change
from decisionpack.ledger.model_readings import filed_under
from decisionpack.ledger.queries import Queries
from decisionpack.ledger.rows import parsing
from decisionpack.model import Mend

_MENDS = "a_mends"


def stored(queries: Queries) -> dict[str, Mend]:
    """The last word on each, by id."""
    with parsing("A mend"):
        mends = (Mend.model_validate(from_json(data)["mend"]) for data in filed_under(queries, [_MENDS]))
        return {mend.id: mend for mend in mends}


def reported(queries: Queries, mends: Sequence[Mend], by: str) -> list[Change]:
    """No report changes one that a person turned down, or turns one down."""
    known = stored(queries)
    closed = {mend.id for mend in known.values() if mend.turned_down_by}
    signed = (mend.but(by=by, turned_down_by="", reason="") for mend in mends if mend.id not in closed)
    return [_change("mend", mend) for mend in signed if mend != known.get(mend.id)]


def named(queries: Queries, name: str) -> Mend:
    for mend in stored(queries).values():
        if mend.id.casefold() == name.casefold():
            return mend
    raise NotFoundError(f"No mend has the id {name[:50]}. `dpack scan` lists them.")


def turned_down(mend: Mend, by: str, reason: str) -> list[Change]:
    if mend.turned_down_by:
        return []
    return [_change("overruled", mend.but(turned_down_by=by, reason=reason))]


def _change(kind: str, mend: Mend) -> Change:
    return Change(kind, _MENDS, {"mend": mend.plain(), "note": f"{mend.id}: {mend.what}"})
