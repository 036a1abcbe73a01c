"""Records in `decisions/` that the ledger lacks. A question that one of them answers is not asked or answered again."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache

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


def take_in_named(project: Project, ledger: Ledger, names: Sequence[str]) -> None:
    """Import the records of the questions with these ids, which the ledger may not know yet."""

    @cache
    def known() -> dict[str, str]:
        found = {}
        for name in names:
            with suppress(InputError):
                found[name.strip().casefold()] = ledger.get(name).question.fingerprint
        return found

    def is_named(record: Record) -> bool:
        unknown = {name.strip().casefold() for name in names} - known().keys()
        return record.question.fingerprint in known().values() or record.alias.casefold() in unknown

    take_in(project, ledger, is_named)


def out_of_step(project: Project) -> list[str]:
    return records.out_of_step(project.root, project.as_agent("dpack", "cli"))[1]
