"""Starting each kind of assignment. The driver then does the same with all of them."""

from collections.abc import Callable
from functools import cache
from importlib import import_module

from decisionpack.assignments import KINDS
from decisionpack.assignments.adopt.assignment import Adoption
from decisionpack.assignments.driver import Readings, hand_out, read_with
from decisionpack.assignments.interface import Assignment, Receipt
from decisionpack.assignments.review.assignment import PlanReview
from decisionpack.llm.readers import first_installed, reader_named
from decisionpack.pack.run import PackRun
from decisionpack.plans.sources import Sources
from decisionpack.project import LedgerView, Project

__all__ = [
    "KINDS", "Adoption", "Assignment", "PlanReview", "Readings", "Receipt",
    "first_installed", "hand_out", "of_kind", "read_with", "reader_named", "review_of",
]  # fmt: skip


def of_kind(kind: str, project: Project, ledger: LedgerView) -> Assignment:
    """Of the whole project."""
    made: Assignment = getattr(import_module(f"decisionpack.assignments.{kind}.assignment"), KINDS[kind])(
        project, ledger
    )
    return made


def review_of(
    project: Project,
    ledger: LedgerView,
    sources: Sources,
    warn: Callable[[str], None],
    *,
    only_part: int | None = None,
    again: bool = False,
) -> PlanReview:
    @cache
    def say(line: str) -> None:
        if not line.startswith("CP-"):
            warn(line)

    own = project.as_agent("dpack", "run")
    run = PackRun(project, own, sources, out=PackRun.resumed(project, own, sources).nodes.out, say=say)
    return PlanReview(project, ledger, run, only_part=only_part, again=again)
