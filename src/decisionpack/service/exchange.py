"""Decisions as files: the records in `decisions/`, and SDP logs."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from decisionpack.binding.index import write_index
from decisionpack.binding.records import FOLDER, export, read_record, record_files
from decisionpack.errors import InputError
from decisionpack.formats.sdp import ID_PATTERN
from decisionpack.formats.sdp_log import log_document, parse_log
from decisionpack.formats.text import Text, read_text
from decisionpack.formats.yaml_text import dump_yaml, parse_data
from decisionpack.model import Entry, Record
from decisionpack.project import LedgerView, Project
from decisionpack.service.unexported import own_records

__all__ = ["FOLDER", "export_all", "export_since", "log_of", "records_at"]


def records_at(path: str, read: Callable[[str], Text]) -> list[Record]:
    """Of a record, a folder of them, or an SDP log, which is opened with `read`."""
    if path.endswith("/") or Path(path).is_dir():
        return [read_record(file, Path.cwd()) for file in record_files(Path(path))]
    if path.lower().endswith(".md"):
        return [read_record(Path(path), Path.cwd())]
    source = read(path)
    return parse_log(parse_data(source), source.name)


def export_all(project: Project, ledger: LedgerView, folder: Path) -> tuple[list[Path], int]:
    """The files that it wrote, and how many were there already."""
    records = own_records(project, ledger)
    written = export(records, folder)
    if folder == ledger.root / FOLDER:
        write_index(folder, records)
    return written, len(records) - len(written)


def export_since(project: Project, ledger: LedgerView, position: int, saved: Sequence[Entry]) -> None:
    """Only what was decided since then, for the ledger also holds what other branches have decided.

    What was just `saved` may be older: the command may be the repeat of one that was killed before it exported.
    """
    changed = {entry.question.fingerprint for entry in (*ledger.changed_since(position), *saved)}
    records = own_records(project, ledger)
    if due := [record for record in records if record.question.fingerprint in changed]:
        export(due, ledger.root / FOLDER)
        write_index(ledger.root / FOLDER, records)


def log_of(ledger: LedgerView, replacing: Path | None) -> tuple[str, int]:
    """The standing answers to agents' questions as an SDP log, and how many other decisions that leaves out."""
    decided = sorted(ledger.standing(), key=lambda entry: entry.id)
    logged = [entry for entry in decided if re.fullmatch(ID_PATTERN, entry.alias)]
    if replacing and replacing.exists():
        ours = {entry.question.fingerprint_in_a_log for entry in logged}
        theirs = records_at(str(replacing), lambda name: read_text(replacing, name))
        if unknown := [record.alias for record in theirs if record.question.fingerprint not in ours]:
            cure = f"Run `dpack import {replacing}` first, or write to another file."
            raise InputError.at(str(replacing), "", f"it holds {', '.join(unknown[:5])}, which would be lost", cure)
    return dump_yaml(log_document(logged)), len(decided) - len(logged)
