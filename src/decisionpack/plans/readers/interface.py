"""What a reader is given, and what it returns."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from decisionpack.model import Chain, Finding, SetAside
from decisionpack.plans.contracts import Contracts
from decisionpack.plans.markdown import Document
from decisionpack.plans.open_questions import open_questions
from decisionpack.plans.reports import report_rows

Found = Chain | Finding | SetAside


@dataclass(frozen=True)
class Feature:
    """One module's documents. `contracts` gives all of the project's endpoints, unless a contract can't be read."""

    documents: Sequence[Document]
    contracts: Callable[[], Contracts | None]
    # A work log that shows it was carried out.
    log: str = ""

    @property
    def without_checklists(self) -> list[Document]:
        return [document for document in self.documents if "/checklists/" not in document.path]

    def named(self, name: str) -> Document | None:
        return next((document for document in self.without_checklists if document.name == name), None)

    def usual_checks(self) -> Iterator[Found]:
        """What any spec folder is read for: open questions, endpoints that a contract lacks, and saved reports."""
        yield from open_questions(self.without_checklists)
        yield from self.endpoint_gaps()
        yield from report_rows(self.documents)

    def endpoint_gaps(self) -> Iterator[Found]:
        if (tasks := self.named("tasks.md")) and (contracts := self.contracts()):
            yield from contracts.check(tasks)


Reader = Callable[[Feature], Iterator[Found]]
