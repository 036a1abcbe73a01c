"""composer.json."""

import json
from collections.abc import Iterator

from decisionpack.binding.manifests.interface import Dependency, at, entries, located
from decisionpack.formats.text import Text


def composer_json(source: Text) -> Iterator[Dependency]:
    data = json.loads(source.text)
    for section in ("require", "require-dev"):
        # PHP writes an empty table as a list.
        if any(at(data, section)):
            yield from (located(source, name, after=section) for name, _ in entries(data, section))
