"""A project's files, as git sees them. Only where git can't answer do we read `.gitignore` ourselves."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pathspec import GitIgnoreSpec

from decisionpack.errors import InputError
from decisionpack.formats.file_names import RECORD_NAME
from decisionpack.formats.text import decode, is_file_inside
from decisionpack.git.files import Git

_NEVER = frozenset({".git", ".hg", ".decisionpack", "node_modules", ".venv", "__pycache__", ".tox"})
# Each ignore file's patterns, with its folder.
_Ignores = list[tuple[GitIgnoreSpec, str]]


class Tree:
    """`unlisted` gathers the folders that could not be entered."""

    def __init__(self, root: Path) -> None:
        self._root = root.resolve()
        self.unlisted: list[str] = []

    def files(self) -> list[str]:
        """Regular files, but not our records or what git ignores. Only links to files in the folder are followed."""
        return list(self._walk(self._ignored_by_git()))

    def _ignored_by_git(self) -> set[str] | None:
        """None where git can't say, and for an ignored folder: one that is named outright is read."""
        with suppress(InputError):
            if any(os.path.lexists(folder / ".git") for folder in (self._root, *self._root.parents)):
                ignored = Git(self._root).ignored()
                return None if "./" in ignored else ignored
        return None

    def _walk(self, by_git: set[str] | None) -> Iterator[str]:
        pending: list[tuple[str, _Ignores]] = [("", [])]
        while pending:
            folder, ignores = pending.pop()
            try:
                listed = [entry for entry in os.scandir(self._root / folder) if not RECORD_NAME.search(entry.name)]
                entries = sorted(listed, key=lambda entry: entry.name)
            except OSError:
                self.unlisted.append(folder)
                continue
            names = {entry.name for entry in entries}
            if folder and (".git" in names or "pyvenv.cfg" in names):
                continue  # Another checkout, or a virtual environment.
            if by_git is None and ".gitignore" in names and (spec := _patterns(self._root / folder / ".gitignore")):
                ignores = [*ignores, (spec, folder)]
            inner = []
            for entry in entries:
                is_folder = entry.is_dir(follow_symlinks=False)
                path = f"{folder}{entry.name}/" if is_folder else folder + entry.name
                if entry.name in _NEVER or (path in by_git if by_git is not None else _is_ignored(path, ignores)):
                    continue
                if is_folder:
                    inner.append((path, ignores))
                elif entry.is_file(follow_symlinks=False) or is_file_inside(self._root, path):
                    yield path
            pending += reversed(inner)


def _patterns(file: Path) -> GitIgnoreSpec | None:
    try:
        lines = decode(file.read_bytes(), file.name).text.splitlines() if file.is_file() else []
    except OSError:
        return None
    return GitIgnoreSpec.from_lines(filter(_is_a_pattern, lines)) if lines else None


def _is_a_pattern(line: str) -> bool:
    """Git passes over a malformed line."""
    try:
        return bool(GitIgnoreSpec.from_lines([line], backend="simple"))
    except (ValueError, re.error):
        return False


def _is_ignored(path: str, ignores: _Ignores) -> bool:
    verdicts = (spec.check_file(path.removeprefix(folder)).include for spec, folder in reversed(ignores))
    return next((verdict for verdict in verdicts if verdict is not None), False)
