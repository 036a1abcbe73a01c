"""A project's files, as git would see them."""

import os
from collections.abc import Iterator
from pathlib import Path

from pathspec import GitIgnoreSpec

from decisionpack.formats.text import decode
from decisionpack.git import Git

_NEVER = frozenset({".git", ".hg", ".decisionpack", "node_modules", ".venv", "__pycache__", ".tox"})
# Each ignore file's patterns, and how to turn a path of ours into one of its own: add a prefix, or cut one.
_Ignores = list[tuple[GitIgnoreSpec, str, int]]


class Tree:
    """`unlisted` gathers the folders that could not be entered."""

    def __init__(self, root: Path) -> None:
        self._root = root.resolve()
        self.unlisted: list[str] = []

    def files(self) -> list[str]:
        """Regular files that git doesn't ignore. Links are followed only to files inside the folder."""
        return list(self._walk(self._outer_ignores()))

    def _outer_ignores(self) -> _Ignores:
        folders = [self._root, *self._root.parents]
        top = next((folder for folder in folders if os.path.lexists(folder / ".git")), None)
        if not top:
            return []
        sources = [
            *((top, file) for file in Git(top).exclude_files()),
            *((folder, Path(".gitignore")) for folder in folders[folders.index(top) : 0 : -1]),
        ]
        ignores: _Ignores = []
        for folder, name in sources:
            prefix = "" if folder == self._root else f"{self._root.relative_to(folder).as_posix()}/"
            # A folder that is named outright is read, even if git ignores it.
            if (spec := _patterns(folder / name)) and not (prefix and spec.match_file(prefix)):
                ignores.append((spec, prefix, 0))
        return ignores

    def _walk(self, outer: _Ignores) -> Iterator[str]:
        pending = [("", outer)]
        while pending:
            folder, ignores = pending.pop()
            try:
                entries = sorted(os.scandir(self._root / folder), key=lambda entry: entry.name)
            except OSError:
                self.unlisted.append(folder)
                continue
            names = {entry.name for entry in entries}
            if folder and (".git" in names or "pyvenv.cfg" in names):
                continue  # Another checkout, or a virtual environment.
            if ".gitignore" in names and (spec := _patterns(self._root / folder / ".gitignore")):
                ignores = [*ignores, (spec, "", len(folder))]
            inner = []
            for entry in entries:
                is_folder = entry.is_dir(follow_symlinks=False)
                path = f"{folder}{entry.name}/" if is_folder else folder + entry.name
                if entry.name in _NEVER or _is_ignored(path, ignores):
                    continue
                if is_folder:
                    inner.append((path, ignores))
                elif entry.is_file(follow_symlinks=False) or is_file_inside(self._root, path):
                    yield path
            pending += reversed(inner)


def is_file_inside(root: Path, name: str) -> bool:
    """`root` must be resolved. A link that loops or leads outside is no file of ours."""
    target = Path(os.path.realpath(root / name))
    return target.is_relative_to(root) and os.path.isfile(target)  # noqa: PTH113 - never raises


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
    except ValueError:
        return False


def _is_ignored(path: str, ignores: _Ignores) -> bool:
    verdicts = (spec.check_file(prefix + path[cut:]).include for spec, prefix, cut in reversed(ignores))
    return next((verdict for verdict in verdicts if verdict is not None), False)
