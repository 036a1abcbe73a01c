"""Where git keeps a repository, found without running git."""

import os
from contextlib import suppress
from pathlib import Path

from decisionpack.errors import InputError


def git_folder(folder: Path) -> Path | None:
    """Read `.git` ourselves: where git is missing or distrusts the folder, asking it would lead to a second ledger."""
    marker = folder / ".git"
    if os.path.isdir(marker):  # noqa: PTH112 - unlike Path.is_dir, this never raises for a folder we may not enter
        return marker
    if os.path.isfile(marker):  # noqa: PTH113
        target = folder / os.fsdecode(marker.read_bytes()).removeprefix("gitdir:").strip()
        if not target.is_dir():
            raise InputError.at(str(marker), "", "it points at no git folder", "Run `git worktree repair`.")
        return target.resolve()
    return None


def common_folder(root: Path) -> Path | None:
    """The git folder that all worktrees share."""
    folder = git_folder(root)
    if folder and (pointer := folder / "commondir").is_file():
        return (folder / os.fsdecode(pointer.read_bytes().strip())).resolve()
    return folder


def main_checkout_of(root: Path) -> Path:
    """Of a worktree. Any other folder is its own."""
    common = common_folder(root)
    return common.parent if common and common.name == ".git" else root


def repositories_in(folder: Path) -> list[Path]:
    """Those directly in a folder that is no repository itself."""
    with suppress(OSError):
        if not git_folder(folder):
            return sorted(child for child in folder.iterdir() if os.path.lexists(child / ".git"))
    return []
