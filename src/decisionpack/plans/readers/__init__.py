"""One reader for each layout with a structure of its own. Layouts that differ only in their paths share `documents`."""

from decisionpack.plans.readers import adr, documents, kiro, openspec, speckit
from decisionpack.plans.readers.interface import Reader

_READERS: dict[str, Reader] = {"spec-kit": speckit.read, "kiro": kiro.read, "openspec": openspec.read, "adr": adr.read}


def reader_for(layout: str) -> Reader:
    return _READERS.get(layout, documents.read)
