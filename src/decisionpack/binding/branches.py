"""Decisions that were made on a branch which this checkout doesn't have. They bind all the same, and we say so."""

from collections.abc import Iterable, Iterator, Sequence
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

    @property
    def is_a_change(self) -> bool:
        return bool(self.entry.decision and self.entry.decision.supersedes)

    @property
    def where(self) -> str:
        verb = "Changed" if self.is_a_change else "Made"
        fate = "is gone and is not merged here" if self.is_gone else "is not merged here"
        return f"{verb} on the branch {self.branch}, which {fate}."

    def __str__(self) -> str:
        name = self.entry.id
        if not self.is_gone:
            return self.where
        undoing = f"go back with `dpack supersede {name} --back`" if self.is_a_change else f"`dpack revoke {name}`"
        return f"{self.where} A person can {undoing}, or keep it in `dpack inbox`."


def strays(root: Path, decided: Iterable[Entry]) -> dict[str, Stray]:
    """By permanent id."""
    return {stray.entry.uid: stray for stray, _ in _unmerged(root, (entry for entry in decided if entry.binds))}


def revoked_elsewhere(root: Path, revoked: Iterable[Entry]) -> list[str]:
    """A note for each decision that this checkout's records still hold, and that another branch has ended."""
    return [
        f"{stray.entry.id} binds no more: it was revoked on the branch {stray.branch}, which is not merged here. "
        f"A person can bring it back with `dpack supersede {stray.entry.id} --back`."
        for stray in _revocations(root, revoked)
    ]


def abandoned(root: Path, decided: Sequence[Entry]) -> list[Stray]:
    """What was decided or revoked on a branch that is gone, for a person to undo or keep."""
    revoked = (entry for entry in decided if entry.status == "revoked")
    return [stray for stray in (*strays(root, decided).values(), *_revocations(root, revoked)) if stray.is_gone]


def _revocations(root: Path, revoked: Iterable[Entry]) -> list[Stray]:
    return [stray for stray, replaces_a_record in _unmerged(root, revoked) if replaces_a_record]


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
