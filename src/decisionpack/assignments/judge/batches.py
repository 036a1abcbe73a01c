"""As much as a judge is given at once: the decisions that may bear on a change, and pieces of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from decisionpack.assignments.judge.cases import Case, subject_of
from decisionpack.assignments.judge.changes import Piece
from decisionpack.language.words import shortened
from decisionpack.limits import MAX_DECISIONS_JUDGED, MAX_JUDGED_CHARACTERS
from decisionpack.model import digest


@dataclass(frozen=True)
class Batch:
    """With `has_more`, the rest of a large change follows in the next one."""

    cases: Sequence[Case]
    pieces: Sequence[Piece]
    has_more: bool

    @classmethod
    def of(cls, cases: Sequence[Case], unread: Sequence[Piece] = ()) -> Self:
        """A few decisions are all assigned, since code may break one in quite other words. Of many, the closest are.

        `unread` are the pieces in which nobody has looked for choices.
        """
        waiting = [case for case in cases if case.unjudged]
        has_more = False
        if any(case.is_whole for case in cases):
            # Existing code is held against every decision in turn.
            waiting, has_more = waiting[:MAX_DECISIONS_JUDGED], len(waiting) > MAX_DECISIONS_JUDGED
        elif sum(bool(case.changed) for case in cases) > MAX_DECISIONS_JUDGED:
            ranked = sorted(cases, key=lambda case: (not case.broken, -case.closeness))[:MAX_DECISIONS_JUDGED]
            waiting = [case for case in ranked if case.unjudged and (case.closeness or case.broken)]
        wanted = {piece.digest: piece for case in waiting for piece in case.unjudged}
        wanted |= {piece.digest: piece for piece in unread}
        pieces: list[Piece] = []
        room = MAX_JUDGED_CHARACTERS
        for piece in sorted(wanted.values(), key=lambda piece: piece.path):
            if (room := room - len(piece.diff)) < 0 and pieces:
                break
            pieces.append(piece)
        given = {piece.digest for piece in pieces}
        assigned = [case for case in waiting if any(piece.digest in given for piece in case.unjudged)]
        return cls(assigned, pieces, has_more or len(pieces) < len(wanted))

    @cached_property
    def as_of(self) -> str:
        return digest([subject_of(case.entry) for case in self.cases], [piece.digest for piece in self.pieces])[:8]

    def as_json(self) -> dict[str, Any]:
        return {
            "as_of": self.as_of,
            "decisions": list(map(_described, self.cases)),
            "changes": [{"path": piece.path, "status": piece.status, "diff": piece.diff} for piece in self.pieces],
        }


def _described(case: Case) -> dict[str, Any]:
    entry = case.entry
    assert entry.decision
    described = {
        "id": entry.id,
        "decision": entry.answer,
        "question": shortened(entry.title, 300) if entry.title != entry.answer else "",
        "impact": entry.decision.impact,
        "reason": entry.decision.reason,
        "modules": entry.decision.modules,
        "paths": entry.scope,
        "found_broken": [f"{found.place.path}: {found.place.quote}" for found in case.broken][:20],
        "allowed": [f"{place.path}: {place.quote}" for place in (*case.allowed, *entry.decision.accepted)][:20],
    }
    return {key: value for key, value in described.items() if value}
