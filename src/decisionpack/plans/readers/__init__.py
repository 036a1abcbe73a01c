"""One reader for each layout with a structure of its own. Layouts that differ only in their paths share `documents`."""

from decisionpack.plans.readers import adr, documents, kiro, speckit
from decisionpack.plans.readers.interface import Feature, Reader

_READERS: dict[str, Reader] = {
    "spec-kit": speckit.read,
    "kiro": kiro.read,
    "openspec": Feature.usual_checks,
    "adr": adr.read,
}


def reader_for(layout: str) -> Reader:
    return _READERS.get(layout, documents.read)
