"""The projects that a coding agent is working in, and that a hook speaks for."""

import os
from collections.abc import Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from decisionpack.binding.snapshot import Snapshot
from decisionpack.formats.file_names import RECORDS_FOLDER
from decisionpack.git.folders import common_folder, git_folder
from decisionpack.service.snapshots import snapshot_of
from decisionpack.whereabouts import Whereabouts

if TYPE_CHECKING:
    from decisionpack.project import Project


class Workplace:
    def __init__(self, where: Whereabouts, *, may_lag: bool) -> None:
        self.where, self.root, self._may_lag = where, where.root, may_lag

    @cached_property
    def snapshot(self) -> Snapshot:
        return snapshot_of(self.where, may_lag=self._may_lag)

    @property
    def is_in_git(self) -> bool:
        return bool(git_folder(self.root))

    def whole(self) -> "closing[Project]":
        """With its ledger and its plans, which are slow to load."""
        from decisionpack.project import Project

        return closing(Project.at(self.where))

    def keep_choices_up(self) -> Sequence[str]:
        """Returns the ids of those that are still open."""
        from decisionpack.service.choices import keep_up

        with self.whole() as project:
            keep_up(project.as_agent("dpack", "hook"))
        del self.snapshot
        return self.snapshot.choices

    def has_its_own(self) -> bool:
        """A ledger that the environment names is the same everywhere, so it shows nothing."""
        if (self.root / RECORDS_FOLDER).exists() or self.where.settings_file.exists():
            return True
        return not self.where.server and not os.environ.get("DECISIONPACK_DB") and bool(self.snapshot.cards)


class Workplaces:
    """`home` is where the host was started, if it says so, and `folder` is where its agent is now."""

    def __init__(self, folder: str, home: str, db: str | None = None, *, may_lag: bool = False) -> None:
        self._folder, self._db, self._may_lag = Path(folder or home or "."), db, may_lag
        self._home = Path(home).resolve() if home else None
        self._by_root: dict[Path, Workplace] = {}
        self._by_folder: dict[Path, Workplace] = {}

    @cached_property
    def current(self) -> Workplace:
        return self._responsible(self._folder, self._home)

    def at(self, folder: Path) -> Workplace:
        if folder not in self._by_folder:
            where = Whereabouts.find(folder, self._db)
            self._by_folder[folder] = self._by_root.setdefault(where.root, Workplace(where, may_lag=self._may_lag))
        return self._by_folder[folder]

    def holding(self, files: Sequence[str]) -> dict[Workplace, list[str]]:
        """Each file's project, with its path in there. A file that lies in none is left out."""
        found: dict[Workplace, list[str]] = {}
        for file in files:
            path = Path(os.path.realpath(self._folder / file))
            place = self.responsible_for(path.parent)
            if path.is_relative_to(place.root):
                found.setdefault(place, []).append(path.relative_to(place.root).as_posix())
        return found

    def responsible_for(self, folder: Path) -> Workplace:
        return self._responsible(folder, self.current.root)

    def _responsible(self, folder: Path, home: Path | None) -> Workplace:
        """An agent may have gone into a submodule, or out of the project. That counts if it has its own decisions."""
        place = self.at(folder)
        # With nowhere else to go, its decisions need not be read.
        if not home and not _outer(place):
            return place
        while place.root != home and not place.has_its_own():
            outer = _outer(place)
            if not outer or not (outer == home or (outer / ".gitmodules").is_file()):
                return _after_leaving(self.at(home), place) if home else place
            if _are_worktrees(place, self.at(outer)):
                break
            place = self.at(outer)
        return place


def _outer(place: Workplace) -> Path | None:
    return next((folder for folder in place.root.parents if os.path.lexists(folder / ".git")), None)


def _are_worktrees(one: Workplace, other: Workplace) -> bool:
    """They share a ledger, and each has work of its own."""
    return one.is_in_git and common_folder(one.root) == common_folder(other.root)


def _after_leaving(home: Workplace, here: Workplace) -> Workplace:
    return home if not _are_worktrees(here, home) and home.has_its_own() else here
