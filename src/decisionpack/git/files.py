"""A checkout's files: which git knows, which have changed, and what they held before."""

import io
import os
import re
from collections.abc import Sequence
from contextlib import suppress

from decisionpack.errors import InputError
from decisionpack.git.folders import git_folder
from decisionpack.git.program import DISTRUSTED, NEEDS, Program

_NO_HISTORY = (
    "This clone is shallow, and the history back to {} is missing, so the change can't be told. "
    "Run `git fetch --unshallow`, or in GitHub Actions check out with `fetch-depth: 0`."
)
_FIELDS_BEFORE_A_PATH = {"?": 1, "1": 8, "u": 10}


class Git(Program):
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

    def status(self, paths: Sequence[str] = (), *, but: str = "") -> tuple[str, dict[str, str]]:
        """What `head` and `changed` since it would say, in one call: of `paths`, or of all files `but` a pattern."""
        magic, wanted = ("--no-literal-pathspecs", [f":(exclude){but}"]) if but else ("--literal-pathspecs", paths)
        options = ("--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames", "-uall", "--ignore-submodules")
        head, letters = "", dict[str, str]()
        for word in self._words("--no-optional-locks", magic, "status", *options, "-z", "--", *wanted):
            match word.split(" ", _FIELDS_BEFORE_A_PATH.get(word[0], 2)):
                case ["#", "branch.oid", commit]:
                    head = commit
                case ["?", path]:
                    letters[path] = "M" if path in letters else "A"
                case ["1", _, _, mode_at_head, _, mode_now, _, _, path]:
                    letters[path] = "D" if not int(mode_now) else "M" if int(mode_at_head) else "A"
                case ["u", *_, path]:
                    letters[path] = "M"
        return self.head() if head == "(initial)" else head, letters

    def files_of_another(self, address: str, folder: str) -> dict[str, bytes]:
        """Clones a repository's last commit into this empty folder. Nothing is checked out, so none of it runs."""
        try:
            self._run("-c", "protocol.ext.allow=never", "clone", "--quiet", "--bare", "--depth=1", "--", address, ".")
        except InputError as error:
            raise InputError(
                f"{str(error).removesuffix(NEEDS).removeprefix('git -c failed: ')}Check the address and your access."
            ) from None
        with suppress(InputError):  # It has no commit.
            return self.contents("HEAD", self._words("ls-tree", "-r", "--name-only", "-z", "HEAD", "--", folder))
        return {}

    def submodules(self) -> list[str]:
        if not (self._root / ".gitmodules").is_file():
            return []
        return [
            word.partition("\t")[2] for word in self._words("ls-files", "--stage", "-z") if word.startswith("160000")
        ]

    def being_merged(self) -> str:
        """The commit of a merge that is not committed yet, if any."""
        folder = git_folder(self._root)
        if folder and (folder / "MERGE_HEAD").exists():
            return self._lines("rev-parse", "MERGE_HEAD")[0]
        return ""

    def tracked(self, folder: str = ".") -> list[str]:
        return self._words("ls-files", "-z", "--", folder)

    def ignored(self) -> set[str]:
        """Folders end in a slash, and what they hold is not listed. A tracked file is never ignored."""
        return set(self._words("ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z"))

    @property
    def may_be_sparse(self) -> bool:
        folder = git_folder(self._root)
        return bool(folder and os.path.lexists(folder / "info/sparse-checkout"))

    def left_out(self, folder: str = ".") -> list[str]:
        """The tracked files that a sparse checkout has not put on the disk."""
        listed = self._words("ls-files", "-t", "-z", "--", folder) if self.may_be_sparse else []
        skipped = (word.removeprefix("S ") for word in listed if word.startswith("S "))
        return [name for name in skipped if not os.path.lexists(self._root / name)]

    def require_access(self) -> None:
        """Raises where git is needed to see the project, and won't show it."""
        try:
            if git_folder(self._root):
                self._run("rev-parse", "--git-dir")
        except InputError as error:
            if str(error) == DISTRUSTED or self.may_be_sparse:
                raise

    def grep(self, texts: Sequence[str]) -> list[tuple[str, int, str]]:
        """The lines that hold any of them, each with its path and number. Raises if there is none."""
        files = "--untracked" if git_folder(self._root) else "--no-index"
        options = ("-InzF", "--no-color", "--no-column", "--no-recurse-submodules", "--exclude-standard", "-f-")
        found = self._run("grep", files, *options, given="\n".join(texts).encode())
        lines = re.findall(rb"([^\0]*)\0(\d+)\0(.*)\n", found)
        return [(os.fsdecode(path), int(number), text.decode(errors="replace")) for path, number, text in lines]

    def fork_point(self, ref: str) -> str:
        """Work that others have added to `ref` since is not this branch's."""
        commit = ""
        try:
            (commit,) = self._lines("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
            return self._lines("merge-base", commit, "HEAD")[0]
        except InputError:
            if self._lines("rev-parse", "--is-shallow-repository") == ["true"]:
                raise InputError(_NO_HISTORY.format(ref)) from None
            if not commit:
                raise
        return commit

    def head(self) -> str:
        """The last commit, or the empty tree before the first."""
        try:
            return self._lines("rev-parse", "--verify", "HEAD")[0]
        except InputError:
            self.require_access()
            return self._run("hash-object", "-t", "tree", "--stdin").decode().strip()

    def content(self, base: str, path: str) -> bytes:
        """An empty `base` is the index. A path that isn't there is empty."""
        try:
            return self._run("cat-file", "blob", f"{base or ':0'}:{path}")
        except InputError:
            return b""

    def contents(self, base: str, paths: Sequence[str]) -> dict[str, bytes]:
        """As `content`, for many paths. One that git can't give is left out."""
        paths = [path for path in paths if "\n" not in path]
        wanted = b"".join(os.fsencode(f"{base or ':0'}:{path}\n") for path in paths)
        output, found = io.BytesIO(self._run("cat-file", "--batch", given=wanted)), {}
        for path in paths:
            if (size := output.readline().strip().rpartition(b" blob ")[2]).isdigit():
                found[path] = output.read(int(size) + 1)[:-1]
        return found
