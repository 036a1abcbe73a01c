"""Records never change, so a check fails on one that was edited or deleted."""

from contextlib import suppress
from pathlib import Path

from decisionpack.binding import records
from decisionpack.binding.report import Violation
from decisionpack.binding.work import Work, shown
from decisionpack.errors import InputError
from decisionpack.formats import decision_file
from decisionpack.formats.file_names import RECORD_NAME
from decisionpack.formats.text import decode
from decisionpack.model import Record
from decisionpack.project import LedgerView


def examine_records(ledger: LedgerView, work: Work, *, only_new: bool) -> tuple[list[Record], list[Violation]]:
    """Those that the ledger lacks, and the faults. A record that the work has spoiled counts as it was before."""
    known = set(ledger.decision_ids())
    present, faults = _read_all(work, known, only_new=only_new)
    changed = work.changed or {}
    added = {records.id_of(Path(name)) for name, change in changed.items() if change == "A"}
    for name, change in changed.items():
        if change == "A" or not name.startswith(f"{records.FOLDER}/") or not RECORD_NAME.search(name):
            continue
        with suppress(InputError):
            earlier = decision_file.parse(decode(work.before(name), name))
            is_unstaged = work.staged and change == "D" and earlier.decision.id not in added
            if present.get(earlier.decision.id) != earlier or is_unstaged:
                faults.append(_spoiled(name, "deleted" if change == "D" else "edited"))
                present[earlier.decision.id] = earlier
    return [record for record in present.values() if record.decision.id not in known], faults


def _read_all(work: Work, known: set[str], *, only_new: bool) -> tuple[dict[str, Record], list[Violation]]:
    """Every record is read, so that one which can't be never passes for no decision at all."""
    found, faults = [], []
    for file in records.record_files(work.root / records.FOLDER):
        name = shown(file.relative_to(work.root).as_posix())
        is_due = not only_new or work.holds(name)
        if not is_due and records.id_of(file) in known:
            continue
        try:
            found.append(records.read_record(file, work.root))
        except decision_file.EditedRecordError:
            if is_due:
                faults.append(_spoiled(name, "edited"))
        except InputError as error:
            # A hook has no way to fail, so it must go on to the rules.
            if not only_new:
                raise
            faults.append(Violation(kind="unread", message=str(error), path=name))
    return {record.decision.id: record for record in found}, faults


def _spoiled(name: str, how: str) -> Violation:
    cure = "Restore it; `dpack revoke` ends a decision." if how == "deleted" else "Restore it."
    return Violation(kind="record", message=f"This record was {how}. {cure}", path=name)
