"""Which documents make a project's plan. The settings list those that no layout finds, so a clone knows them too."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from decisionpack.errors import InputError
from decisionpack.formats.text import relative_name
from decisionpack.language.words import is_printable
from decisionpack.ledger import Ledger
from decisionpack.model import unique
from decisionpack.plans.sources import RECONCILIATION, Sources, has_pipeline
from decisionpack.project import SETTINGS_FILE, Project, read_settings

_TOOL_FOLDERS = (".kiro", ".specify", "openspec", ".planning", "_bmad-output", ".taskmaster", "agent-os")
# A specs folder in one of these belongs to the plan around it.
_PARTS_OF_A_PLAN = (*_TOOL_FOLDERS, "docs", "doc", "superpowers")


def locate(paths: Sequence[Path], find_project: Callable[[Path], Project]) -> tuple[Project, Sources]:
    """The plan that a command line names. With no folder named, that is the one around the current folder."""
    if len(paths) == 1 and paths[0].is_dir():
        project = find_project(paths[0])
        return project, _in_folder(project, paths[0])
    project = find_project(Path())
    folder = _enclosing(Path.cwd().resolve(), project.root)
    named = [path.parent.resolve() / path.name if path.is_file() else path.resolve() for path in paths]
    if not all(path.is_relative_to(folder) for path in named):
        common = Path(os.path.commonpath([path if path.is_dir() else path.parent for path in named]))
        project = find_project(common)
        folder = _enclosing(common, project.root)
    shown = Path(relative_name(folder))
    if not named:
        return project, whole(project, shown)
    return project, only(project, shown, [path.relative_to(folder).as_posix() for path in named])


def inside(project: Project, name: str) -> Sources:
    """The plan that an agent names, relative to the project's root."""
    root = project.root
    path = (root / name).resolve() if is_printable(name) else None
    if not path or not path.is_relative_to(root) or not path.exists():
        raise InputError(f"{name!r} is not inside the project. Name a folder or a file relative to its root.")
    if path.is_file():
        return only(project, root, [path.relative_to(root).as_posix()])
    return whole(project, root) if path == root else _in_folder(project, path)


def whole(project: Project, folder: Path, more: Sequence[Path] = ()) -> Sources:
    """Every layout in `folder`, and the documents there that the settings list."""
    top = folder.resolve()
    documents = (path for path in (*_listed(project), *more) if path.is_relative_to(top) and not _is_a_top(path))
    return Sources(
        folder, listed=unique(path.relative_to(top).as_posix() for path in documents), layouts=project.settings.layouts
    )


def only(project: Project, folder: Path, documents: Sequence[str]) -> Sources:
    return Sources(folder, tuple(documents), layouts=project.settings.layouts)


def all_plans(project: Project, ledger: Ledger) -> list[Sources]:
    """The plan at the project's root, and each listed folder that is a plan of its own."""
    if not project.root.is_dir():
        return []
    here = project.pack_key(project.root).checkout
    earlier = [
        project.root / pack.key.plan / name
        for pack in ledger.packs()
        if pack.key.checkout == here and pack.out and not pack.in_settings
        if pack.documents or pack.key.plan != "."
        for name in pack.documents or (".",)
    ]
    earlier = [path for path in earlier if path.exists()]
    folders = unique([project.root, *filter(_is_a_top, [*_listed(project), *earlier])])
    return [whole(project, folder, earlier) for folder in folders]


def from_root(root: Path, sources: Sources, path: str) -> str:
    return "/".join([*sources.folder.resolve().relative_to(root).parts, path])


def list_in_settings(project: Project, sources: Sources, files: Sequence[str]) -> list[str]:
    """Add what a run read to the settings, unless the project's plan already holds it. Returns the new entries."""
    folder = sources.folder.resolve()
    if not sources.named and folder == project.root:
        return []
    known: set[Path] = set()
    for top in unique([project.root, *filter(_is_a_top, _listed(project))]):
        with suppress(InputError):
            known.update(top / file for file in whole(project, top).read(statements_only=True).files)
    unknown = {folder / file for file in files} - known
    settings = project.root / project.settings_path
    entries = [
        Path(os.path.relpath(path, settings.parent)).as_posix()
        for path in (folder / name for name in sources.named or (".",))
        if any(file.is_relative_to(path) for file in unknown) and path not in _listed(project)
    ]
    if entries:
        from decisionpack.formats.settings_file import add_to_plan

        add_to_plan(settings, entries)
    return entries


def _listed(project: Project) -> list[Path]:
    """Read anew each time, since a server outlives an edit to the settings."""
    file = project.root / project.settings_path
    entries = read_settings(file).plan if file.is_file() else ()
    for entry in entries:
        if not is_printable(entry) or not (file.parent / entry).resolve().is_relative_to(project.root):
            raise InputError.at(str(file), "plan", f"{entry!r} is not inside the project", "Remove it.")
    return [Path(os.path.normpath(file.parent / entry)) for entry in entries]


def _in_folder(project: Project, folder: Path) -> Sources:
    is_whole = _is_a_top(folder) or (folder.resolve() == project.root and project.settings.plan)
    return whole(project, folder) if is_whole else only(project, folder, ["."])


def _is_a_top(folder: Path) -> bool:
    return folder.is_dir() and (
        has_pipeline(folder) or any((folder / name).exists() for name in (*_TOOL_FOLDERS, ".git", "specs"))
    )


def _enclosing(start: Path, root: Path) -> Path:
    """The nearest folder that has been run or is plainly a plan's top; else the nearest with specs; else the root."""
    folders = [folder for folder in (start, *start.parents) if folder.is_relative_to(root)]
    signs = (RECONCILIATION, SETTINGS_FILE, *_TOOL_FOLDERS)
    sure = (folder for folder in folders if any((folder / sign).exists() for sign in signs))
    likely = (folder for folder in folders if (folder / "specs").is_dir() and folder.name not in _PARTS_OF_A_PLAN)
    return next(sure, None) or next(likely, root)
