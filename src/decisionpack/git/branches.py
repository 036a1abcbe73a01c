"""Which branches there are, and which of them this checkout has merged."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from decisionpack.errors import InputError
from decisionpack.git.program import Program

if TYPE_CHECKING:
    from decisionpack.model import Branch

STASH = "refs/stash"
_RECENT = 10
_TRUNKS = ("main", "master", "trunk", "develop")


class Branches(Program):
    def current(self) -> str:
        """Empty outside git, and on a detached head."""
        with suppress(InputError):
            return self._lines("symbolic-ref", "--quiet", "HEAD")[0].removeprefix("refs/heads/")
        return ""

    def worktrees(self) -> dict[Path, str]:
        """Each with its branch, which is empty for a detached head."""
        trees: dict[Path, str] = {}
        for line in self._lines("worktree", "list", "--porcelain"):
            if line.startswith("worktree "):
                trees[tree := Path(line.removeprefix("worktree ")).resolve()] = ""
            elif line.startswith("branch "):
                trees[tree] = line.removeprefix("branch refs/heads/")
        return trees

    def has_unmerged(self, branch: str) -> bool:
        return not all(map(self._has, self._lines("for-each-ref", "--format=%(objectname)", f"refs/heads/{branch}")))

    def unmerged(self) -> list[str]:
        """The few that were last committed to."""
        options = ("--format=%(refname:lstrip=2)", "--no-merged=HEAD", "--sort=-committerdate", f"--count={_RECENT}")
        return self._lines("for-each-ref", *options, "refs/heads")

    def stashes(self) -> list[str]:
        """The latest few."""
        return self._lines("stash", "list", "--format=%H", f"--max-count={_RECENT}")

    def commits(self) -> dict[str, str]:
        """Of each branch and of the stash, by the ref's full name."""
        lines = self._lines("for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", STASH)
        return {name: commit for name, _, commit in (line.rpartition(" ") for line in lines)}

    def live(self) -> tuple[str, ...] | None:
        """Those that exist and, seen from the trunk, are not merged into it. None if git can't say."""
        with suppress(InputError):
            listing = ("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
            merged = set(self._lines(*listing, "--merged=HEAD")) if self.current() in _TRUNKS else set()
            return tuple(name for name in self._lines(*listing) if name in _TRUNKS or name not in merged)
        return None

    def side(self) -> "Branch | None":
        """The current branch, unless it is a trunk or has no commit."""
        from decisionpack.model import Branch

        if (name := self.current()) in ("", *_TRUNKS):
            return None
        with suppress(InputError):
            (commit,) = self._lines("rev-parse", "--verify", "HEAD")
            return Branch(name=name, commit=commit, has_work=not self._tips(*_TRUNKS, holding=commit))
        return None

    def fate_of(self, branch: "Branch") -> Literal["merged", "unmerged", "gone"]:
        """As seen from this checkout. A squash leaves no trace in git, so it is not seen as a merge."""
        if branch.name == self.current():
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


def untracked_in(stash: str) -> str:
    """git keeps them in a commit of their own."""
    return f"{stash}^3"
