"""The dependency manifests of each ecosystem, known by their file names."""

import re
from functools import lru_cache

from decisionpack.binding.manifests import cargo, dart, go, java, npm, nuget, python, ruby
from decisionpack.binding.manifests.interface import Dependency, Manifest

__all__ = ["REQUIREMENTS", "Dependency", "format_of"]

REQUIREMENTS = Manifest(python.requirements, python.spellings, python.included_by_requirements)
_FORMATS = {
    r"package\.json": Manifest(npm.package_json),
    r"pyproject\.toml": Manifest(python.pyproject, python.spellings, python.included_by_pyproject),
    r"Pipfile": Manifest(python.pipfile, python.spellings),
    r"(?:[\w.-]*[-_.])?requirements[\w.-]*\.(?:txt|in)|requirements/[\w.-]+\.(?:txt|in)": REQUIREMENTS,
    r"go\.mod": Manifest(go.go_mod, go.spellings),
    r"Cargo\.toml": Manifest(cargo.cargo_toml, cargo.spellings),
    r"[^/]+\.(?:cs|fs|vb)proj|Directory\.Build\.props": Manifest(nuget.project),
    r"pom\.xml": Manifest(java.pom, java.spellings),
    r"build\.gradle(?:\.kts)?": Manifest(java.gradle, java.spellings),
    r"[^/]+\.versions\.toml": Manifest(java.version_catalog, java.spellings),
    r"Gemfile|gems\.rb|[^/]+\.gemspec": Manifest(ruby.gemfile),
    r"pubspec\.yaml": Manifest(dart.pubspec),
}
_NAMES = [(re.compile(rf"(?:^|/)(?:{name})\Z"), manifest) for name, manifest in _FORMATS.items()]


@lru_cache(maxsize=16)
def format_of(path: str) -> Manifest | None:
    return next((manifest for name, manifest in _NAMES if name.search(path)), None)
