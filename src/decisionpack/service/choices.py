"""Agents' choices follow the code: one ends when its lines are gone, and a redo when they have changed."""

from contextlib import suppress

from decisionpack.assignments.judge.changes import change_in
from decisionpack.assignments.judge.choices import lines_of
from decisionpack.binding.footings import Footing
from decisionpack.binding.work import Work
from decisionpack.errors import InputError, LedgerError, RefusedError
from decisionpack.model import Entry
from decisionpack.project import LedgerView


def following_the_code(ledger: LedgerView) -> list[Entry]:
    """The choices that are open, or that wait to be redone."""
    return [entry for entry in ledger.choices() if entry.is_open or entry.redo]


def keep_up(ledger: LedgerView) -> None:
    """Whoever shows or checks choices calls this first. A ledger that can't be written is only behind.

    So is one that refuses an agent's token another's choice: its own token, or a person, will see the same lines.
    """
    for entry in following_the_code(ledger):
        held = _held(ledger, entry)
        with suppress(RefusedError, LedgerError):
            if held is not None and entry.is_open and not any(held):
                ledger.withdraw(entry.uid, "Its lines are gone.")
            elif held is not None and entry.redo and not all(held):
                ledger.respond(entry.uid, "The quoted lines have changed.", entry.overturned[0].agent)


def require_redone(ledger: LedgerView, entry: Entry) -> None:
    """Saying so doesn't redo a choice."""
    if entry.question.is_a_choice and entry.redo and all(_held(ledger, entry) or [False]):
        raise RefusedError(f"The lines of {entry.id} are as they were. {entry.redo[0]}")


def choices_in(ledger: LedgerView, work: Work) -> list[Entry]:
    """Those that quote this change, whatever has become of them."""
    choices = [entry for entry in ledger.choices() if entry.status != "withdrawn"]
    paths = {place.path for entry in choices for place in entry.question.source.locations}
    changed: set[tuple[str, str]] = set()
    with suppress(InputError):  # Outside git, there is no change.
        changed = {(piece.path, line.quote) for piece in change_in(work, paths) for line in piece.changed}
    return [entry for entry in choices if not changed.isdisjoint(lines_of(entry.question))]


def _held(ledger: LedgerView, entry: Entry) -> list[bool] | None:
    return Footing.stored_as(entry.question.source.refs).held(ledger.root, lines_of(entry.question))
