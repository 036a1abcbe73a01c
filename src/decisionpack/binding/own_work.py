"""What one conversation has done to a checkout."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path

from decisionpack.binding.baseline import Baseline
from decisionpack.binding.work import Work, unless_binary
from decisionpack.cache import stamp_of
from decisionpack.git.history import History

_FETCHED_AT_ONCE = 200
# As git has it: a file that shares half of its lines with a deleted one is that one, moved.
_SAME_FILE = 0.5


class OwnWork(Work):
    """What has changed since the baseline, committed or not, without what a merge, a pull or a checkout brought in.

    `is_anothers` knows the files that another conversation wrote.
    """

    def __init__(
        self,
        root: Path,
        baseline: Baseline,
        paths: Sequence[str] = (),
        is_anothers: Callable[[str], bool] | None = None,
    ) -> None:
        super().__init__(root)
        self._baseline, self._paths, self.base = baseline, list(paths), baseline.commit
        self._at_base: dict[str, bytes] = {}
        # For a file that was brought in: the commits that it came from.
        self._sources: dict[str, list[str]] = {}
        self.head, self.uncommitted = self._git.status(paths)
        letters = self.uncommitted
        if (merging := self._git.being_merged()) or self.head != self.base or baseline.squashed:
            letters = self._without_what_came_in(merging)
        # An untracked file that is gone is in none of git's lists.
        gone = (name for name in baseline.uncommitted if not paths and not stamp_of(root / name))
        letters = dict.fromkeys(gone, "D") | letters
        self.changed = {
            name: letter
            for name, letter in ((name, self._letter(name, letter)) for name, letter in letters.items())
            if letter and not (is_anothers and is_anothers(name))
        }

    def raw_before(self, file: str) -> bytes:
        if file in self._sources:
            return self._git.content(self._sources[file][-1], file)
        return self._at_the_start(file)

    def predecessors(self, file: str) -> Iterator[tuple[str, Callable[[str], bytes]]]:
        for commit in self._carried_over.get(file, ()):
            yield file, partial(self._git.content, commit)
        if (self.changed or {}).get(file) == "A":
            whole = OwnWork(self.root, self._baseline) if self._paths else self
            if old := whole.earlier_name(file):
                yield from whole.predecessors(old)
            return
        yield file, lambda name: unless_binary(self._at_the_start(name))
        for commit in self._sources.get(file, ()):
            yield file, partial(self._git.content, commit)

    @cached_property
    def _carried_over(self) -> dict[str, list[str]]:
        commits: dict[str, list[str]] = {}
        for name, commit in self._baseline.carried_over(self.root):
            commits.setdefault(name, []).append(commit)
        return commits

    def earlier_name(self, file: str) -> str:
        """Of a new file that is a deleted one, moved. git would see that only once both are staged."""
        lines = _lines(self.read(file))
        if lines in self._deleted:
            return self._deleted[lines]
        likeness = {name: len(lines & old) / max(len(lines), len(old), 1) for old, name in self._deleted.items()}
        best = max(likeness, key=likeness.__getitem__, default="")
        return best if best and likeness[best] >= _SAME_FILE else ""

    @cached_property
    def _deleted(self) -> dict[frozenset[bytes], str]:
        return {_lines(self.before(name)): name for name in self._names if (self.changed or {})[name] == "D"}

    @cached_property
    def _names(self) -> list[str]:
        return sorted(name for name, letter in (self.changed or {}).items() if letter != "A")

    def _at_the_start(self, file: str) -> bytes:
        if (copy := self._baseline.content_of(file)) is not None:
            return copy
        if (self.changed or {}).get(file) == "A":
            return b""
        if file not in self._at_base:
            # Files are asked for in order, so the next ones come along.
            wanted = [file, *self._names[bisect_left(self._names, file) :][:_FETCHED_AT_ONCE]]
            self._at_base = dict.fromkeys(wanted, b"") | self._git.contents(self._baseline.commit, wanted)
        return self._at_base[file]

    def _letter(self, name: str, letter: str) -> str:
        """git's letter is held against the commit. This one is held against the baseline, and empty for no change."""
        if name not in self._baseline.uncommitted:
            return letter
        then, now = self._baseline.uncommitted[name][0], stamp_of(self.root / name)
        if then == now:
            return ""
        if not (then and now):
            return "D" if then else "A"
        with suppress(OSError):
            if self._baseline.content_of(name) == (self.root / name).read_bytes():
                return ""
        return "M"

    def _without_what_came_in(self, merging: str) -> dict[str, str]:
        own, tips = self._history()
        touched = set(self.uncommitted)
        if merging:
            touched &= self._git.changed(merging, staged=False).keys()
            tips.append(merging)
        committed = History(self.root).touched_by(own) if own else set()
        # Where it has committed nothing, all that the head holds came from elsewhere.
        sources = [(tip, set[str]()) for tip in (*tips, *self._baseline.squashed)] + [(self.head, committed)]
        letters = self._git.changed(self._baseline.commit, staged=False)
        for commit, spared in sources:
            for name, letter in History(self.root).differing(self._baseline.commit, commit).items():
                if name not in spared and letter != "D":
                    self._sources.setdefault(name, []).append(commit)
                    letters[name] = "M" if self.has(name) else "D"
        wanted = (touched | committed).intersection(self._paths or letters)
        return {name: letters[name] for name in wanted if name in letters}

    def _history(self) -> tuple[list[str], list[str]]:
        """The commits that were made here since the baseline, and those from elsewhere that they build on."""
        made = self._baseline.commits_since(self.root).union(self._baseline.made_elsewhere)
        parents = History(self.root).parents_since(self._baseline.commit) if made else {}
        own = [commit for commit in parents if commit in made]
        holding_own = set(own)
        for commit, its_parents in parents.items():
            if not holding_own.isdisjoint(its_parents):
                holding_own.add(commit)
        tips = dict.fromkeys(parent for commit in own for parent in parents[commit] if parent not in holding_own)
        return own, [tip for tip in tips if tip != self._baseline.commit]


def _lines(content: bytes) -> frozenset[bytes]:
    return frozenset(line.strip() for line in content.splitlines() if line.strip())
