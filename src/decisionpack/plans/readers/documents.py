"""Plans with no structure beyond their Markdown. A status that closes a document outranks its old body."""

from collections.abc import Iterator

from decisionpack.plans.open_questions import open_questions
from decisionpack.plans.readers.interface import Feature, Found
from decisionpack.plans.reports import report_rows
from decisionpack.plans.set_aside import why_a_document_is_closed


def read(feature: Feature) -> Iterator[Found]:
    current = []
    for document in feature.without_checklists:
        if why := why_a_document_is_closed(document):
            yield from open_questions([document], why)
        else:
            current.append(document)
    yield from open_questions(current, log=feature.log)
    yield from feature.endpoint_gaps()
    yield from report_rows(current)
