"""The `decisions/` folder: one immutable file per decision. We never commit, and a missing file deletes nothing."""

import os
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from decisionpack.cache import remembered
from decisionpack.errors import InputError
from decisionpack.formats import decision_file
from decisionpack.formats.file_names import RECORD_NAME, RECORDS_FOLDER
from decisionpack.formats.text import Text, decode, read_text, write_atomically
from decisionpack.git.files import Git
from decisionpack.git.folders import git_folder
from decisionpack.ledger import Ledger
from decisionpack.model import Record

FOLDER = RECORDS_FOLDER
_RECORDS_KEPT = 20_000
_SETTLING_NANOSECONDS = 2 * 10**9


def record_files(folder: Path) -> list[Path]:
    """Known by the id that ends their names, so the folder can hold other documents too."""
    return [*_listing(folder).files, *left_out(folder)]


class _Listing(NamedTuple):
    walked: object
    files: list[Path]
    ids: frozenset[str]
    # When each of its folders last gained or lost a file. Empty if that can't be relied on.
    times: dict[str, int]


_listings: dict[Path, _Listing] = {}


def _listing(folder: Path) -> _Listing:
    """A server looks several times for each page, so it is kept while its folders stay as they were."""
    known = _listings.get(folder)
    if known and known.times and known.times == _times_of(known.times):
        return known
    started, walked = time.time_ns(), sorted(os.walk(folder))
    if not known or known.walked != walked:
        files = [Path(top, name) for top, _, names in walked for name in sorted(names) if RECORD_NAME.search(name)]
        known = _Listing(walked, files, frozenset(map(id_of, files)), {})
    times = _times_of(top for top, _, _ in walked)
    # A file system's clock is coarse, so a folder that has just changed could change again unnoticed.
    is_settled = all(changed < started - _SETTLING_NANOSECONDS for changed in times.values())
    _listings[folder] = known = known._replace(times=times if is_settled else {})
    return known


def _times_of(folders: Iterable[str]) -> dict[str, int]:
    with suppress(OSError):
        return {folder: Path(folder).stat().st_ctime_ns for folder in folders}
    return {}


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
    written, known = [], set(present)
    for record in records:
        if record.decision.id not in known:
            written.append(folder / decision_file.path_of(record))
            write_atomically(written[-1], decision_file.render(record).encode())
            present[record.decision.id] = written[-1]
            for ended in record.decision.supersedes if not record.decision.binds else ():
                _put_aside(present.pop(ended, None), written[-1].parent)
    return written


def _put_aside(file: Path | None, closed: Path) -> None:
    """A reader of the folder would take an ended decision for a standing one. Its file is known by its name alone."""
    if file and file.parent != closed and file.exists():
        with suppress(OSError):
            file.rename(closed / file.name)


def unimported(root: Path, ledger: Ledger) -> tuple[list[Record], list[InputError]]:
    """The records that the ledger lacks, and why any of them can't be read."""
    listing, in_git_only = _listing(root / FOLDER), left_out(root / FOLDER)
    known = set(ledger.decision_ids()) if listing.files or in_git_only else set()
    files = in_git_only if listing.ids <= known else [*listing.files, *in_git_only]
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
