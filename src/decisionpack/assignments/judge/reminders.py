"""At the end of a turn: the decisions without a rule that the change touches."""

from collections.abc import Sequence

from decisionpack.assignments.judge.cases import cases_of
from decisionpack.binding.work import Work
from decisionpack.cache import cache_file, recall, remember
from decisionpack.ledger import Ledger
from decisionpack.model import Entry, digest
from decisionpack.plans.layouts import MARKDOWN

_HANDED_AT_A_STOP = 5
_HANDINGS_KEPT = 5000


def newly_touched(ledger: Ledger, work: Work, decided: Sequence[Entry]) -> list[Entry]:
    """Only a few, and each once for the same lines."""
    file = cache_file("handed", digest(str(work.root)))
    handed = recall(file).decode().split()
    unruled = [entry for entry in decided if entry.decision and not entry.decision.rules]
    # Documents repeat the words of the decisions that they describe.
    cases = cases_of(ledger, work, unruled, passing_over=MARKDOWN)
    touched = [(case, set(case.touching()).difference(handed)) for case in cases]
    fresh = sorted((pair for pair in touched if pair[1]), key=lambda pair: -pair[0].closeness)
    if fresh:
        handed += [name for _, names in fresh for name in sorted(names)]
        remember(file, " ".join(handed[-_HANDINGS_KEPT:]).encode())
    return [case.entry for case, _ in fresh[:_HANDED_AT_A_STOP]]
