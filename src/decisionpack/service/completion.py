"""Keeping decisions.json in step with answers that are given outside `dpack run`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from decisionpack.errors import DecisionPackError
from decisionpack.ledger import Ledger
from decisionpack.model import Entry, PackState
from decisionpack.pack.criteria import in_scope
from decisionpack.project import Project


@dataclass(frozen=True)
class Notice:
    text: str
    is_a_problem: bool = False
    is_about_an_unread_file: bool = False


def complete_packs(project: Project, changed: Sequence[Entry]) -> list[Notice]:
    """Finish each run on this machine that waited only for `changed`, and correct the files that hold them."""
    ledger = project.as_agent("dpack", "run")
    # Answering a proposal or a contest changes another question's decision.
    others = {
        one.question.source.ref if one.question.origin.is_about_decisions else one.question.replaces for one in changed
    }
    others |= {name for one in changed if one.question.origin.is_about_decisions for name in one.question.depends_on}
    changed = [*changed, *(ledger.by_fingerprint(sorted(others - {""})) if others - {""} else ())]
    uids = {entry.uid for entry in changed if entry.question.origin.is_from_a_plan}
    is_revoked = any(entry.status == "revoked" for entry in changed)
    is_replaced = any(entry.decision and entry.decision.supersedes for entry in changed)
    notices = []
    for state in ledger.packs() if uids else ():
        checkout = project.checkout_folder(state.key.checkout)
        if not state.out or not checkout or not (checkout / state.key.plan).is_dir():
            continue
        try:
            entries = ledger.pack_entries(state.key, (), state.branch)
            waits = any(entry.is_open and in_scope(entry.question.modules, state.only_modules) for entry in entries)
            is_touched = not uids.isdisjoint(entry.uid for entry in entries)
            is_due = is_touched and is_replaced if waits else is_touched or state.status != "completed"
            if is_due or is_revoked:
                notices += _rerun(project.in_checkout(checkout), ledger, state, waits=waits or is_revoked)
        except DecisionPackError as error:
            notices.append(Notice(_not_written(checkout / state.key.plan, str(error)), is_a_problem=True))
    return notices


def failed_packs(project: Project, ledger: Ledger) -> list[Notice]:
    """For a page that is shown after the answer's own request has ended."""
    return [
        Notice(_not_written(checkout / state.key.plan, state.interventions[-1].message), is_a_problem=True)
        for state in ledger.packs()
        if state.status == "failed" and state.out and state.interventions
        if (checkout := project.checkout_folder(state.key.checkout)) and checkout.is_dir()
    ]


def _not_written(folder: Path, cause: str) -> str:
    return f"Every answer is saved, but decisions.json in {folder} could not be written: {cause} Then use `dpack run`."


def _rerun(project: Project, ledger: Ledger, state: PackState, *, waits: bool) -> list[Notice]:
    # Loading the writer is slow, and most answers are not a pack's last.
    from decisionpack.service.plans import whole
    from decisionpack.service.running import Run

    folder = project.root / state.key.plan
    run = Run.resumed(project, ledger, whole(project, folder))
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
