"""Models' verdicts and proposals. They are events only, filed under a subject, so that they can be looked up by it."""

from collections.abc import Iterator, Sequence

from pydantic_core import from_json
from sqlalchemy import select

from decisionpack.ledger.history import Change
from decisionpack.ledger.queries import Queries, chunks
from decisionpack.ledger.rows import parsing
from decisionpack.ledger.schema import events
from decisionpack.model import Distillation, Judgement

_DISTILLATIONS = "a_distillations"


def judged(judgement: Judgement, by: str, *, overruled: bool = False) -> Change:
    data = judgement.but(by=by, overruled=overruled).plain()
    return Change("overruled" if overruled else "judged", f"j_{judgement.subject}", data)


def judgements_about(queries: Queries, subjects: Sequence[str]) -> list[Judgement]:
    """Each subject's are in the order in which they were made."""
    with parsing("A verdict"):
        return list(map(Judgement.model_validate_json, filed_under(queries, [f"j_{subject}" for subject in subjects])))


def distilled(distillation: Distillation) -> Change:
    note = f"Documents read: {len(distillation.read)}; proposals: {len(distillation.proposals)}"
    return Change("distilled", _DISTILLATIONS, {"distillation": distillation.plain(), "note": note})


def distillations(queries: Queries) -> list[Distillation]:
    """The oldest first."""
    with parsing("A reading"):
        stored = map(from_json, filed_under(queries, [_DISTILLATIONS]))
        return [Distillation.model_validate(data["distillation"]) for data in stored]


def filed_under(queries: Queries, subjects: list[str]) -> Iterator[str]:
    statement = select(events.c.data).filter_by(project=queries.project).order_by(events.c.sequence)
    for chunk in chunks(subjects):
        yield from queries.connection.scalars(statement.where(events.c.question.in_(chunk)))
