"""Plan readers. Each gives the same `Plan`."""

import os
from collections.abc import Sequence
from pathlib import Path

from decisionpack.errors import InputError, NoPlanError
from decisionpack.model import Plan
from decisionpack.plans.layouts import LOOKED_FOR
from decisionpack.plans.pipeline import has_pipeline, read_pipeline
from decisionpack.plans.spec_folders import SpecReader

_TOP_OF_A_PROJECT = (".git", ".kiro", ".specify", "specs", "openspec", "agent_output/reconciliation/traceability.json")


def read_plan(folder: Path, documents: Sequence[str] = ()) -> Plan:
    """Every layout in `folder`; or with `documents`, the Markdown in those files and folders."""
    if not folder.is_dir():
        raise InputError.at(str(folder), "", "no such folder", "Name the folder that holds the plan.")
    pipeline = read_pipeline(folder) if not documents and has_pipeline(folder) else None
    reader = SpecReader(folder, documents)
    specs = reader.read()
    if not (pipeline or reader.found_a_layout or specs.files or specs.unread):
        cure = f"Looked for {LOOKED_FOR}. To read other Markdown, name it: `dpack scan docs/prd.md`."
        raise NoPlanError.at(str(folder.resolve()), "", "no plan is here", cure)
    return pipeline.joined_with(specs) if pipeline else specs


def locate_plan(paths: Sequence[Path]) -> tuple[Path, tuple[str, ...]]:
    """The plan's folder and documents, from what was named on a command line."""
    if not paths:
        return Path(), ()
    if len(paths) == 1 and paths[0].is_dir():
        is_a_project = has_pipeline(paths[0]) or any((paths[0] / name).exists() for name in _TOP_OF_A_PROJECT)
        return paths[0], () if is_a_project else (".",)
    resolved = [path.parent.resolve() / path.name if path.is_file() else path.resolve() for path in paths]
    folder = Path.cwd().resolve()
    if not all(path.is_relative_to(folder) for path in resolved):
        folder = Path(os.path.commonpath([path if path.is_dir() else path.parent for path in resolved]))
    return Path(os.path.relpath(folder)), tuple(path.relative_to(folder).as_posix() for path in resolved)


def plan_in(root: Path, name: str) -> tuple[Path, tuple[str, ...]]:
    """Like `locate_plan`, for a name that an agent gives. It must be inside the project."""
    path = (root / name).resolve() if name.isprintable() else None
    if not path or not path.is_relative_to(root) or not path.exists():
        raise InputError(f"{name!r} is not inside the project. Name a folder or a file relative to its root.")
    if path.is_file():
        return root, (path.relative_to(root).as_posix(),)
    return (root, ()) if path == root else locate_plan([path])
