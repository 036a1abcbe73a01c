"""Which manifests a dependency rule's `in` stands for."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from decisionpack.binding.checks.dependencies import declares_any
from decisionpack.binding.checks.interface import File
from decisionpack.binding.manifests import CODE_ENDINGS, ECOSYSTEMS, Ecosystem, ecosystem_of, format_of, home_of
from decisionpack.binding.work import Work, shown
from decisionpack.errors import InputError
from decisionpack.formats.globs import WILD, Scope

_Folders = set[tuple[Ecosystem, str]]
# Every project beneath one of these gets its dependencies.
_INHERITED = ("pom.xml", "Directory.Build.props")
_HAS_A_NAME = re.compile(r'"name"\s*:|^name\s*=', re.MULTILINE)


class ManifestScope(Scope):
    """The manifests in the scope, and for its code the nearest ones above that are of the code's language."""

    def __init__(self, globs: Sequence[str], work: Work) -> None:
        super().__init__(globs)
        self._work = work

    def holds(self, path: str) -> bool:
        if not format_of(path):
            return False
        verdict = self._matcher.check_file(shown(path)).include if self._globs else True
        if verdict is not None:
            return verdict
        reach = self._above if posixpath.basename(path) in _INHERITED else self._governing
        return (ecosystem_of(path), home_of(path)) in reach

    def among(self, paths: Sequence[str]) -> Iterator[str]:
        """Those inside come first, since one may be all that is wanted."""
        manifests = list(filter(format_of, paths))
        return filter(self.holds, dict.fromkeys([*super().among(manifests), *manifests]))

    @cached_property
    def _governing(self) -> _Folders:
        """Each folder from the scope's code up to its nearest manifest, so that one which is new or deleted counts."""
        manifests = filter(self._is_a_package, self._work.manifests)
        return self._folders_up_to({(ecosystem_of(path), home_of(path)) for path in manifests})

    @cached_property
    def _above(self) -> _Folders:
        return self._folders_up_to(set())

    def _folders_up_to(self, homes: _Folders) -> _Folders:
        found = set()
        for ecosystem in ECOSYSTEMS:
            for folder in {path.rpartition("/")[0] for path in self._code if path.endswith((*ecosystem, "/"))}:
                found.add((ecosystem, folder))
                while folder and (ecosystem, folder) not in homes:
                    folder = folder.rpartition("/")[0]
                    found.add((ecosystem, folder))
        return found

    def _is_a_package(self, path: str) -> bool:
        """Files of some names often hold only a tool's settings."""
        name, file = posixpath.basename(path), File(path, self._work.read, self._work.has)
        if name in ("package.json", "pyproject.toml"):
            with suppress(InputError):
                return bool(_HAS_A_NAME.search(file.text)) or declares_any(file)
        return not name.startswith("setup.") or declares_any(file)

    @cached_property
    def _code(self) -> list[str]:
        """Where the scope has no code yet, and names no manifest, its folders stand for code in any language."""
        inside = list(super().among(self._work.all_files))
        code = [path for path in inside if path.endswith(CODE_ENDINGS) and not format_of(path)]
        if code or any(map(format_of, [*inside, *self._wanted])):
            return code
        places = inside or [WILD.split(glob.removeprefix("./"))[0] for glob in self._wanted]
        return [posixpath.dirname(place).lstrip("/") + "/" for place in places]
