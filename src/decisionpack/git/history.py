"""What commits did, and how the head came to where it is."""

import os
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from decisionpack.errors import InputError
from decisionpack.git.program import Program

_RENAMES = ("--name-status", "--find-renames", "--diff-filter=R", "-z")
# A line's commit, its time and its text.
_BLAMED = re.compile(r"^([0-9a-f]{40,}) \d.*?^author-time (-?\d+)$.*?^\t([^\n]*)", re.MULTILINE | re.DOTALL)


class BlamedLine(NamedTuple):
    """`commit` is empty for a line that is not committed."""

    commit: str
    at: int
    text: str


class History(Program):
    def moves(self, *, before: float | None = None) -> int:
        """How often this checkout's head has moved, by its reflog."""
        until = [f"--until=@{int(before) - 1} +0000"] if before else []
        with suppress(InputError):
            return int(self._lines("rev-list", "--walk-reflogs", "--count", *until, "HEAD", "--")[0])
        return 0

    def last_moves(self, count: int) -> list[tuple[str, str]]:
        """Each as the commit that it led to and what git calls it, such as "commit: Add sign-in". The newest first."""
        with suppress(InputError):
            lines = self._lines("reflog", "--no-show-signature", "--format=%H %gs", f"--max-count={max(count, 0)}")
            return [(commit, said) for commit, _, said in (line.partition(" ") for line in lines)]
        return []

    def parents_since(self, base: str) -> dict[str, list[str]]:
        """The parents of each commit that the head has and `base` lacks, the oldest first."""
        lines = self._lines("rev-list", "--parents", "--topo-order", "--reverse", "HEAD", f"^{base}", "--")
        return {commit: parents for commit, *parents in map(str.split, lines)}

    def messages_since(self, base: str) -> list[str]:
        """Of the latest commits."""
        with suppress(InputError):  # There is none yet.
            said = self._run(
                "log", "--no-show-signature", "--no-merges", "--format=%B", "-z", "-20", f"{base}..HEAD", "--"
            )
            return [message for message in said.decode(errors="replace").split("\0") if message]
        return []

    def touched_by(self, commits: Sequence[str]) -> set[str]:
        """A merge touches what it has from none of its parents."""
        options = ("--stdin", "-r", "-c", "--root", "--no-commit-id", "--name-only", "-z")
        listed = self._run("diff-tree", *options, given="".join(f"{commit}\n" for commit in commits).encode())
        return {os.fsdecode(word) for word in listed.split(b"\0") if word}

    def written_since(self, base: str, commit: str) -> list[str]:
        """The files that were added or changed on the way to `commit`, since it parted from `base`."""
        with suppress(InputError):  # They have nothing in common.
            return self._words(
                "diff", "--name-only", "--no-renames", "--diff-filter=d", "-z", f"{base}...{commit}", "--"
            )
        return []

    def differing(self, one: str, other: str) -> dict[str, str]:
        """As `changed`, from one commit to another."""
        words = self._words("diff-tree", "-r", "--name-status", "-z", one, other)
        return dict(zip(words[1::2], words[::2], strict=True))

    def commit_named(self, name: str) -> str:
        """Empty if there is none."""
        with suppress(InputError):
            return self._lines("rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")[0]
        return ""

    def renames(self, *between: str) -> list[tuple[str, str]]:
        """Each as its old and its new path. `between` is as for `git diff`."""
        words = self._words("diff", *_RENAMES, *between, "--")
        return list(zip(words[1::3], words[2::3], strict=True))

    def committed_renames(self, paths: Collection[str]) -> list[tuple[str, str]]:
        """Those of the commits that touch `paths`, the oldest first."""
        log = (
            "--literal-pathspecs",
            "log",
            "--format=",
            "--reverse",
            "--full-diff",
            "--no-follow",
            "--no-show-signature",
        )
        words = self._words(*log, *_RENAMES, "--", *paths)
        return list(zip(words[1::3], words[2::3], strict=True))

    def removed_lines(self, paths: Collection[str]) -> list[str]:
        """Every line that a commit of this branch has removed from these files."""
        options = ("--format=", "--patch", "--unified=0", "--no-color", "--no-textconv", "--no-show-signature")
        patch = self._lines("--literal-pathspecs", "log", *options, "--", *paths)
        return [line[1:] for line in patch if line.startswith("-")]

    def blame(self, path: str) -> list[BlamedLine]:
        """Of the file as it is on the disk."""
        said = self._run("blame", "-w", "--line-porcelain", "--ignore-revs-file=", "--", path).decode(errors="replace")
        lines = _BLAMED.findall(said)
        return [BlamedLine(commit if commit.strip("0") else "", int(at), text) for commit, at, text in lines]
