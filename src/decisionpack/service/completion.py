"""Keeping decisions.json in step with answers that are given outside `dpack run`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from decisionpack.errors import DecisionPackError
from decisionpack.model import Entry, PackKey, PackState
from decisionpack.pack.criteria import in_scope
from decisionpack.project import LedgerView, Project


@dataclass(frozen=True)
class Notice:
    text: str
    is_a_problem: bool = False
    is_about_an_unread_file: bool = False


def complete_packs(project: Project, changed: Sequence[Entry], but_for: PackKey | None = None) -> list[Notice]:
    """Finish each run on this machine that waited only for `changed`, and correct the files that hold them."""
    ledger = project.as_agent("dpack", "run")
    changed = [*changed, *_changed_through(changed, ledger)]
    uids = {entry.uid for entry in changed if entry.question.origin.is_from_a_plan and entry.decision}
    if not uids:
        return []
    is_revoked = any(entry.status == "revoked" for entry in changed)
    is_replaced = any(entry.decision and entry.decision.supersedes for entry in changed)
    notices = []
    for state in ledger.packs():
        checkout = project.checkout_folder(state.key.checkout)
        if state.key == but_for or not state.out or not checkout or not (checkout / state.key.plan).is_dir():
            continue
        try:
            entries = ledger.pack_entries(state.key, (), state.branch)
            waits = any(entry.is_open and in_scope(entry.question.modules, state.only_modules) for entry in entries)
            is_touched = not uids.isdisjoint(entry.uid for entry in entries)
            is_due = is_touched and is_replaced if waits else is_touched or state.status != "completed"
            if is_due or is_revoked:
                notices += _rerun(project.in_checkout(checkout), state, waits=waits or is_revoked)
        except DecisionPackError as error:
            notices.append(Notice(_not_written(checkout / state.key.plan, str(error)), is_a_problem=True))
    return notices


def _changed_through(answered: Sequence[Entry], ledger: LedgerView) -> list[Entry]:
    """Answering a proposal or a contest changes another question's decision."""
    others = set()
    for question in (entry.question for entry in answered):
        others.add(question.replaces)
        if question.origin.is_about_decisions:
            others.update([question.source.ref, *question.depends_on])
    others.discard("")
    return ledger.by_fingerprint(sorted(others)) if others else []


def failed_packs(project: Project, ledger: LedgerView) -> list[Notice]:
    """For a page that is shown after the answer's own request has ended."""
    return [
        Notice(_not_written(checkout / state.key.plan, state.interventions[-1].message), is_a_problem=True)
        for state in ledger.packs()
        if state.status == "failed" and state.out and state.interventions
        if (checkout := project.checkout_folder(state.key.checkout)) and checkout.is_dir()
    ]


def _not_written(folder: Path, cause: str) -> str:
    return f"Every answer is saved, but decisions.json in {folder} could not be written: {cause} Then use `dpack run`."


def _rerun(project: Project, state: PackState, *, waits: bool) -> list[Notice]:
    # Loading the writer is slow, and most answers are not a pack's last.
    from decisionpack.pack.plan_folders import whole
    from decisionpack.pack.run import PackRun

    folder = project.root / state.key.plan
    run = PackRun.resumed(project, project.as_agent("dpack", "run"), whole(project, folder))
    # The plan may have changed since the run paused.
    run.prepare()
    if run.finish():
        return [Notice(f"Every question of the plan is answered. Wrote {run.nodes.path('decisions')}")]
    if run.correct_decisions():
        return [Notice(f"Updated {run.nodes.path('decisions')}. The plan still has open questions.")]
    if unread := run.nodes.source.unread:
        return [Notice(f"decisions.json is not written while a file can't be read: {', '.join(unread)}", True)]
    return (
        [] if waits else [Notice(f"The plan in {folder} has changed, and raises new questions. `dpack run` asks them.")]
    )
