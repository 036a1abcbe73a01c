"""Records in `decisions/` that the ledger lacks. A question that one of them answers is not asked or answered again."""

from collections.abc import Callable

from decisionpack.binding import records
from decisionpack.errors import InputError, NotAllowedError
from decisionpack.ledger import Ledger
from decisionpack.model import Entry, Record
from decisionpack.project import Project


def take_in(project: Project, ledger: Ledger, wanted: Callable[[Record], bool], *, strict: bool = False) -> list[Entry]:
    """Import the `wanted` records. An agent's token may not, and gets their standing decisions back instead.

    Unless `strict`, a record that can't be read is passed over; `check` reports it.
    """
    found = []
    for file in records.unimported_files(project.root, ledger):
        try:
            found.append(records.read_record(file, project.root))
        except InputError:
            if strict:
                raise
    if found := list(filter(wanted, found)):
        try:
            project.as_person("import").import_records(found)
        except NotAllowedError:
            return records.with_records(ledger, [], found)[0]
    return []


def out_of_step(project: Project) -> list[str]:
    return records.out_of_step(project.root, project.as_agent("dpack", "cli"))[1]
