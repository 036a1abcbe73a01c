"""Holding a change against the decisions that no rule can check. A reply is kept whole or not at all."""

from collections.abc import Sequence
from typing import Any

from decisionpack.assignments.interface import Assignment, Part, Receipt
from decisionpack.assignments.judge.batches import Batch
from decisionpack.assignments.judge.cases import cases_of
from decisionpack.assignments.judge.reply import SCHEMA, Reply, verified
from decisionpack.binding.work import Work
from decisionpack.cache import cache_file, recall, remember
from decisionpack.errors import InputError
from decisionpack.formats.shapes import validated
from decisionpack.language.words import counted, joined
from decisionpack.model import digest
from decisionpack.project import LedgerView, Project


class Judge(Assignment):
    """Unless `work` is a change already, the uncommitted one is judged. Earlier verdicts shape each part."""

    schema = SCHEMA
    nothing_left = "Nothing is left to judge in this change."

    def __init__(self, project: Project, ledger: LedgerView, work: Work | None = None) -> None:
        super().__init__(project, ledger)
        self._work, self._standing = work or Work(project.root), ledger.standing(whole=True)
        self._batch, self._number = Batch((), (), has_more=False), 0
        # A reply need not say which assignment it answers, so the last one is remembered.
        self._handed_out = cache_file("assigned", digest(str(project.root)))

    def parts(self) -> list[Part]:
        earlier, self._batch = self._batch, Batch.of(cases_of(self.ledger, self._work, self._standing))
        if self._batch.as_of != earlier.as_of:
            self._number += 1
        return [Part(self._number)] if self._batch.cases else []

    def facts(self, parts: Sequence[Part]) -> dict[str, Any]:
        return self._batch.as_json()

    def facts_for_an_agent(self, parts: Sequence[Part]) -> dict[str, Any]:
        remember(self._handed_out, self._batch.as_of.encode() if parts else b"")
        return self._batch.as_json() | {"has_more": self._batch.has_more}

    def size_of(self, parts: Sequence[Part]) -> str:
        paths = {piece.path for piece in self._batch.pieces}
        return f"{counted(len(self._batch.cases), 'decision')} and {counted(len(paths), 'changed file')}"

    def take(self, reply: Any, name: str, part: Part | None = None) -> Receipt:
        parsed = validated(Reply, reply, name)
        as_of = parsed.as_of
        if not part:
            self.parts()
            as_of = as_of or recall(self._handed_out).decode()
        batch = self._batch
        named = {verdict.id.casefold(): verdict.id for verdict in parsed.verdicts}
        if strangers := named.keys() - {entry.id.casefold() for entry in self._standing if entry.binds}:
            listed = joined(sorted(named[key][:50] for key in strangers))
            raise InputError.at(name, "verdicts", f"{listed} is no standing decision", "Use the assignment's ids.")
        if batch.cases and as_of not in ("", batch.as_of):
            raise InputError.at(name, "as_of", "the change or the decisions are no longer as assigned", "Judge again.")
        if judgements := verified(parsed, batch.cases, batch.pieces, name):
            self.ledger.record_judgements(judgements)
        remember(self._handed_out, b"")
        for case in batch.cases:
            del named[case.entry.id.casefold()]
        warnings = [f"Not assigned, so any earlier verdict stands: {joined(named.values())}."] if named else []
        if batch.has_more and not part:
            warnings.append("More of the change is left. Judge again.")
        return Receipt(warnings=warnings)
