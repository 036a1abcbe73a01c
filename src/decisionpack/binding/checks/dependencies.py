"""`forbid_dependency` and `require_dependency`: what the manifests declare. Indirect ones don't count."""

from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase

from decisionpack.binding.checks.interface import File, Hit, Rule
from decisionpack.binding.manifests import REQUIREMENTS, format_of, java
from decisionpack.binding.manifests.interface import Dependency, readable
from decisionpack.errors import InputError
from decisionpack.formats.text import Text


class DependencyCheck:
    def __init__(self, rule: Rule) -> None:
        self._names = rule.forbid_dependency or rule.require_dependency
        self._is_scoped = bool(rule.paths)

    def reads(self, path: str) -> bool:
        return bool(format_of(path))

    def hits(self, file: File) -> Iterator[Hit]:
        manifest = format_of(file.path)
        assert manifest
        wanted = [manifest.spellings(name)[0] for name in self._names]
        # A catalog serves every module, so a rule for some of them looks at what each takes from it.
        taken = file.derived(_from_the_catalog) if self._is_scoped else []
        for dependency in (*file.derived(_declared), *taken):
            if any(fnmatchcase(spelling, name) for spelling in manifest.spellings(dependency.name) for name in wanted):
                yield Hit(dependency.line, dependency.name)


def declares_any(file: File) -> bool:
    with suppress(InputError):
        return bool(_declared(file))
    return False


def _from_the_catalog(file: File) -> list[Dependency]:
    catalog = file.nearest("gradle/libs.versions.toml") if file.path.endswith((".gradle", ".gradle.kts")) else None
    if not catalog:
        return []
    source = Text(catalog.path, catalog.text)
    with readable(source):
        return list(java.from_catalog(Text(file.path, file.text), source))


def _declared(file: File) -> list[Dependency]:
    seen = {file.path}

    def declared_in(own: File) -> list[Dependency]:
        def in_file(name: str) -> list[Dependency]:
            other = own.beside(name)
            # One with a manifest's name is checked by itself.
            if other.path in seen or format_of(other.path):
                return []
            seen.add(other.path)
            return declared_in(other)

        return (format_of(own.path) or REQUIREMENTS).dependencies(Text(own.path, own.text), in_file)

    return declared_in(file)
