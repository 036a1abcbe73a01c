""".NET project files."""

from collections.abc import Iterator

from decisionpack.binding.manifests.interface import Dependency, located, xml
from decisionpack.formats.text import Text


def project(source: Text) -> Iterator[Dependency]:
    for element in xml(source).iter():
        if element.tag.casefold() in ("packagereference", "globalpackagereference", "packageversion"):
            names = element.get("Include", "").split(";")
            yield from (located(source, name.strip()) for name in names if name.strip())
        elif element.tag.casefold() == "reference" and (assembly := element.get("Include", "").partition(",")[0]):
            yield located(source, assembly.strip())
