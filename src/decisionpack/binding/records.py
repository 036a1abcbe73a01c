"""The `decisions/` folder: one immutable file per decision. We never commit, and a missing file deletes nothing."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from decisionpack.cache import remembered
from decisionpack.errors import InputError
from decisionpack.formats import decision_file
from decisionpack.formats.file_names import RECORD_NAME, RECORDS_FOLDER
from decisionpack.formats.text import Text, decode, read_text, write_atomically
from decisionpack.git import Git, git_folder
from decisionpack.ledger import Ledger
from decisionpack.model import Record

FOLDER = RECORDS_FOLDER
_RECORDS_KEPT = 20_000


def record_files(folder: Path) -> list[Path]:
    """Known by the id that ends their names, so the folder can hold other documents too."""
    on_disk = [
        Path(parent, name)
        for parent, _, names in sorted(os.walk(folder))
        for name in sorted(names)
        if RECORD_NAME.search(name)
    ]
    return [*on_disk, *left_out(folder)]


def left_out(folder: Path) -> list[Path]:
    """The records that a sparse checkout has only in git."""
    with suppress(InputError):  # `check` says why.
        names = Git(folder.parent).left_out(folder.name)
        return [folder.parent / name for name in names if RECORD_NAME.search(name)]
    return []


def id_of(file: Path) -> str:
    return file.name[-len("d_0123456789abcdef0123.md") : -len(".md")]


def read_record(file: Path, root: Path) -> Record:
    try:
        status = file.stat()
    except OSError:
        return _from_git(file, root)
    return _read(file, root, (status.st_ino, status.st_size, status.st_ctime_ns, status.st_mtime_ns))


@lru_cache(maxsize=_RECORDS_KEPT)
def _read(file: Path, root: Path, _version: object) -> Record:
    name = file.relative_to(root).as_posix() if file.is_relative_to(root) else str(file)
    return _parsed(read_text(file, name))


def _from_git(file: Path, root: Path) -> Record:
    if not (file.is_relative_to(root) and (folder := git_folder(root)) and Git(root).may_be_sparse):
        return _read(file, root, None)  # This raises, with the cure.
    name = file.relative_to(root).as_posix()
    if not (content := _in_index(root, (folder / "index").stat().st_mtime_ns).get(name)):
        cure = f"Run `git sparse-checkout add {FOLDER}`."
        raise InputError.at(name, "", "it is outside this sparse checkout, and git could not give it", cure)
    return _parsed(decode(content, name))


@lru_cache(maxsize=1)
def _in_index(root: Path, _version: int) -> dict[str, bytes]:
    with suppress(InputError):
        return Git(root).contents("", Git(root).left_out(FOLDER))
    return {}


def _parsed(source: Text) -> Record:
    return remembered(Record, lambda: decision_file.parse(source), source.text)


def export(records: Sequence[Record], folder: Path) -> list[Path]:
    """Write those that the folder lacks, and return their files."""
    present = {id_of(file): file for file in record_files(folder)}
    for record in records:
        if (file := present.get(record.decision.id)) and read_record(file, folder.parent) != record:
            raise InputError.at(str(file), "", "it differs from the decision with its id", "Restore it from git.")
    written = []
    for record in records:
        if record.decision.id not in present:
            written.append(folder / decision_file.path_of(record))
            write_atomically(written[-1], decision_file.render(record).encode())
    return written


def unimported(root: Path, ledger: Ledger) -> tuple[list[Record], list[InputError]]:
    """The records that the ledger lacks, and why any of them can't be read."""
    files = record_files(root / FOLDER)
    known = set(ledger.decision_ids()) if files else set()
    records, problems = [], []
    for file in files:
        if id_of(file) not in known:
            try:
                records.append(read_record(file, root))
            except InputError as problem:
                problems.append(problem)
    return records, problems


def highest_numbers(root: Path, ledger: Ledger) -> dict[str, int]:
    """For each series of aliases, how far the records that the ledger lacks have counted."""
    highest: dict[str, int] = {}
    for record in unimported(root, ledger)[0]:
        series, _, number = record.alias.rpartition("-")
        highest[series] = max(int(number), highest.get(series, 0))
    return highest
