"""Decisions that were made on a branch which this checkout doesn't have. They bind all the same, and we say so."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from decisionpack.binding.records import FOLDER, id_of
from decisionpack.errors import InputError
from decisionpack.git import Git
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
    """By permanent id. A record that is committed here shows that the decision was merged, even by a squash."""
    on_branches = [
        (entry, entry.decision) for entry in decided if entry.binds and entry.decision and entry.decision.branch
    ]
    git, found = Git(root), {}
    fate_of = cache(git.fate_of)
    with suppress(InputError):
        committed = {id_of(Path(name)) for name in git.tracked(FOLDER)} if on_branches else set()
        for entry, decision in on_branches:
            if decision.branch and decision.id not in committed and (fate := fate_of(decision.branch)) != "merged":
                found[entry.uid] = Stray(entry, decision.branch.name, fate == "gone")
    return found


def revoked_elsewhere(root: Path, revoked: Iterable[Entry]) -> list[str]:
    """A note for each decision that this checkout's records still hold, and that another branch has ended."""
    on_branches = [(entry, entry.decision) for entry in revoked if entry.decision and entry.decision.branch]
    git, notes = Git(root), []
    with suppress(InputError):
        committed = {id_of(Path(name)) for name in git.tracked(FOLDER)} if on_branches else set()
        for entry, ending in on_branches:
            is_still_recorded = ending.id not in committed and not committed.isdisjoint(ending.supersedes)
            if ending.branch and is_still_recorded and git.fate_of(ending.branch) != "merged":
                notes.append(
                    f"{entry.id} binds no more: it was revoked on the branch {ending.branch.name}, which is not merged "
                    f"here. A person can decide it again; `dpack log {entry.id}` shows what it said."
                )
    return notes
