"""Following another repository's decisions."""

import os
import re
import tempfile
from pathlib import Path

from decisionpack.binding.following import PARENT, Step, steps_to_follow
from decisionpack.binding.index import write_index
from decisionpack.binding.records import FOLDER, export, read_record, record_files
from decisionpack.errors import InputError
from decisionpack.formats import decision_file
from decisionpack.formats.file_names import CLOSED_FOLDER, RECORD_NAME
from decisionpack.formats.text import decode, read_text, within_limit, write_atomically
from decisionpack.git.files import Git
from decisionpack.model import Record
from decisionpack.project import LedgerView

_CREDENTIALS = re.compile(r"(?:(?<=http://)|(?<=https://))[^/@\s]+@")
# For teammates. A path of this machine would be of no use to them.
_ADDRESS = "source.txt"


def follow(ledger: LedgerView, source: str, name: str) -> list[Step]:
    """Nothing is written until the source has been read whole."""
    if name in (PARENT, CLOSED_FOLDER):
        raise InputError(f"--as {name}: that name has a meaning of its own in {FOLDER}/. Give another.")
    if not decision_file.is_a_name(name):
        raise InputError(f"--as {name!r}: give a short name in lower-case letters and digits, such as platform.")
    address = ledger.root / FOLDER / name / _ADDRESS
    is_portable = bool(source) and not Path(source).is_absolute()
    source = source or _noted_in(address, name, ledger.root)
    try:
        theirs = _records_of(source)
    except InputError as error:
        raise InputError(_CREDENTIALS.sub("", f"{source} can't be followed, so nothing has changed. {error}")) from None
    ledger.standing(whole=True)
    ours = [record for record in ledger.records() if record.question.followed_from == name]
    if ours and {record.decision.id for record in theirs}.isdisjoint(
        ref for record in ours for ref in record.question.source.refs
    ):
        raise InputError(f"That source has none of the decisions that are followed as {name}. Give it another name.")
    steps = steps_to_follow(name, theirs, ours)
    # All worktrees share the ledger, so it may hold copies that this branch lacks.
    fresh = [step.record for step in steps if step.what != "overridden"]
    export([*ours, *fresh], ledger.root / FOLDER)
    if is_portable and not address.exists():
        write_atomically(address, f"{_CREDENTIALS.sub('', _seen_from(ledger.root, source))}\n".encode())
    write_index(ledger.root / FOLDER, ledger.records())
    return steps


def _seen_from(root: Path, source: str) -> str:
    return Path(os.path.relpath(source, root)).as_posix() if Path(source).exists() else source


def _noted_in(address: Path, name: str, root: Path) -> str:
    if not address.is_file():
        raise InputError(f"Give the PATH or URL to follow as {name}.")
    source = read_text(address, f"{FOLDER}/{name}/{_ADDRESS}").text.strip()
    return str(root / source) if source and os.path.lexists(root / source) else source


def _records_of(source: str) -> list[Record]:
    """Of a checkout, a folder of records, or anything that git can clone."""
    place = Path(source).expanduser()
    folder = place / FOLDER if (place / FOLDER).is_dir() else place
    if place.is_dir() and not (place / "HEAD").is_file():
        records = [read_record(file, Path.cwd()) for file in record_files(folder)]
    else:
        with tempfile.TemporaryDirectory(prefix="dpack-") as scratch:
            files = Git(Path(scratch)).files_of_another(str(place.resolve()) if place.exists() else source, FOLDER)
        named = ((name, content) for name, content in files.items() if RECORD_NAME.search(name))
        records = [decision_file.parse(decode(within_limit(content, name), name)) for name, content in named]
    if not records:
        raise InputError(f"It has no record in {FOLDER}/. Run `dpack export` there, and commit.")
    return records
