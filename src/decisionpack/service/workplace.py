"""The project that a coding agent is working in, and that a hook speaks for."""

import os
from collections.abc import Callable
from pathlib import Path

from decisionpack.binding.records import FOLDER
from decisionpack.project import Project


def project_for(folder: str, started_in: str, find: Callable[[Path], Project]) -> Project:
    """An agent may have gone into a submodule, or out of the project. That place counts if it has its own decisions."""
    home = Path(started_in).resolve() if started_in else None
    project = find(Path(folder or home or "."))
    # With nowhere else to go, the ledger need not be opened.
    if not home and not _outer(project):
        return project
    while project.root != home and not _has_its_own(project):
        outer = _outer(project)
        if not outer or not (outer == home or (outer / ".gitmodules").is_file()):
            return _after_leaving(find(home), project) if home else project
        project = find(outer)
    return project


def _outer(project: Project) -> Path | None:
    return next((folder for folder in project.root.parents if os.path.lexists(folder / ".git")), None)


def _after_leaving(home: Project, here: Project) -> Project:
    """Another worktree of the project has the same ledger, and work of its own."""
    is_a_worktree = here.is_in_git and _ledger_of(here) == _ledger_of(home)
    return home if not is_a_worktree and _has_its_own(home) else here


def _ledger_of(project: Project) -> str:
    return project.server or project.ledger_location


def _has_its_own(project: Project) -> bool:
    """A ledger that the environment names is the same in both, so it shows nothing."""
    if any((project.root / name).exists() for name in (FOLDER, project.settings_path)):
        return True
    is_its_own = not project.server and not os.environ.get("DECISIONPACK_DB") and project.database.exists()
    return is_its_own and bool(project.as_agent("dpack", "hook").search("", 1))
