"""Decisions that were made on a branch which this checkout doesn't have. They bind all the same, and we say so."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from decisionpack.binding.records import FOLDER, id_of
from decisionpack.errors import InputError
from decisionpack.git.branches import Branches
from decisionpack.git.files import Git
from decisionpack.model import Entry


@dataclass(frozen=True)
class Stray:
    entry: Entry
    branch: str
    is_gone: bool

    def __str__(self) -> str:
        if not self.is_gone:
            return f"Made on the branch {self.branch}, which is not merged here."
        name, is_a_change = self.entry.id, self.entry.decision and self.entry.decision.supersedes
        way_back = f" It replaced an earlier one, which `dpack log {name}` shows and `dpack supersede {name}` restores."
        return (
            f"Made on the branch {self.branch}, which is gone and is not merged here. A person can end it with "
            f"`dpack revoke {name}`, or keep it in `dpack inbox`.{way_back if is_a_change else ''}"
        )


def strays(root: Path, decided: Iterable[Entry]) -> dict[str, Stray]:
    """By permanent id."""
    return {stray.entry.uid: stray for stray, _ in _unmerged(root, (entry for entry in decided if entry.binds))}


def revoked_elsewhere(root: Path, revoked: Iterable[Entry]) -> list[str]:
    """A note for each decision that this checkout's records still hold, and that another branch has ended."""
    return [
        f"{stray.entry.id} binds no more: it was revoked on the branch {stray.branch}, which is not merged here. "
        f"A person can decide it again; `dpack log {stray.entry.id}` shows what it said."
        for stray, replaces_a_record in _unmerged(root, revoked)
        if replaces_a_record
    ]


def _unmerged(root: Path, entries: Iterable[Entry]) -> Iterator[tuple[Stray, bool]]:
    """Each with whether it replaces a record that is committed here.

    Its own record, if committed here, shows that a decision was merged, even by a squash.
    """
    on_branches = [(entry, entry.decision) for entry in entries if entry.decision and entry.decision.branch]
    fate_of = cache(Branches(root).fate_of)
    with suppress(InputError):
        committed = {id_of(Path(name)) for name in Git(root).tracked(FOLDER)} if on_branches else set()
        for entry, decision in on_branches:
            if decision.branch and decision.id not in committed and (fate := fate_of(decision.branch)) != "merged":
                yield Stray(entry, decision.branch.name, fate == "gone"), not committed.isdisjoint(decision.supersedes)
