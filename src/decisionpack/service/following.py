"""Following another repository's decisions."""

import re
import tempfile
from pathlib import Path

from decisionpack.binding.following import PARENT, Step, steps_to_follow
from decisionpack.binding.index import write_index
from decisionpack.binding.records import FOLDER, export, read_record, record_files
from decisionpack.errors import InputError
from decisionpack.formats import decision_file
from decisionpack.formats.file_names import RECORD_NAME
from decisionpack.formats.text import decode, within_limit
from decisionpack.git import Git
from decisionpack.model import Record
from decisionpack.project import LedgerView

_CREDENTIALS = re.compile(r"(?<=://)[^/@\s]+@")


def follow(ledger: LedgerView, source: str, name: str) -> list[Step]:
    """Nothing is written until the source has been read whole."""
    if not decision_file.is_a_name(name) or name == PARENT:
        raise InputError(f"--as {name!r}: give a short name in lower-case letters and digits, such as platform.")
    try:
        theirs = _records_of(source)
    except InputError as error:
        raise InputError(_CREDENTIALS.sub("", f"{source} can't be followed, so nothing has changed. {error}")) from None
    ledger.standing(whole=True)
    ours = [record for record in ledger.records() if record.question.followed_from == name]
    steps = steps_to_follow(name, theirs, ours)
    # All worktrees share the ledger, so it may hold copies that this branch lacks.
    fresh = [step.record for step in steps if step.what != "overridden"]
    export([*ours, *fresh], ledger.root / FOLDER)
    write_index(ledger.root / FOLDER, ledger.records())
    return steps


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
