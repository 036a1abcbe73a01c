"""What git says: the branches, what has changed, and what files held before."""

import os
import subprocess
from contextlib import suppress
from pathlib import Path

from decisionpack.errors import InputError

_TRUNKS = ("main", "master", "trunk", "develop")


class Git:
    def __init__(self, root: Path) -> None:
        self._root = root

    def changed(self, base: str | None, *, staged: bool) -> dict[str, str]:
        """Each changed path and git's letter for it: A added, M modified, D deleted."""
        words = self._words(
            "diff",
            "--name-status",
            "--no-renames",
            "-z",
            *(["--cached"] if staged else []),
            *([base] if base else []),
            "--",
        )
        changes = dict(zip(words[1::2], words[::2], strict=True))
        untracked = [] if staged else self._words("ls-files", "--others", "--exclude-standard", "-z")
        return dict.fromkeys(untracked, "A") | changes

    def branch(self) -> str:
        """Empty outside git, and on a detached head."""
        with suppress(InputError):
            return self._lines("symbolic-ref", "--quiet", "HEAD")[0].removeprefix("refs/heads/")
        return ""

    def live_branches(self) -> tuple[str, ...] | None:
        """Those that exist and, seen from the trunk, are not merged into it. None if git can't say."""
        with suppress(InputError):
            listing = ("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
            merged = set(self._lines(*listing, "--merged=HEAD")) if self.branch() in _TRUNKS else set()
            return tuple(name for name in self._lines(*listing) if name in _TRUNKS or name not in merged)
        return None

    def tracked(self) -> list[str]:
        return self._words("ls-files", "-z")

    def fork_point(self, ref: str) -> str:
        """Work that others have added to `ref` since is not this branch's."""
        commit = self._run("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}").decode().strip()
        try:
            return self._run("merge-base", commit, "HEAD").decode().strip()
        except InputError:
            return commit

    def head(self) -> str:
        """The last commit, or the empty tree before the first."""
        try:
            return self.fork_point("HEAD")
        except InputError:
            return self._run("hash-object", "-t", "tree", os.devnull).decode().strip()

    def content(self, base: str, path: str) -> bytes:
        """An empty `base` is the index. A path that isn't there is empty."""
        try:
            return self._run("cat-file", "blob", f"{base or ':0'}:{path}")
        except InputError:
            return b""

    def _lines(self, *arguments: str) -> list[str]:
        return self._run(*arguments).decode(errors="replace").splitlines()

    def _words(self, *arguments: str) -> list[str]:
        return [os.fsdecode(word) for word in self._run(*arguments).split(b"\0") if word]

    def _run(self, *arguments: str) -> bytes:
        try:
            done = subprocess.run(
                ["git", *arguments], cwd=self._root, stdin=subprocess.DEVNULL, capture_output=True, check=False
            )
        except (OSError, ValueError) as error:
            raise InputError(
                f"git could not be run: {error}. Install it, or check without --staged and --since."
            ) from None
        if done.returncode:
            problem = done.stderr.decode(errors="replace").strip().split("\n")[0]
            raise InputError(
                f"git {arguments[0]} failed: {problem}. It needs a repository, and a commit that this clone has."
            )
        return done.stdout
