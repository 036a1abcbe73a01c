"""What git says: the branches, what has changed, and what files held before."""

import io
import os
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from decisionpack.errors import InputError

if TYPE_CHECKING:
    from decisionpack.model import Branch

_TRUNKS = ("main", "master", "trunk", "develop")
_NO_HISTORY = (
    "This clone is shallow, and the history back to {} is missing, so the change can't be told. "
    "Run `git fetch --unshallow`, or in GitHub Actions check out with `fetch-depth: 0`."
)
_DISTRUSTED = (
    "git calls this repository dubious, since another user owns it, so its files and history can't be seen. "
    'If you trust it, run `git config --global --add safe.directory "$PWD"` in its top folder.'
)
_NEEDS = "It needs a repository, and a commit that this clone has."
_FIELDS_BEFORE_A_PATH = {"?": 1, "1": 8, "u": 10}
_RENAMES = ("--name-status", "--find-renames", "--diff-filter=R", "-z")
# A line's commit, its time and its text.
_BLAMED = re.compile(r"^([0-9a-f]{40,}) \d.*?^author-time (-?\d+)$.*?^\t([^\n]*)", re.MULTILINE | re.DOTALL)


class BlamedLine(NamedTuple):
    """`commit` is empty for a line that is not committed."""

    commit: str
    at: int
    text: str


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

    def status(self, paths: Sequence[str] = ()) -> tuple[str, dict[str, str]]:
        """What `head` and `changed` since it would say, in one call."""
        options = ("--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames", "-uall", "--ignore-submodules")
        head, letters = "", dict[str, str]()
        for word in self._words("--no-optional-locks", "--literal-pathspecs", "status", *options, "-z", "--", *paths):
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

    def subjects_since(self, base: str) -> list[str]:
        """Of the latest commits."""
        with suppress(InputError):  # There is none yet.
            return self._lines("log", "--no-show-signature", "--no-merges", "--format=%s", "-20", f"{base}..HEAD", "--")
        return []

    def touched_by(self, commits: Sequence[str]) -> set[str]:
        """A merge touches what it has from none of its parents."""
        options = ("--stdin", "-r", "-c", "--root", "--no-commit-id", "--name-only", "-z")
        listed = self._run("diff-tree", *options, given="".join(f"{commit}\n" for commit in commits).encode())
        return {os.fsdecode(word) for word in listed.split(b"\0") if word}

    def differing(self, one: str, other: str) -> dict[str, str]:
        """As `changed`, from one commit to another."""
        words = self._words("diff-tree", "-r", "--name-status", "-z", one, other)
        return dict(zip(words[1::2], words[::2], strict=True))

    def worktrees(self) -> dict[Path, str]:
        """Each with its branch, which is empty for a detached head."""
        trees: dict[Path, str] = {}
        for line in self._lines("worktree", "list", "--porcelain"):
            if line.startswith("worktree "):
                trees[tree := Path(line.removeprefix("worktree ")).resolve()] = ""
            elif line.startswith("branch "):
                trees[tree] = line.removeprefix("branch refs/heads/")
        return trees

    def files_of_another(self, address: str, folder: str) -> dict[str, bytes]:
        """Clones a repository's last commit into this empty folder. Nothing is checked out, so none of it runs."""
        try:
            self._run("-c", "protocol.ext.allow=never", "clone", "--quiet", "--bare", "--depth=1", "--", address, ".")
        except InputError as error:
            raise InputError(
                f"{str(error).removesuffix(_NEEDS).removeprefix('git -c failed: ')}Check the address and your access."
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

    def commit_named(self, name: str) -> str:
        """Empty if there is none."""
        with suppress(InputError):
            return self._lines("rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")[0]
        return ""

    def has_unmerged(self, branch: str) -> bool:
        return not all(map(self._has, self._lines("for-each-ref", "--format=%(objectname)", f"refs/heads/{branch}")))

    def being_merged(self) -> str:
        """The commit of a merge that is not committed yet, if any."""
        folder = git_folder(self._root)
        if folder and (folder / "MERGE_HEAD").exists():
            return self._lines("rev-parse", "MERGE_HEAD")[0]
        return ""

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

    def tracked(self, folder: str = ".") -> list[str]:
        return self._words("ls-files", "-z", "--", folder)

    def side_branch(self) -> "Branch | None":
        """The current branch, unless it is a trunk or has no commit."""
        from decisionpack.model import Branch

        if (name := self.branch()) in ("", *_TRUNKS):
            return None
        with suppress(InputError):
            (commit,) = self._lines("rev-parse", "--verify", "HEAD")
            return Branch(name=name, commit=commit, has_work=not self._tips(*_TRUNKS, holding=commit))
        return None

    def fate_of(self, branch: "Branch") -> Literal["merged", "unmerged", "gone"]:
        """As seen from this checkout. A squash leaves no trace in git, so it is not seen as a merge."""
        if branch.name == self.branch():
            return "merged"
        if tips := self._tips(branch.name):
            is_untouched = not branch.has_work and tips == {branch.commit}
            return "merged" if not is_untouched and all(map(self._has, tips)) else "unmerged"
        if branch.has_work:
            return "merged" if self._has(branch.commit) or self._has_a_copy_of(branch.commit) else "gone"
        # It had no commit of its own yet, so only its name shows a merge.
        with suppress(InputError):
            said = self._lines("log", "--merges", "--format=%s", f"{branch.commit}..HEAD")
            said += [line for line in self._lines("reflog", "--format=%gs", "-n", "2000") if line.startswith("merge ")]
            names = {word.strip("':") for line in said for word in line.partition(" into ")[0].split()}
            if branch.name in names | {name.partition("/")[2] for name in names}:
                return "merged"
        return "gone"

    def _tips(self, *names: str, holding: str = "") -> set[str]:
        """Of the branches with these names, here and in remotes."""
        refs = [ref for name in names for ref in (f"refs/heads/{name}", f"refs/remotes/*/{name}")]
        condition = [f"--contains={holding}"] if holding else []
        return set(self._lines("for-each-ref", "--format=%(objectname)", *condition, *refs))

    def _has(self, commit: str) -> bool:
        with suppress(InputError):
            self._run("merge-base", "--is-ancestor", commit, "HEAD")
            return True
        return False

    def _has_a_copy_of(self, commit: str) -> bool:
        """A rebase gives the same change another id."""
        with suppress(InputError):
            return self._lines("cherry", "HEAD", commit, f"{commit}^") == [f"- {commit}"]
        return False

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
            if str(error) == _DISTRUSTED or self.may_be_sparse:
                raise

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

    def grep(self, texts: Sequence[str]) -> list[tuple[str, int, str]]:
        """The lines that hold any of them, each with its path and number. Raises if there is none."""
        files = "--untracked" if git_folder(self._root) else "--no-index"
        options = ("-InzF", "--no-color", "--no-column", "--no-recurse-submodules", "--exclude-standard", "-f-")
        found = self._run("grep", files, *options, given="\n".join(texts).encode())
        lines = re.findall(rb"([^\0]*)\0(\d+)\0(.*)\n", found)
        return [(os.fsdecode(path), int(number), text.decode(errors="replace")) for path, number, text in lines]

    def blame(self, path: str) -> list["BlamedLine"]:
        """Of the file as it is on the disk."""
        said = self._run("blame", "-w", "--line-porcelain", "--ignore-revs-file=", "--", path).decode(errors="replace")
        lines = _BLAMED.findall(said)
        return [BlamedLine(commit if commit.strip("0") else "", int(at), text) for commit, at, text in lines]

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

    def _lines(self, *arguments: str) -> list[str]:
        return self._run(*arguments).decode(errors="replace").splitlines()

    def _words(self, *arguments: str) -> list[str]:
        return [os.fsdecode(word) for word in self._run(*arguments).split(b"\0") if word]

    def _run(self, *arguments: str, given: bytes = b"") -> bytes:
        import subprocess

        try:
            done = subprocess.run(["git", *arguments], cwd=self._root, input=given, capture_output=True, check=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"git could not be run: {error}. Install it, or check without --staged and --since."
            ) from None
        if done.returncode and b"safe.directory" in done.stderr:
            raise InputError(_DISTRUSTED)
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip().split("\n")
            problem = next((line for line in said if not line.startswith("warning:")), "")
            raise InputError(f"git {arguments[0]} failed: {problem}. {_NEEDS}")
        return done.stdout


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


def repositories_in(folder: Path) -> list[Path]:
    """Those directly in a folder that is no repository itself."""
    with suppress(OSError):
        if not git_folder(folder):
            return sorted(child for child in folder.iterdir() if os.path.lexists(child / ".git"))
    return []
