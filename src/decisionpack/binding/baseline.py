"""How a checkout stood when a conversation began. Copies of uncommitted files go to the cache, and never into git."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

from decisionpack.cache import cache_file, recall, remember, stamp_of
from decisionpack.digests import digest
from decisionpack.formats.file_names import RECORDS_FOLDER
from decisionpack.git.branches import STASH, Branches, untracked_in
from decisionpack.git.files import Git
from decisionpack.git.history import History

# What the reflog calls such a move.
_MADE_HERE = r"""(?x) (?: commit | cherry-pick | revert | am\b
    | [^:]* \( (?:pick|continue|reword|edit|squash|fixup) \) | .* Merge\ made\ by ) (?! .* [Ff]ast-forward $ )"""
# Each uncommitted file's stamp, and under "" the last commit.
Stamps = dict[str, str]
_MOST_COPIES = 300
_LARGEST_COPY = 2**20


class Baseline(NamedTuple):
    """`moves` counts the reflog. Each uncommitted file has its stamp, and the name of its copy if there is one."""

    commit: str
    moves: int
    uncommitted: dict[str, tuple[str, str]]
    # The commits of the other branches, and of the stash.
    elsewhere: Mapping[str, str] = {}
    # What the reflog here doesn't show: its commits in other worktrees, and the commits that it has squashed in.
    made_elsewhere: Sequence[str] = ()
    squashed: Sequence[str] = ()

    @classmethod
    def take(cls, root: Path, *, as_of: float | None = None) -> Self:
        """`as_of` is for a checkout that is entered late: what happened since then may be the conversation's doing."""
        history = History(root)
        (commit, letters), moves = Git(root).status(), history.moves(before=as_of)
        if as_of and (later := history.moves() - moves):
            # A new worktree's first move is its making.
            commit, moves = history.last_moves(later + 1)[-1][0], max(moves, 1)
        names = [name for name in sorted(letters) if not as_of or _is_older(root / name, as_of)]
        copies = {name: _copy(root / name) for name in names[:_MOST_COPIES]}
        uncommitted = {name: (stamp_of(root / name), copies.get(name, "")) for name in names}
        tips = {} if as_of else Branches(root).commits()
        return cls(commit, moves, uncommitted, {ref: tip for ref, tip in tips.items() if tip != commit})

    @classmethod
    def at_the_last_commit(cls, root: Path) -> Self:
        return cls(Git(root).head(), History(root).moves(), {})

    def carried_over(self, root: Path) -> Iterator[tuple[str, str]]:
        """Older work that a rebase, an amend or the stash may have brought here: each file, with its commit."""
        history, today = History(root), Branches(root).commits() if self.elsewhere else {}
        for ref, tip in self.elsewhere.items():
            if ref == STASH:
                yield from ((name, tip) for name in history.written_since(f"{tip}^", tip))
                if untracked := history.commit_named(untracked_in(tip)):
                    yield from ((name, untracked) for name in history.touched_by([untracked]))
            elif today.get(ref) != tip:
                yield from ((name, tip) for name in history.written_since(self.commit, tip))

    def commits_since(self, root: Path) -> set[str]:
        """Those that were made in this checkout, and not only checked out or pulled."""
        history = History(root)
        moves = history.last_moves(history.moves() - self.moves)
        return {commit for commit, said in moves if re.match(_MADE_HERE, said)}

    def content_of(self, name: str) -> bytes | None:
        """None for a file that was as committed, or of which there is no copy."""
        stamp, copy = self.uncommitted.get(name, ("as committed", ""))
        if not stamp:
            return b""
        if not copy:
            return None
        return recall(cache_file("copies", copy)) or None


def state_of_the_code(root: Path) -> str:
    """It leaves out the records: no rule reads them, and there may be thousands."""
    return state_of(root, *Git(root).status(but=f"{RECORDS_FOLDER}/*d_{'?' * 20}.md"))


def state_of(root: Path, head: str, uncommitted: Iterable[str]) -> str:
    """It changes with any work in the checkout."""
    return digest(stamps_of(root, head, uncommitted))


def stamps_of(root: Path, head: str, uncommitted: Iterable[str]) -> Stamps:
    return {"": head} | {name: stamp_of(root / name) for name in uncommitted}


def _is_older(file: Path, moment: float) -> bool:
    with suppress(OSError):
        status = file.lstat()
        # On Windows, st_ctime is when the file was made.
        return max(status.st_ctime, status.st_mtime) < moment
    return False


def _copy(file: Path) -> str:
    with suppress(OSError):
        if file.is_file() and not file.is_symlink() and file.stat().st_size <= _LARGEST_COPY:
            content = file.read_bytes()
            name = hashlib.sha256(content).hexdigest()
            remember(cache_file("copies", name), content)
            return name
    return ""
