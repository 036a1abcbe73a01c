"""What an inbox must know before it can say that nothing is waiting."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from decisionpack.binding.branches import Stray, abandoned, strays
from decisionpack.conflicts.dependencies import Dependencies
from decisionpack.errors import DecisionPackError, NoPlanError
from decisionpack.language.words import counted
from decisionpack.model import Entry, Module, Option, digest
from decisionpack.pack.plan_folders import all_plans
from decisionpack.plans.layouts import DOCUMENT
from decisionpack.plans.sources import Sources
from decisionpack.project import LedgerView, Project
from decisionpack.service.completion import Notice
from decisionpack.service.scans import coverage, scan

__all__ = [
    "Dependencies",
    "Outline",
    "Stray",
    "abandoned",
    "edition_of_plans",
    "outline",
    "read_plans",
    "recommended",
    "strays",
]


@dataclass
class Outline:
    """The modules of the project's plans, and those among them of which we can't say that nothing is open."""

    modules: list[Module] = field(default_factory=list)
    undecided: set[str] = field(default_factory=set)
    unread: set[str] = field(default_factory=set)
    unreviewed: frozenset[str] = frozenset()

    def doubt_about(self, module: str) -> str:
        if module in self.undecided:
            return "not asked yet"
        if any(module in path.split("/") or path.startswith("agent_output/") for path in self.unread):
            return "could not be read"
        return "" if self.unreviewed.isdisjoint({module, ""}) else "not reviewed"


def outline(project: Project, ledger: LedgerView) -> Outline:
    """`read_plans` says why, if a plan can't be read."""
    found = Outline()
    with suppress(DecisionPackError):
        for sources in all_plans(project, ledger):
            with suppress(NoPlanError):
                scanned = scan(project, ledger, sources)
                found.modules += scanned.plan.modules
                found.unread.update(scanned.plan.unread)
                found.unreviewed |= scanned.coverage.unread_modules
                undecided = (question for question in scanned.questions if question.fingerprint not in scanned.decided)
                found.undecided.update(module for question in undecided for module in question.modules)
    return found


def edition_of_plans(project: Project, ledger: LedgerView, *, only_if_git_may_miss_it: bool = False) -> str:
    """It changes with any edit to a plan, and costs far less than reading one."""
    try:
        plans = all_plans(project, ledger)
        if only_if_git_may_miss_it:
            # What the settings list, and a pack's inputs, are read even where git ignores them.
            plans = [
                sources for sources in plans if sources.listed or sources.pipeline or sources.folder != project.root
            ]
        return digest([sources.digest for sources in plans])
    except DecisionPackError as error:
        return str(error)


def read_plans(project: Project) -> list[Notice]:
    """Run each plan whose questions differ from those asked. Returns what is unread, unreviewed or complete."""
    ledger = project.as_agent("dpack", "run")
    notices: list[Notice] = []
    try:
        if _has_only_loose_documents(project, ledger):
            return list(_left_unasked(project, ledger))
        for sources in all_plans(project, ledger):
            with suppress(NoPlanError):
                notices += _read(project, sources)
        if (covered := coverage(project, ledger)).unread_documents:
            notices.append(Notice(str(covered)))
    except DecisionPackError as error:
        notices.append(
            Notice(f"The plan can't be read, so it may hold questions. {error}", True, is_about_an_unread_file=True)
        )
    return notices


def _has_only_loose_documents(project: Project, ledger: LedgerView) -> bool:
    """In a codebase with decisions of its own, a wish list under docs/ is no plan until a person treats it as one."""
    if project.settings.plan or ledger.packs():
        return False
    plans = list(all_plans(project, ledger))
    layouts = {document.layout for sources in plans for document in sources.documents.values()}
    if not layouts or not layouts <= {"", DOCUMENT} or any(sources.pipeline for sources in plans):
        return False
    return any(entry.question.is_unasked for entry in ledger.standing())


def _left_unasked(project: Project, ledger: LedgerView) -> Iterator[Notice]:
    for sources in all_plans(project, ledger):
        with suppress(NoPlanError):
            found = scan(project, ledger, sources)
            if left := len({question.fingerprint for question in found.questions} - found.decided.keys()):
                yield Notice(f"Your documents leave {counted(left, 'point')} open. `dpack scan` lists them.")
            yield from _not_read(found.plan.unread.values())


def _not_read(reasons: Iterable[str]) -> Iterator[Notice]:
    return (Notice(f"Not read: {why}", True, is_about_an_unread_file=True) for why in reasons)


def _read(project: Project, sources: Sources) -> Iterator[Notice]:
    from decisionpack.pack.run import PackRun

    ledger = project.as_agent("dpack", "run")
    found, run = scan(project, ledger, sources), PackRun.resumed(project, ledger, sources)
    undecided = {question.fingerprint for question in found.questions} - found.decided.keys()

    def unasked() -> int:
        return len(undecided) - sum(entry.is_open for entry in ledger.by_fingerprint(sorted(undecided)))

    state, raised = run.tracker.state(), {question.fingerprint: question.source for question in found.questions}
    asked = [entry.question for entry in ledger.pack_entries(state.key, (), state.branch) if entry.is_open]
    if unasked() or any(raised.get(question.fingerprint) != question.source for question in asked):
        run.prepare()
        run.finish()
    if left_out := unasked():
        yield Notice(f"The last run left out {counted(left_out, 'question')} of the plan. `dpack run` asks them.", True)
    yield from _not_read(found.plan.unread.values())
    if not undecided and run.tracker.state().status == "completed":
        yield Notice(f"Every question of the plan is answered. The decisions are in {run.nodes.path('decisions')}")


def recommended(entry: Entry) -> Option | None:
    """The option that a group review offers, if it can be accepted without a word."""
    advice = entry.question.recommendation
    option = entry.question.options[advice.option] if advice and entry.is_open and not entry.waits_for else None
    return option if option and not option.takes else None
