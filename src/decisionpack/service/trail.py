"""Where a context has worked, and how each of those checkouts stood before."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from decisionpack.binding.baseline import Baseline, Stamps, stamps_of
from decisionpack.cache import stamp_of
from decisionpack.git.files import Git
from decisionpack.git.history import History
from decisionpack.service.context import Context, Notes

if TYPE_CHECKING:
    from decisionpack.binding.own_work import OwnWork

_WRITERS_KEPT = 20


class Trail:
    def __init__(self, context: Context) -> None:
        self._context = context

    @property
    def roots(self) -> list[Path]:
        return [Path(root) for root in self._context.get("roots") or () if Path(root).is_dir()]

    def begin(self, roots: Sequence[Path]) -> None:
        self._context.put("since", value=time.time())
        self._context.put("roots", value=list(map(str, roots)))
        for topic in ("commits", "squashed", "left", "found"):
            self._context.put(topic, value=None)
        for root in roots:
            self._keep(root, Baseline.take(root))

    def resume(self, roots: Sequence[Path]) -> None:
        """What changed while it was idle is a person's work, or another agent's."""
        if not self._context.get("since"):
            self.begin(roots)
        elif left := self._context.get("left"):
            found = {str(root): stamps_of(root, *Git(root).status()) for root in self.roots}
            self._context.put("left", value=None)
            self._context.put("found", value=found)
            self._context.put("since", value=time.time())
            for root in self.roots:
                if left.get(str(root)) != found[str(root)]:
                    self._catch_up(root, left.get(str(root), {}), found[str(root)])

    def _catch_up(self, root: Path, left: Stamps, found: Stamps) -> None:
        """After a commit it starts afresh. Otherwise, the files that nobody has touched stay its own."""
        fresh = Baseline.take(root)
        if left.get("") == found[""]:
            touched, old = {name for name, _ in left.items() ^ found.items()}, self.enter(root)
            kept = {name: entry for name, entry in old.uncommitted.items() if name not in touched}
            taken = {name: entry for name, entry in fresh.uncommitted.items() if name in touched}
            fresh = old._replace(uncommitted=kept | taken, elsewhere=fresh.elsewhere)
        self._keep(root, fresh)

    def rest(self, states: dict[str, Stamps]) -> None:
        self._context.put("left", value=states)

    def is_as_found(self, states: dict[str, Stamps]) -> bool:
        """Whether this turn has changed nothing."""
        return bool(self._context.get("found") == states)

    def enter(self, root: Path) -> Baseline:
        if root in self.roots and (kept := self._context.get("baseline", str(root))):
            return Baseline(*kept)
        if not (since := self._context.get("since")):
            return Baseline.at_the_last_commit(root)
        self._context.put("roots", value=list(map(str, {*self.roots, root})))
        return self._keep(root, Baseline.take(root, as_of=since))

    def note_edits(self, root: Path, paths: Sequence[str]) -> None:
        """Several agents may share a checkout."""
        project = Notes(str(root))
        for path in paths:
            _, writers = project.get("written", path) or ("", [])
            writers = [*dict.fromkeys([*self._context.family, *writers])][:_WRITERS_KEPT]
            project.put("written", path, value=[stamp_of(root / path), writers])

    def work(self, root: Path, paths: Sequence[str] = ()) -> "OwnWork":
        from decisionpack.binding.own_work import OwnWork

        project = Notes(str(root))

        def is_anothers(path: str) -> bool:
            stamp, writers = project.get("written", path) or (None, [])
            return self._context.name not in writers and stamp == stamp_of(root / path)

        baseline = self.enter(root)._replace(made_elsewhere=self._listed("commits"), squashed=self._listed("squashed"))
        return OwnWork(root, baseline, paths, is_anothers)

    def note_commits(self, root: Path) -> None:
        """A worktree's reflog goes with it, and its commits may come back with a merge."""
        self._add("commits", self.enter(root).commits_since(root))

    def note_squash(self, root: Path, names: Sequence[str]) -> None:
        commits = set(filter(None, map(History(root).commit_named, names)))
        self._add("squashed", commits.difference(self._listed("commits")))

    def _listed(self, topic: str) -> list[str]:
        return self._context.get(topic) or []

    def _add(self, topic: str, commits: set[str]) -> None:
        for notes in map(Notes.named, self._context.family if commits else ()):
            notes.put(topic, value=sorted(commits.union(notes.get(topic) or ())))

    def _keep(self, root: Path, baseline: Baseline) -> Baseline:
        self._context.put("baseline", str(root), value=baseline)
        return baseline
