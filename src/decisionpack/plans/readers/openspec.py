"""OpenSpec: standing specs, and changes that replace some of their requirements."""

import re
from collections.abc import Iterator

from decisionpack.plans.markdown import Document, plain
from decisionpack.plans.open_questions import open_questions
from decisionpack.plans.readers.interface import Feature, Found
from decisionpack.plans.reports import report_rows

_CAPABILITY = re.compile(r"(?:^|/)specs/(.+)/[^/]+$")
_REQUIREMENT = re.compile(r"Requirement:\s*([^`\n]+)", re.IGNORECASE)
_REPLACING = re.compile(r"(?:MODIFIED|REMOVED|RENAMED)\b", re.IGNORECASE)


def read(feature: Feature) -> Iterator[Found]:
    yield from open_questions(feature.without_checklists)
    yield from feature.endpoint_gaps()
    yield from report_rows(feature.documents)


def replaced_by(change: Document) -> tuple[str, ...]:
    """The standing requirements that a change modifies, removes or renames."""
    return tuple(
        _name(change, title[1])
        for block in change.blocks
        if any(_REPLACING.match(heading.text) for heading in block.headings)
        if (title := _REQUIREMENT.search(block.text))
    )


def requirements_by_line(spec: Document) -> dict[int, str]:
    """Which requirement each line of a standing spec belongs to, under the names that `replaced_by` gives."""
    return {
        line: _name(spec, title[1])
        for block in spec.blocks
        for heading in block.headings
        if (title := _REQUIREMENT.match(heading.text))
        for line, _ in block.lines()
    }


def _name(document: Document, title: str) -> str:
    capability = _CAPABILITY.search(document.path.rpartition("openspec/")[2])
    return f"{capability[1] if capability else ''}: {plain(title).casefold()}"
