"""Permanent ids, and the short aliases that are given out under the write lock."""

import secrets

from sqlalchemy import bindparam, func, select

from decisionpack.ledger.history import Change
from decisionpack.ledger.queries import Queries
from decisionpack.ledger.schema import questions
from decisionpack.model import Question

_HIGHEST = select(func.max(questions.c.number)).filter_by(project=bindparam("project"), series=bindparam("series"))


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(10)}"


class Registrar:
    """Names the new questions of one transaction."""

    def __init__(self, queries: Queries) -> None:
        self._queries = queries
        self._highest: dict[str, int] = {}

    def register(self, question: Question) -> Change:
        series = "GQ" if question.source.kind == "gap" else "CQ"
        number = self._next(series)
        naming = {"alias": f"{series}-{number:03}", "series": series, "number": number}
        return Change("asked", new_id("q"), {**naming, "question": question.plain()})

    def _next(self, series: str) -> int:
        if series not in self._highest:
            parameters = {"project": self._queries.project, "series": series}
            self._highest[series] = self._queries.connection.scalar(_HIGHEST, parameters) or 0
        self._highest[series] += 1
        return self._highest[series]
