"""The `decisions/` folder: one immutable file per decision. We never commit, and a missing file deletes nothing."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from decisionpack.cache import remembered
from decisionpack.errors import InputError
from decisionpack.formats import decision_file
from decisionpack.formats.text import read_text, write_atomically
from decisionpack.language.words import counted
from decisionpack.ledger import Ledger
from decisionpack.ledger.merging import contenders
from decisionpack.model import Entry, Record, now

FOLDER = "decisions"


def record_files(folder: Path) -> list[Path]:
    """Known by the id that ends their names, so the folder can hold other documents too."""
    return sorted(file for file in folder.glob("**/*.md") if decision_file.FILE_NAME.search(file.name))


def id_of(file: Path) -> str:
    return file.stem[-22:]


def read_record(file: Path, root: Path) -> Record:
    name = file.relative_to(root).as_posix() if file.is_relative_to(root) else str(file)
    source = read_text(file, name)
    return remembered(Record, lambda: decision_file.parse(source), source.text)


def export(ledger: Ledger, folder: Path) -> tuple[list[Path], int]:
    """The files written, and how many were there already."""
    present = {id_of(file): file for file in record_files(folder)}
    records = ledger.records()
    for record in records:
        if (file := present.get(record.decision.id)) and read_record(file, folder.parent) != record:
            raise InputError.at(str(file), "", "it differs from the decision with its id", "Restore it from git.")
    written = []
    for record in records:
        if record.decision.id not in present:
            written.append(folder / decision_file.file_name(record))
            write_atomically(written[-1], decision_file.render(record).encode())
    return written, len(records) - len(written)


def unimported_files(root: Path, ledger: Ledger) -> list[Path]:
    files = record_files(root / FOLDER)
    known = set(ledger.decision_ids()) if files else set()
    return [file for file in files if id_of(file) not in known]


def unimported_records(root: Path, ledger: Ledger) -> list[Record]:
    return [read_record(file, root) for file in unimported_files(root, ledger)]


def out_of_step(root: Path, ledger: Ledger) -> tuple[list[Path], list[str]]:
    """The files that the ledger lacks, and what to tell the user about both directions."""
    files, known = record_files(root / FOLDER), set(ledger.decision_ids())
    unimported = [file for file in files if id_of(file) not in known]
    notes = []
    if unimported:
        notes.append(f"{counted(len(unimported), 'record')} in {FOLDER}/ not imported yet: run `dpack import`.")
    if unexported := len(known.difference(map(id_of, files))):
        notes.append(f"{counted(unexported, 'decision')} not exported yet: run `dpack export`, and commit {FOLDER}/.")
    return unimported, notes


def standing_here(root: Path, ledger: Ledger) -> list[Entry]:
    """The ledger's standing decisions together with those that only this checkout's records hold."""
    return with_records(ledger, ledger.standing(), unimported_records(root, ledger))[0]


def with_records(
    ledger: Ledger, standing: list[Entry], unimported: Sequence[Record]
) -> tuple[list[Entry], list[Entry]]:
    """The standing decisions as an import would leave them, and those among them that have a rival answer."""
    if not unimported:
        return standing, []
    by_question: dict[str, dict[str, Record]] = defaultdict(dict)
    for record in unimported:
        by_question[record.question.fingerprint][record.decision.id] = record
    for record in ledger.records():
        if record.question.fingerprint in by_question:
            by_question[record.question.fingerprint][record.decision.id] = record
    merged, contested = [], []
    for records in by_question.values():
        rivals = contenders([record.decision for record in records.values()])
        winner = records[rivals[0].id]
        entry = Entry(
            id=winner.alias,
            uid=winner.decision.id,
            status="answered",
            asked_at=winner.decision.at or now(),
            question=winner.question,
            decision=winner.decision,
            imported=True,
        )
        merged += [entry] * (not winner.decision.revokes)
        contested += [entry] * (len(rivals) > 1)
    return merged + [entry for entry in standing if entry.question.fingerprint not in by_question], contested
