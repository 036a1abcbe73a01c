"""Completing paused runs when their last question is answered somewhere other than in `dpack run`."""

from collections.abc import Sequence
from pathlib import Path

from decisionpack.errors import DecisionPackError
from decisionpack.ledger import Ledger
from decisionpack.model import Entry, PackState
from decisionpack.pack.criteria import in_scope
from decisionpack.project import Project


def complete_packs(project: Project, changed: Sequence[Entry]) -> list[str]:
    """Finish each run on this machine that was waiting only for `changed`, and say what happened."""
    ledger = project.as_agent("dpack", "run")
    # Answering a proposal or a contest changes another question's decision.
    others = {
        one.question.source.ref if one.question.source.kind == "contest" else one.question.replaces for one in changed
    }
    changed = [*changed, *(ledger.by_fingerprint(sorted(others - {""})) if others - {""} else ())]
    uids = {entry.uid for entry in changed if entry.question.source.kind in ("gap", "finding")}
    said = []
    for state in ledger.packs() if uids else ():
        checkout = project.checkout_folder(state.key.checkout)
        if state.status not in ("paused", "completed") or not checkout or not (checkout / state.key.plan).is_dir():
            continue
        entries = ledger.pack_entries(state.key)
        if any(entry.status == "revoked" for entry in changed):
            said += _correct(project, ledger, checkout, state)
            continue
        waiting = any(entry.is_open and in_scope(entry.question.modules, state.only_modules) for entry in entries)
        is_touched = not uids.isdisjoint(entry.uid for entry in entries)
        if waiting and any(entry.decision and entry.decision.supersedes for entry in changed) and is_touched:
            said += _correct(project, ledger, checkout, state)
        elif not waiting and (state.status == "paused" or is_touched):
            said.append(_complete(project, ledger, checkout, state))
    return said


def _correct(project: Project, ledger: Ledger, checkout: Path, state: PackState) -> list[str]:
    from decisionpack.pack.run import PackRun

    run = PackRun.resumed(project.in_checkout(checkout), ledger, checkout / state.key.plan)
    try:
        run.prepare()
        if not run.finish() and run.nodes.correct_decisions():
            return [f"Updated {run.nodes.path('decisions')}. The plan still has open questions."]
    except DecisionPackError as error:
        return [f"The change is saved, but decisions.json could not be updated: {error}"]
    return []


def _complete(project: Project, ledger: Ledger, checkout: Path, state: PackState) -> str:
    # Loading the writer is slow, and most answers are not a pack's last.
    from decisionpack.pack.run import PackRun

    folder = checkout / state.key.plan
    run = PackRun.resumed(project.in_checkout(checkout), ledger, folder)
    try:
        # The plan may have changed since the run paused.
        run.prepare()
        if run.finish():
            return f"Every question of the plan is answered. Wrote {run.nodes.path('decisions')}"
    except DecisionPackError as error:
        return f"The answer is saved, but decisions.json in {folder} could not be written: {error}"
    return f"The plan in {folder} has changed, and raises new questions. `dpack run` asks them."
