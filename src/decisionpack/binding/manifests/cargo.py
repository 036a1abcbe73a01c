"""Cargo.toml."""

from collections.abc import Iterator

from decisionpack.binding.manifests.interface import Dependency, entries, located, toml
from decisionpack.formats.text import Text


def spellings(name: str) -> list[str]:
    return [name.casefold().replace("_", "-")]


def cargo_toml(source: Text) -> Iterator[Dependency]:
    data = toml(source)
    for owner in ((), ("workspace",), ("target", "*")):
        for section in ("dependencies", "dev-dependencies", "build-dependencies"):
            for name, details in entries(data, *owner, section):
                package = details.get("package", name) if isinstance(details, dict) else name
                yield located(source, str(package), name, after=section)
