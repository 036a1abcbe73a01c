"""A search of statements for conflicts: declared values, a shortlist by wording, and a model as judge."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from decisionpack.conflicts.declarations import declared_conflicts
from decisionpack.conflicts.leads import Leads
from decisionpack.conflicts.pairs import Pair
from decisionpack.conflicts.standing import in_scope
from decisionpack.language.catalogue import Catalogue
from decisionpack.llm.adviser import Adviser
from decisionpack.llm.embeddings import nearness
from decisionpack.model import ConflictType, Entry, Origin, Statement, Verdict
from decisionpack.questions.classify import conflict_type

# A judge is slow, and nearly all real conflicts are early in the list.
_MOST_JUDGED = 200


@dataclass(frozen=True)
class Candidate:
    a: Statement
    b: Statement
    why: str
    conflict_type: ConflictType

    def as_json(self) -> dict[str, Any]:
        sides = [{"module": one.module, "text": one.text, "location": str(one.location)} for one in (self.a, self.b)]
        return {
            "a": self.a.name,
            "b": self.b.name,
            "conflict_type": self.conflict_type,
            "why": self.why,
            "sides": sides,
        }


@dataclass(frozen=True)
class Search:
    conflicts: list[Candidate]
    possible: list[Candidate]

    def with_verdicts(self, verdicts: Sequence[Verdict]) -> "Search":
        judged = {frozenset((verdict.a, verdict.b)): verdict for verdict in verdicts}
        conflicts, possible = list(self.conflicts), []
        for one in self.possible:
            if verdict := judged.get(frozenset((one.a.key, one.b.key))):
                why = f"{verdict.why} (Judged by {verdict.by}, a model.)"
                conflicts.append(Candidate(one.a, one.b, why, verdict.conflict_type))
            else:
                possible.append(one)
        return Search(conflicts, possible)


def search(
    statements: Sequence[Statement], catalogue: Catalogue, decided: Sequence[Entry] = (), *, semantic: bool = False
) -> Search:
    """Pairs that a person has ruled on are left out."""
    modules = frozenset(statement.module for statement in statements if not statement.decision)
    settled = [set(entry.question.source.refs) for entry in decided if entry.question.origin is Origin.CONFLICT]
    leads = Leads(statements, catalogue)
    conflicts = declared_conflicts(statements, catalogue)
    # Whoever lists a statement under an id declares that it is a claim. A plan's prose is not picked like that.
    if all(statement.id for statement in statements):
        declared = {(pair.a, pair.b) for pair in conflicts}
        conflicts += [pair for pair in leads.strong() if (pair.a, pair.b) not in declared]
    possible = leads.shortlist(conflicts, nearness([said.text for said in statements]) if semantic else None)

    def candidates(pairs: list[Pair], proviso: str = "") -> Iterator[Candidate]:
        for pair in pairs:
            a, b, clash = statements[pair.a], statements[pair.b], pair.clash
            if in_scope(pair, statements, modules) and not any({a.key, b.key} <= keys for keys in settled):
                why = proviso + clash.why if clash else "They seem to be about the same thing."
                yield Candidate(a, b, why, (clash and clash.conflict_type) or conflict_type(f"{a.text} {b.text}", ""))

    return Search(list(candidates(conflicts)), list(candidates(possible, "If they are about the same thing: ")))


def judge(found: Search, adviser: Adviser) -> list[Verdict]:
    return [
        Verdict(a=one.a.key, b=one.b.key, why=judgement.why, conflict_type=judgement.conflict_type, by=adviser.name)
        for one in found.possible[:_MOST_JUDGED]
        if (judgement := adviser.judge(one.a.text, one.b.text)) and judgement.conflict
    ]
