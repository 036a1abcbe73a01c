"""package.json and deno.json."""

import json
import re
from collections.abc import Iterator

from decisionpack.binding.manifests.interface import Dependency, entries, located
from decisionpack.formats.text import Text

# "jsr:@std/path@^1" names @std/path.
_DENO_PACKAGE = re.compile(r"(?:npm|jsr):/?((?:@[^/]+/)?[^@/]+)")


def package_json(source: Text) -> Iterator[Dependency]:
    data = json.loads(source.text)
    for section in ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies"):
        for name, version in entries(data, section):
            alias = re.match(r"npm:(@?[^@]+)", str(version))
            yield located(source, alias[1] if alias else name, name, after=section)


def deno_json(source: Text) -> Iterator[Dependency]:
    """It may hold comments."""
    import json5

    for name, target in entries(json5.loads(source.text), "imports"):
        if not str(target).startswith((".", "/")):
            package = _DENO_PACKAGE.match(str(target))
            yield located(source, package[1] if package else name.rstrip("/"), name.rstrip("/"), after="imports")
