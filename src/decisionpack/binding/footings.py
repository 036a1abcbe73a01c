"""The lines that a choice rests on, and whether a checkout still has them."""

import socket
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

from decisionpack.binding.work import Work
from decisionpack.digests import digest
from decisionpack.errors import InputError
from decisionpack.formats.remarks import without_remark
from decisionpack.formats.text import decode
from decisionpack.git.branches import Branches, untracked_in
from decisionpack.git.files import Git
from decisionpack.git.folders import common_folder
from decisionpack.git.history import History
from decisionpack.language.words import shortened

_LONGEST_QUOTE = 200
# Each line's path and words.
Lines = Sequence[tuple[str, str]]


class Footing(NamedTuple):
    """`copies` says of each line how often its file had it: "+2" for one that was added, "-0" for one removed."""

    clone: str
    branch: str
    copies: Sequence[str]

    @classmethod
    def of(cls, work: Work, lines: Lines, marks: Sequence[str]) -> Self:
        counts = _counts(lines, work.text_if_any)
        copies = [f"{mark}{count}" for mark, count in zip(marks, counts, strict=True)]
        return cls(clone_of(work.root), Branches(work.root).current(), copies)

    @classmethod
    def stored_as(cls, refs: Sequence[str]) -> Self:
        clone, branch, *copies = [*refs, "", ""] if len(refs) < len(cls._fields) else refs
        return cls(clone, branch, copies)

    @property
    def refs(self) -> tuple[str, ...]:
        return self.clone, self.branch, *self.copies

    def held_by(self, lines: Lines, read: Callable[[str], str]) -> list[bool]:
        """For each line, whether the files that `read` gives are still as the change left them."""
        return [
            count <= int(then[1:]) if then.startswith("-") else count >= int(then[1:] or 1)
            for count, then in zip(_counts(lines, read), self.copies, strict=False)
        ]

    def held(self, root: Path, lines: Lines) -> list[bool] | None:
        """On its own branch, wherever that is checked out, or else here. None if another clone raised it.

        Worktrees share the ledger, so lines that are missing here may only be elsewhere.
        """
        work, branches = Work(root), Branches(root)
        here = self.held_by(lines, work.text_if_any)
        if self.clone != clone_of(root):
            return here if all(here) else None
        if gone := {path for path, _ in lines if not work.has(path)}:
            names = work.later_names(gone)
            here = self.held_by(lines, lambda path: work.text_if_any(names.get(path, path)))
        with suppress(InputError):
            trees = branches.worktrees()
            others: list[Callable[[str], str]]
            if self.branch == branches.current():
                # Detached heads have no name to tell them apart by.
                others = [] if self.branch else [Work(tree).text_if_any for tree, name in trees.items() if not name]
            elif self.branch in trees.values():
                others = [Work(tree).text_if_any for tree, name in trees.items() if name == self.branch]
            else:
                others = self._unmerged(root)
            here = [any(each) for each in zip(here, *(self.held_by(lines, read) for read in others), strict=True)]
            if not all(here) and self._is_put_aside(work, lines):
                return [True] * len(here)
        return here

    def _is_put_aside(self, work: Work, lines: Lines) -> bool:
        """Work that never reached this branch may have gone to a new one, or into the stash."""
        if all(then.startswith("-") for then in self.copies):
            return False
        root, branches = work.root, Branches(work.root)
        readers = [_reader_of(root, f"refs/heads/{name}") for name in branches.unmerged() if name != self.branch]
        for stash in branches.stashes():
            # Where a file has been worked on since, that work counts, and not the stash.
            then = _reader_of(root, f"{stash}^")
            if all(then(path).split() == work.text_if_any(path).split() for path, _ in lines):
                readers.append(_reader_of(root, stash, untracked_in(stash)))
        if not any(all(self.held_by(lines, read)) for read in readers):
            return False
        removed = History(root).removed_lines({path for path, _ in lines})
        was_removed = any(_bare(path, quote) == _bare(path, line) for path, quote in lines for line in removed)
        return not was_removed and not all(self.held_by(lines, _reader_of(root, "HEAD")))

    def _unmerged(self, root: Path) -> list[Callable[[str], str]]:
        if not self.branch or not Branches(root).has_unmerged(self.branch):
            return []
        return [_reader_of(root, f"refs/heads/{self.branch}")]


def clone_of(root: Path) -> str:
    """The same in all its worktrees. It goes into records, so it gives no path away."""
    return digest(socket.gethostname(), str(common_folder(root) or root))[:12]


def _counts(lines: Lines, read: Callable[[str], str]) -> list[int]:
    paths = {path for path, _ in lines}
    files = {path: Counter(_bare(path, line) for line in read(path).split("\n")) for path in paths}
    return [files[path][_bare(path, quote)] for path, quote in lines]


def _bare(path: str, line: str) -> str:
    """Indenting a line, or remarking on it, doesn't change it."""
    return "".join(without_remark(path, shortened(line, _LONGEST_QUOTE)).split())


def _reader_of(root: Path, *commits: str) -> Callable[[str], str]:
    """A file is taken from the first of them that has it."""

    def read(path: str) -> str:
        contents = (Git(root).content(commit, path) for commit in commits)
        return decode(next(filter(None, contents), b""), path).text

    return read
