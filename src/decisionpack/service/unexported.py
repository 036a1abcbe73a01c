"""Which of the ledger's decisions belong in this checkout's `decisions/`, and which of those it lacks."""

from decisionpack.binding.branches import fates
from decisionpack.binding.following import PARENT
from decisionpack.binding.records import FOLDER, id_of, record_files
from decisionpack.language.words import counted
from decisionpack.model import Record
from decisionpack.project import LedgerView, Project

_MOST_TRACED = 500


def out_of_step(project: Project, ledger: LedgerView) -> list[str]:
    """What to tell the user about decisions that only the ledger has."""
    missing = set(ledger.decision_ids()) - _in_the_folder(project)
    count = len(missing - _of_other_branches(project, ledger, missing))
    if not count:
        return []
    return [f"{counted(count, 'decision')} not exported yet: run `dpack export`, and commit {FOLDER}/."]


def own_records(project: Project, ledger: LedgerView) -> list[Record]:
    present = _in_the_folder(project)
    inherited = {record.decision.id for record in ledger.overlay().records if record.question.followed_from == PARENT}
    left_out = (inherited - present) | _of_other_branches(project, ledger, set(ledger.decision_ids()) - present)
    return [record for record in ledger.records() if record.decision.id not in left_out]


def _in_the_folder(project: Project) -> set[str]:
    return set(map(id_of, record_files(project.root / FOLDER)))


def _of_other_branches(project: Project, ledger: LedgerView, missing: set[str]) -> set[str]:
    """Where each record is written as it is decided, it comes with the branch that it was decided on."""
    if not project.settings.export or not 0 < len(missing) <= _MOST_TRACED:
        return set()
    made = [entry.decision for entry in ledger.named(sorted(missing)) if entry.decision]
    fate_of = fates(project.root)
    elsewhere = (decision for decision in made if fate_of(decision) != "merged")
    return missing & {name for decision in elsewhere for name in (decision.id, *decision.supersedes)}
