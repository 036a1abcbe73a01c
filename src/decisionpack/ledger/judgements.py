"""Verdicts on changes. They are events only, filed under their subject, so that they can be looked up by it."""

from collections.abc import Sequence

from sqlalchemy import select

from decisionpack.ledger.history import Change
from decisionpack.ledger.queries import Queries, chunks
from decisionpack.ledger.rows import parsing
from decisionpack.ledger.schema import events
from decisionpack.model import Judgement


def recorded(judgement: Judgement, by: str, *, overruled: bool = False) -> Change:
    data = judgement.but(by=by, overruled=overruled).plain()
    return Change("overruled" if overruled else "judged", f"j_{judgement.subject}", data)


def about(queries: Queries, subjects: Sequence[str]) -> list[Judgement]:
    """Each subject's are in the order in which they were made."""
    statement = select(events.c.data).filter_by(project=queries.project).order_by(events.c.sequence)
    with parsing("A verdict"):
        return [
            Judgement.model_validate_json(data)
            for chunk in chunks([f"j_{subject}" for subject in subjects])
            for data in queries.connection.scalars(statement.where(events.c.question.in_(chunk)))
        ]
