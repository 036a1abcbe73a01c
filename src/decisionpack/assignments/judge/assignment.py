"""Holding a change against decisions, and finding its choices. A reply is kept whole or not at all."""

from collections.abc import Sequence
from typing import Any

from decisionpack.assignments.interface import Accepted, Assignment, Part, Receipt, Taken
from decisionpack.assignments.judge.batches import Batch
from decisionpack.assignments.judge.cases import cases_of
from decisionpack.assignments.judge.changes import Piece, change_in
from decisionpack.assignments.judge.choices import already_raised, as_question, known_as
from decisionpack.assignments.judge.reply import SCHEMA, Choice, Reply, verified
from decisionpack.binding.work import Work
from decisionpack.cache import cache_file, recall, remember
from decisionpack.errors import InputError
from decisionpack.formats.file_names import MARKDOWN
from decisionpack.formats.shapes import validated
from decisionpack.git.history import History
from decisionpack.language.words import counted, joined, shortened
from decisionpack.limits import MAX_CHOICES
from decisionpack.model import Judgement, Question, digest
from decisionpack.project import LedgerView, Project

# The subject under which it is remembered where a model has looked for choices.
FOR_CHOICES = "choices"
_ROOM_FOR_COMMITS = 6000


class Judge(Assignment):
    """Unless `work` is a change already, the uncommitted one is judged. Earlier verdicts shape each part."""

    schema = SCHEMA
    nothing_left = "Nothing is left to judge in this change."
    wants_choices = True

    def __init__(self, project: Project, ledger: LedgerView, work: Work | None = None) -> None:
        super().__init__(project, ledger)
        self._work, self._standing = work or Work(project.root), ledger.standing(whole=True)
        self._batch, self._number = Batch((), (), has_more=False), 0
        self._change: list[Piece] = []
        # A large change comes in parts, and gets no more choices for that.
        self._room = MAX_CHOICES
        # A reply need not say which assignment it answers, so the last one is remembered.
        self._handed_out = cache_file("assigned", digest(str(project.root)))

    def parts(self) -> list[Part]:
        self._change = change_in(self._work) if self.wants_choices else []
        read = {name for judgement in self.ledger.judgements([FOR_CHOICES]) for name in judgement.read}
        unread = [piece for piece in self._change if piece.digest not in read]
        # Documents hold no choice, but they show what was asked for.
        if all(piece.path.casefold().endswith(MARKDOWN) for piece in unread):
            unread = []
        earlier, self._batch = self._batch, Batch.of(cases_of(self.ledger, self._work, self._standing), unread)
        if self._batch.as_of != earlier.as_of:
            self._number += 1
        return [Part(self._number)] if self._batch.pieces else []

    def facts(self, parts: Sequence[Part]) -> dict[str, Any]:
        assigned = {case.entry.uid for case in self._batch.cases}
        standing = [entry.answer or "" for entry in self._standing if entry.binds and entry.uid not in assigned]
        others = {entry.uid: entry for entry in (*self.ledger.entries(), *self.ledger.choices())}
        raised = already_raised(standing[::-1], list(others.values())) if parts else {}
        messages = History(self.project.root).messages_since(self._work.base) if parts and self._work.base else []
        commits = [shortened(message, _ROOM_FOR_COMMITS // len(messages)) for message in messages]
        return self._batch.as_json() | {"commits": commits, "already_raised": raised}

    def facts_for_an_agent(self, parts: Sequence[Part]) -> dict[str, Any]:
        remember(self._handed_out, self._batch.as_of.encode() if parts else b"")
        return self.facts(parts) | {"has_more": self._batch.has_more}

    def size_of(self, parts: Sequence[Part]) -> str:
        paths = {piece.path for piece in self._batch.pieces}
        return f"{counted(len(self._batch.cases), 'decision')} and {counted(len(paths), 'file')}"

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
        judgements = verified(parsed, batch.cases, batch.pieces, name)
        taken = self._keep(self._verified(parsed.choices, name)) if self.wants_choices else Taken()
        if self.wants_choices and batch.pieces and as_of in ("", batch.as_of):
            read = tuple(piece.digest for piece in batch.pieces)
            judgements.append(Judgement(subject=FOR_CHOICES, id="", verdict="untouched", read=read))
        if judgements:
            self.ledger.record_judgements(judgements)
        remember(self._handed_out, b"")
        for case in batch.cases:
            del named[case.entry.id.casefold()]
        warnings = [f"Not assigned, so any earlier verdict stands: {joined(named.values())}."] if named else []
        if batch.has_more and not part:
            warnings.append("More of the change is left. Judge again.")
        return Receipt({"choices": taken} if taken.accepted else {}, warnings)

    def _verified(self, choices: Sequence[Choice], name: str) -> list[Question]:
        questions = []
        for index, choice in enumerate(choices):
            try:
                questions.append(as_question(choice, self._change, self._work, self.ledger.actor.name))
            except InputError as problem:
                cure = "Nothing was saved. Send the whole reply again."
                raise InputError.at(name, f"choices[{index}]", str(problem), cure) from None
        return questions

    def _keep(self, choices: Sequence[Question]) -> Taken:
        taken, earlier = Taken(), self.ledger.choices() if choices else []
        for index, choice in enumerate(choices):
            entry, is_new = known_as(choice, earlier), False
            if not entry and self._room:
                (entry,), is_new = self.ledger.ask([choice]), True
                self._room -= 1
            if entry:
                state = "choice" if is_new else "known"
                taken.accepted.append(Accepted(index, entry.id, state, choice.options[0].label, {"new": is_new}))
        return taken
