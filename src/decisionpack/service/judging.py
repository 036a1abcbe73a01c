"""Judging a change: handing out the assignment, and taking the reply. Whoever does the reading, it is this one path."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from decisionpack.binding.records import standing_here
from decisionpack.binding.work import Work, is_ours
from decisionpack.cache import cache_file, recall, remember
from decisionpack.errors import InputError, ReaderError
from decisionpack.formats.shapes import validated
from decisionpack.formats.text import decode
from decisionpack.judge.cases import Case, subject_of
from decisionpack.judge.changes import Piece, pieces_of
from decisionpack.language.words import counted, joined
from decisionpack.ledger import Ledger
from decisionpack.model import Entry, Judgement, digest
from decisionpack.plans.layouts import MARKDOWN
from decisionpack.project import Project

if TYPE_CHECKING:
    from decisionpack.judge.assignment import Assignment
    from decisionpack.llm.interface import Reader

_STATUSES = {"A": "added", "D": "deleted"}
_HANDED_AT_A_STOP = 5
_HANDINGS_KEPT = 5000


class Judging:
    """`ledger` acts in the judge's name. Unless `work` is a change already, the uncommitted one is judged."""

    def __init__(self, project: Project, ledger: Ledger, work: Work, decided: Sequence[Entry] | None = None) -> None:
        self._project, self._ledger, self._work = project, ledger, work
        standing = standing_here(project.root, ledger) if decided is None else decided
        self._binding = _with_distinct_ids([entry for entry in standing if entry.binds])

    def _pieces(self, passing_over: tuple[str, ...]) -> list[Piece]:
        work = self._work.as_a_change()
        present = set(work.files)
        pieces: list[Piece] = []
        for path, letter in sorted((work.changed or {}).items()):
            is_work = path in present or (letter == "D" and work.holds(path) and not is_ours(path))
            if is_work and not path.casefold().endswith(passing_over):
                before, after = decode(work.before(path), path).text, "" if letter == "D" else work.text_if_any(path)
                pieces += pieces_of(
                    path.encode(errors="replace").decode(), _STATUSES.get(letter, "modified"), before, after
                )
        return pieces

    def cases(self, *, only_judged: bool = False, passing_over: tuple[str, ...] = ()) -> list[Case]:
        """`passing_over` are endings of file names."""
        judgements: dict[str, list[Judgement]] = defaultdict(list)
        for judgement in self._ledger.judgements(list(map(subject_of, self._binding))) if self._binding else ():
            judgements[judgement.subject].append(judgement)
        entries = [entry for entry in self._binding if judgements[subject_of(entry)] or not only_judged]
        change = self._pieces(passing_over) if entries else []
        return [Case(entry, change, judgements[subject_of(entry)]) for entry in entries]

    def assignment(self) -> "Assignment":
        from decisionpack.judge.assignment import Assignment

        return Assignment.of(self.cases())

    def hand_out(self) -> "Assignment":
        """It is remembered, since a reply need not say which assignment it answers."""
        assignment = self.assignment()
        remember(self._handed_out, assignment.as_of.encode() if assignment.cases else b"")
        return assignment

    @property
    def _handed_out(self) -> Path:
        return cache_file("assigned", digest(str(self._project.root)))

    def take(self, data: Any, name: str, assignment: "Assignment | None" = None) -> list[str]:
        """Keep the whole reply or none of it. Returns remarks for its writer."""
        from decisionpack.judge.reply import Reply, verified

        reply = validated(Reply, data, name)
        as_of = reply.as_of or ("" if assignment else recall(self._handed_out).decode())
        assignment = assignment or self.assignment()
        named = {verdict.id.casefold(): verdict.id for verdict in reply.verdicts}
        if strangers := named.keys() - {entry.id.casefold() for entry in self._binding}:
            listed = joined(sorted(named[key][:50] for key in strangers))
            raise InputError.at(name, "verdicts", f"{listed} is no standing decision", "Use the assignment's ids.")
        if assignment.cases and as_of not in ("", assignment.as_of):
            raise InputError.at(name, "as_of", "the change or the decisions are no longer as assigned", "Judge again.")
        if judgements := verified(reply, assignment.cases, assignment.pieces, name):
            self._ledger.record_judgements(judgements)
        remember(self._handed_out, b"")
        for case in assignment.cases:
            del named[case.entry.id.casefold()]
        remarks = [f"Not assigned, so any earlier verdict stands: {joined(named.values())}."] if named else []
        return [*remarks, "More of the change is left. Judge again."] if assignment.has_more else remarks

    def with_reader(self, reader: "Reader", say: Callable[[str], None], seconds: float) -> None:
        """Every part of the change, one after another. Each finished part is saved."""
        from decisionpack.judge.assignment import method
        from decisionpack.judge.reply import SCHEMA
        from decisionpack.llm.interface import Task
        from decisionpack.llm.readers import read_all

        objections = ""

        def take(reply: Any) -> str:
            nonlocal objections
            try:
                self.take(reply, f"the reply of {reader.name}", assignment)
                objections = ""
            except InputError as error:
                objections = str(error)
            return objections

        while (assignment := self.assignment()).cases:
            files = counted(len({piece.path for piece in assignment.pieces}), "changed file")
            say(f"Sending {counted(len(assignment.cases), 'decision')} and {files} to {reader.description}.")
            tasks = {"The change": partial(Task, method(), assignment.material(), SCHEMA, take)}
            failures = read_all(reader, tasks, jobs=1, seconds=seconds, say=say)
            if failures or objections:
                raise ReaderError("\n".join(failures) or objections)

    def newly_touched(self) -> list[Entry]:
        """The few decisions without a rule that the change touches. Each is given once for the same lines."""
        file = cache_file("handed", digest(str(self._project.root)))
        handed = recall(file).decode().split()
        # Documents repeat the words of the decisions that they describe.
        cases = self.cases(passing_over=MARKDOWN)
        unruled = [case for case in cases if case.entry.decision and not case.entry.decision.rules]
        touched = [(case, set(case.touching()).difference(handed)) for case in unruled]
        fresh = sorted((pair for pair in touched if pair[1]), key=lambda pair: -pair[0].closeness)
        if fresh:
            handed += [name for _, names in fresh for name in sorted(names)]
            remember(file, " ".join(handed[-_HANDINGS_KEPT:]).encode())
        return [case.entry for case, _ in fresh[:_HANDED_AT_A_STOP]]


def _with_distinct_ids(entries: Sequence[Entry]) -> list[Entry]:
    """Records from two clones may share an alias, and a verdict must name one decision."""
    holders: dict[str, Entry] = {}
    return [entry if holders.setdefault(entry.id, entry) is entry else entry.but(id=entry.uid) for entry in entries]
