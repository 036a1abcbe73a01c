"""Decisions that were made on a branch which this checkout doesn't have. They bind all the same, and we say so."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from decisionpack.binding.records import FOLDER, id_of
from decisionpack.errors import InputError
from decisionpack.git.branches import Branches
from decisionpack.git.files import Git
from decisionpack.model import Decision, Entry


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
    return {stray.entry.uid: stray for stray in _unmerged(root, (entry for entry in decided if entry.binds))}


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
    """Those that end a decision whose record is committed here."""
    found = list(_unmerged(root, revoked))
    committed = _committed(root) if found else set()
    return [
        stray for stray in found if stray.entry.decision and committed.intersection(stray.entry.decision.supersedes)
    ]


def _unmerged(root: Path, entries: Iterable[Entry]) -> Iterator[Stray]:
    fate_of = fates(root)
    for entry in entries:
        if entry.decision and entry.decision.branch and (fate := fate_of(entry.decision)) != "merged":
            yield Stray(entry, entry.decision.branch.name, fate == "gone")


def fates(root: Path) -> Callable[[Decision], str]:
    """What has become of a decision's branch. Its record, if committed here, shows a merge, even by a squash."""
    of_branch, committed = cache(Branches(root).fate_of), cache(lambda: _committed(root))

    def fate_of(decision: Decision) -> str:
        with suppress(InputError):
            if decision.branch and decision.id not in committed():
                return of_branch(decision.branch)
        return "merged"

    return fate_of


def _committed(root: Path) -> set[str]:
    return {id_of(Path(name)) for name in Git(root).tracked(FOLDER)}
