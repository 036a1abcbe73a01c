"""package.json."""

import json
import re
from collections.abc import Iterator

from decisionpack.binding.manifests.interface import Dependency, entries, located
from decisionpack.formats.text import Text


def package_json(source: Text) -> Iterator[Dependency]:
    data = json.loads(source.text)
    for section in ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies"):
        for name, version in entries(data, section):
            alias = re.match(r"npm:(@?[^@]+)", str(version))
            yield located(source, alias[1] if alias else name, name, after=section)
