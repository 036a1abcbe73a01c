"""Which of a plan's content a model has read, and the parts in which the rest is handed out."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from decisionpack.assignments.interface import Document, Part, kilobytes
from decisionpack.language.words import counted
from decisionpack.ledger import Ledger
from decisionpack.limits import MAX_PART_BYTES
from decisionpack.model import fingerprint
from decisionpack.pack.plan_folders import all_plans, from_root
from decisionpack.plans.sources import PlanDocument, Sources
from decisionpack.project import Project


@dataclass(frozen=True)
class Coverage:
    documents: int = 0
    unread_documents: int = 0
    unread_bytes: int = 0
    # An empty name stands for a document that is about all of them.
    unread_modules: frozenset[str] = frozenset()

    def __str__(self) -> str:
        if not self.unread_documents:
            return f"A model has reviewed the whole plan ({counted(self.documents, 'document')})."
        share = f"{self.unread_documents:,} of {counted(self.documents, 'document')} ({kilobytes(self.unread_bytes)})"
        return f"No model has reviewed {share}, and rules find only what is marked. `dpack review` has one read them."


def version(path_from_root: str, text: str) -> str:
    """The same from whichever folder the plan is named, and however its lines end."""
    return fingerprint(path_from_root, text)


def version_of(root: Path, sources: Sources, document: PlanDocument) -> str:
    return version(from_root(root, sources, document.path), document.text)


def coverage(project: Project, ledger: Ledger, sources: Sources | None = None) -> Coverage:
    """Of one plan, or of all of the project's."""
    plans = [sources] if sources else all_plans(project, ledger)
    return coverage_of(project.root, plans, {digest for pack in ledger.packs() for digest in pack.reviewed})


def coverage_of(root: Path, plans: Iterable[Sources], reviewed: Collection[str]) -> Coverage:
    documents = {
        from_root(root, plan, path): (plan, document) for plan in plans for path, document in plan.documents.items()
    }
    unread = [
        document
        for plan, document in documents.values()
        if not reviewed or version_of(root, plan, document) not in reviewed
    ]
    return Coverage(len(documents), len(unread), size_of(unread), frozenset(document.module for document in unread))


def parts_to_read(root: Path, sources: Sources, reviewed: Collection[str]) -> list[Part]:
    """Parts are cut from the whole plan, so each keeps its number while others are being read."""
    parts = []
    for number, documents in enumerate(_cut(list(sources.documents.values())), 1):
        unread = {
            document.path: document for document in documents if version_of(root, sources, document) not in reviewed
        }
        homes = {document.home for document in unread.values()}
        # What was reviewed before is given too, so that a change is read in its setting.
        neighbours = [
            Document(document.path, document.text)
            for document in documents
            if document.home in homes and document.path not in unread
        ]
        if unread:
            parts.append(Part(number, [Document(path, document.text) for path, document in unread.items()], neighbours))
    return parts


def has_several_parts(sources: Sources) -> bool:
    return len(_cut(list(sources.documents.values()))) > 1


def size_of(documents: Iterable[PlanDocument]) -> int:
    return sum(len(document.file.content) for document in documents)


def _cut(documents: Sequence[PlanDocument]) -> list[list[PlanDocument]]:
    """A feature is split only if it is too large by itself. Features that follow each other stay together."""
    features: dict[str, list[PlanDocument]] = {}
    for document in documents:
        features.setdefault(document.home, []).append(document)
    parts: list[list[PlanDocument]] = []
    room = 0
    for feature in features.values():
        for piece in [feature] if size_of(feature) <= MAX_PART_BYTES else [[document] for document in feature]:
            if not parts or size_of(piece) > room:
                parts.append([])
                room = MAX_PART_BYTES
            parts[-1] += piece
            room -= size_of(piece)
    return parts
