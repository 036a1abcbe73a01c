"""Which manifests a dependency rule's `in` stands for."""

import posixpath
from collections.abc import Iterator, Sequence
from functools import cached_property

from decisionpack.binding.checks.dependencies import declares_any
from decisionpack.binding.checks.interface import File
from decisionpack.binding.manifests import CODE_ENDINGS, ECOSYSTEMS, Ecosystem, ecosystem_of, format_of, home_of
from decisionpack.binding.work import Work, shown
from decisionpack.formats.globs import WILD, Scope


class ManifestScope(Scope):
    """The manifests in the scope, and for its code the nearest ones above that are of the code's language."""

    def __init__(self, globs: Sequence[str], work: Work) -> None:
        super().__init__(globs)
        self._work = work

    def holds(self, path: str) -> bool:
        if not format_of(path):
            return False
        verdict = self._matcher.check_file(shown(path)).include if self._globs else True
        return (ecosystem_of(path), home_of(path)) in self._governing if verdict is None else verdict

    def among(self, paths: Sequence[str]) -> Iterator[str]:
        """Those inside come first, since one may be all that is wanted."""
        manifests = list(filter(format_of, paths))
        return filter(self.holds, dict.fromkeys([*super().among(manifests), *manifests]))

    @cached_property
    def _governing(self) -> set[tuple[Ecosystem, str]]:
        """Each folder from the scope's code up to its nearest manifest, so that one which is new or deleted counts."""
        homes = {(ecosystem_of(path), home_of(path)) for path in self._work.manifests if self._is_a_package(path)}
        code, found = self._code(), set()
        for ecosystem in ECOSYSTEMS:
            for folder in {path.rpartition("/")[0] for path in code if path.endswith((*ecosystem, "/"))}:
                found.add((ecosystem, folder))
                while folder and (ecosystem, folder) not in homes:
                    folder = folder.rpartition("/")[0]
                    found.add((ecosystem, folder))
        return found

    def _is_a_package(self, path: str) -> bool:
        """A `setup.py` or `setup.cfg` is often something else."""
        if not posixpath.basename(path).startswith("setup."):
            return True
        return declares_any(File(path, self._work.read, self._work.has))

    def _code(self) -> list[str]:
        """Where the scope has no code yet, and names no manifest, its folders stand for code in any language."""
        inside = list(super().among(self._work.all_files))
        code = [path for path in inside if path.endswith(CODE_ENDINGS) and not format_of(path)]
        if code or any(map(format_of, [*inside, *self._wanted])):
            return code
        places = inside or [WILD.split(glob.removeprefix("./"))[0] for glob in self._wanted]
        return [posixpath.dirname(place).lstrip("/") + "/" for place in places]
