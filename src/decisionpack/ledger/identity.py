"""Permanent ids, and the short aliases that are given out under the write lock."""

import re
import secrets
import unicodedata
from typing import Any

from sqlalchemy import bindparam, func, select

from decisionpack.ledger.history import Change
from decisionpack.ledger.prepared import Prepared
from decisionpack.ledger.queries import Queries
from decisionpack.ledger.schema import questions
from decisionpack.model import Question
from decisionpack.model.origins import ORIGINS

_IN_PROJECT = questions.c.project == bindparam("project")
_HIGHEST = Prepared(select(func.max(questions.c.number)).where(_IN_PROJECT, questions.c.series == bindparam("series")))
_TAKEN = Prepared(select(questions.c.alias).where(_IN_PROJECT, questions.c.alias == bindparam("alias")))
_PER_SDP_SERIES = 999


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(10)}"


def asked_as(alias: str, question: Question, **more: Any) -> Change:
    series, _, number = alias.rpartition("-")
    naming = {"alias": alias, "series": series, "number": int(number)}
    return Change("asked", new_id("q"), {**naming, "question": question.plain(), **more})


class Registrar:
    """Names the new questions of one transaction."""

    def __init__(self, queries: Queries) -> None:
        self._queries = queries
        self._highest: dict[str, int] = {}

    def register(self, question: Question, **more: Any) -> Change:
        question = question.with_talk_of(None)
        if series := ORIGINS[question.origin].series:
            return asked_as(f"{series}-{self._next(series):03}", question, **more)
        wanted = question.source.ref
        if wanted and not self._is_taken(wanted):
            return asked_as(wanted, question, **more)
        series = wanted.rpartition("-")[0] or f"D-{phase_letters(question.source.phase)}"
        while True:
            number = self._next(series)
            if not self._is_taken(alias := _sdp_alias(series, number)):
                return asked_as(alias, question, series=series, number=number, **more)

    def _is_taken(self, alias: str) -> bool:
        series, _, number = alias.rpartition("-")
        if int(number) <= self._queries.counted_elsewhere.get(series, -1):
            return True
        return bool(_TAKEN.rows(self._queries.connection, project=self._queries.project, alias=alias))

    def _next(self, series: str) -> int:
        if series not in self._highest:
            parameters = {"project": self._queries.project, "series": series}
            stored = _HIGHEST.value(self._queries.connection, **parameters) or 0
            self._highest[series] = max(stored, self._queries.counted_elsewhere.get(series, 0))
        self._highest[series] += 1
        return self._highest[series]


def phase_letters(phase: str) -> str:
    return re.sub(r"[^a-z]", "", unicodedata.normalize("NFKD", phase).casefold())[:40] or "general"


def _sdp_alias(series: str, number: int) -> str:
    """An SDP id has three digits, so D-design-999 is followed by D-designa-001."""
    overflow, rest = divmod(number - 1, _PER_SDP_SERIES)
    letters = ""
    while overflow:
        overflow, digit = divmod(overflow - 1, 26)
        letters = chr(ord("a") + digit) + letters
    return f"{series}{letters}-{rest + 1:03}"
