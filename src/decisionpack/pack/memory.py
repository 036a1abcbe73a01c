"""What the ledger remembers about the project's plans, beside the decisions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

from decisionpack.ledger import Ledger
from decisionpack.model import Entry, Verdict, unique


@dataclass(frozen=True)
class Memory:
    """All of it rests on a plan's words, so it holds in every checkout and branch that has those words."""

    verdicts: tuple[Verdict, ...] = ()
    points: tuple[Entry, ...] = ()
    reviewed: frozenset[str] = frozenset()
    # The plans' questions that have no decision. Only writing questions needs them, and there may be thousands.
    undecided: Callable[[], Sequence[Entry]] = tuple

    @classmethod
    def of(cls, ledger: Ledger) -> Self:
        packs = ledger.packs()
        verdicts = {(verdict.a, verdict.b): verdict for pack in packs for verdict in pack.verdicts}
        order = {name: at for at, name in enumerate(unique(name for pack in packs for name in pack.points))}
        points = [entry for entry in ledger.by_fingerprint(list(order)) if entry.question.is_reviewed] if order else []
        return cls(
            tuple(verdicts.values()),
            tuple(sorted(points, key=lambda entry: order[entry.question.fingerprint])),
            frozenset(digest for pack in packs for digest in pack.reviewed),
            lambda: ledger.entries(["pending", "deferred", "revoked", "withdrawn"]),
        )
