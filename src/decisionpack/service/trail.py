"""Where a context has worked, and how each of those checkouts stood before."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from decisionpack.binding.baseline import Baseline, stamp_of, state_of
from decisionpack.git import Git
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
        for root in roots:
            self._keep(root, Baseline.take(root))

    def resume(self, roots: Sequence[Path]) -> None:
        """What changed while it was idle is a person's work, or another agent's. So it starts afresh there."""
        if not self._context.get("since"):
            self.begin(roots)
        elif left := self._context.get("left"):
            self._context.put("left", value=None)
            self._context.put("since", value=time.time())
            for root in self.roots:
                if left.get(str(root)) != state_of(root, *Git(root).status()):
                    self._keep(root, Baseline.take(root))

    def rest(self, states: dict[str, str]) -> None:
        self._context.put("left", value=states)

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

        return OwnWork(root, self.enter(root), paths, is_anothers)

    def _keep(self, root: Path, baseline: Baseline) -> Baseline:
        self._context.put("baseline", str(root), value=baseline)
        return baseline
