"""pubspec.yaml."""

from collections.abc import Iterator

from decisionpack.binding.manifests.interface import Dependency, entries, located
from decisionpack.formats.text import Text


def pubspec(source: Text) -> Iterator[Dependency]:
    from decisionpack.formats.yaml_text import parse_yaml

    data = parse_yaml(source)
    for section in ("dependencies", "dev_dependencies"):
        yield from (located(source, name, after=section) for name, _ in entries(data, section))
