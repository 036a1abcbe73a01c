"""Searching for conflicts, and taking a model's verdicts on the shortlist."""

from collections.abc import Callable, Sequence

from decisionpack.conflicts.standing import as_statements, with_decisions
from decisionpack.errors import InputError
from decisionpack.llm.adviser import Adviser
from decisionpack.model import Entry, Plan, Statement, Verdict
from decisionpack.pack.conflict_search import Candidate, Search, judge, search
from decisionpack.pack.run import PackRun
from decisionpack.plans.sources import Sources
from decisionpack.project import LedgerView, Project
from decisionpack.service.scans import analysis_of

__all__ = ["Candidate", "among", "in_plan", "judged_by", "report"]


def among(project: Project, statements: Sequence[Statement], *, semantic: bool = False) -> Search:
    return search(statements, project.catalogue, semantic=semantic or project.settings.semantic)


def in_plan(project: Project, ledger: LedgerView, sources: Sources, *, semantic: bool = False) -> tuple[Plan, Search]:
    analysis = analysis_of(project, ledger, sources)
    statements = with_decisions(analysis.plan.statements, analysis.decided)
    found = search(statements, project.catalogue, analysis.decided, semantic=semantic or project.settings.semantic)
    return analysis.plan, found.with_verdicts(analysis.memory.verdicts)


def judged_by(model: str, found: Search, warn: Callable[[str], None]) -> Search:
    return found.with_verdicts(judge(found, Adviser(model, warn)))


def report(project: Project, ledger: LedgerView, sources: Sources, verdicts: Sequence[Verdict]) -> list[Entry]:
    """Each verdict becomes a question."""
    run = PackRun.resumed(project, ledger, sources)
    decided = analysis_of(project, ledger, sources).decided
    known = {statement.key for statement in (*run.nodes.source.statements, *as_statements(decided))}
    for verdict in verdicts:
        if verdict.a == verdict.b or not known.issuperset((verdict.a, verdict.b)):
            raise InputError(f"{verdict.a} and {verdict.b} are no pair of `conflict_candidates`.")
    run.tracker.add_verdicts(verdicts)
    run.prepare()
    keys = {verdict.a for verdict in verdicts}
    return [entry for entry in run.entries if not keys.isdisjoint(entry.question.source.refs)]
