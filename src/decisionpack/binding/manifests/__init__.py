"""The dependency manifests of each ecosystem, known by their file names."""

import re
from functools import lru_cache

from decisionpack.binding.manifests import cargo, dart, go, java, npm, nuget, php, python, ruby
from decisionpack.binding.manifests.interface import Manifest

REQUIREMENTS = Manifest(python.requirements, python.spellings, python.included_by_requirements)
# It is known by the endings of its code files.
Ecosystem = tuple[str, ...]
ECOSYSTEMS: dict[Ecosystem, dict[str, Manifest]] = {
    (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte", ".astro"): {
        r"package\.json": Manifest(npm.package_json),
        r"deno\.jsonc?": Manifest(npm.deno_json),
    },
    (".py", ".pyi", ".ipynb"): {
        r"pyproject\.toml": Manifest(python.pyproject, python.spellings, python.included_by_pyproject),
        r"Pipfile": Manifest(python.pipfile, python.spellings),
        r"setup\.cfg": Manifest(python.setup_cfg, python.spellings, python.included_by_setup_cfg),
        r"setup\.py": Manifest(python.setup_py, python.spellings),
        r"(?:[\w.-]*[-_.])?requirements[\w.-]*\.(?:txt|in)|requirements/[\w.-]+\.(?:txt|in)": REQUIREMENTS,
    },
    (".go",): {r"go\.mod": Manifest(go.go_mod, go.spellings)},
    (".rs",): {r"Cargo\.toml": Manifest(cargo.cargo_toml, cargo.spellings)},
    (".cs", ".fs", ".vb", ".razor", ".cshtml"): {
        r"[^/]+\.(?:cs|fs|vb)proj|Directory\.(?:Build|Packages)\.props": Manifest(nuget.project),
    },
    (".java", ".kt", ".scala", ".groovy"): {
        r"pom\.xml": Manifest(java.pom, java.spellings),
        r"build\.gradle(?:\.kts)?": Manifest(java.gradle, java.spellings),
        r"(?!settings\.)[^/]+\.gradle(?:\.kts)?": Manifest(java.shared_script, java.spellings),
        r"[^/]+\.versions\.toml": Manifest(java.version_catalog, java.spellings),
    },
    (".rb", ".erb"): {r"Gemfile|gems\.rb|[^/]+\.gemspec": Manifest(ruby.gemfile)},
    (".dart",): {r"pubspec\.yaml": Manifest(dart.pubspec)},
    (".php",): {r"composer\.json": Manifest(php.composer_json)},
}
CODE_ENDINGS = tuple(ending for endings in ECOSYSTEMS for ending in endings)
_NAMES = [
    (re.compile(rf"(?:^|/)(?:{name})\Z"), endings, manifest)
    for endings, formats in ECOSYSTEMS.items()
    for name, manifest in formats.items()
]
_ANY_NAME = re.compile("|".join(name for formats in ECOSYSTEMS.values() for name in formats))


@lru_cache(maxsize=2**16)
def format_of(path: str) -> Manifest | None:
    # Nearly every file is none, and its name alone shows that.
    if "requirements/" not in path and not _ANY_NAME.fullmatch(path.rpartition("/")[2]):
        return None
    return _kind_of(path)[1]


def ecosystem_of(path: str) -> Ecosystem:
    return _kind_of(path)[0]


def home_of(path: str) -> str:
    """The folder that a manifest speaks for: "api" for "api/requirements/base.txt"."""
    return re.sub(r"(?<![^/])(?:requirements/|gradle/)?[^/]+\Z", "", path).rstrip("/")


@lru_cache(maxsize=4096)
def _kind_of(path: str) -> tuple[Ecosystem, Manifest | None]:
    return next(((endings, manifest) for name, endings, manifest in _NAMES if name.search(path)), ((), None))
