"""The rows of a saved analyze report."""

import re
from collections.abc import Iterable, Iterator, Sequence

from decisionpack.formats.loose import severity_named, snake
from decisionpack.language.words import shortened
from decisionpack.model import Finding, SetAside, fingerprint
from decisionpack.plans import vocabulary as words
from decisionpack.plans.markdown import Block, Document, plain

_CATEGORIES = {
    "ambigu": "ambiguity",
    "underspec": "missing",
    "coverage": "missing",
    "gap": "missing",
    "inconsist": "inconsistency",
    "terminolog": "inconsistency",
    "conflict": "conflict",
    "constitution": "conflict",
    "risk": "risk",
}
_NO_ACTION = re.compile(r"\W*(?:none|n/a|ok|pass|no (?:action|change)s?(?: needed| required)?)\W*", re.IGNORECASE)


def report_rows(documents: Sequence[Document]) -> Iterator[Finding | SetAside]:
    rows = [(report, row, cells) for report in documents for row in report.blocks if (cells := _cells_of(row))]
    ticked = _ticked({report.path: report for report, _, _ in rows}.values())
    for report, row, cells in rows:
        summary, category = cells["summary"], cells["category"].casefold()
        if why := _why_resolved(row, cells) or ticked.get(cells["id"]):
            yield SetAside(text=summary, locations=(report.at(row.line),), why=why)
            continue
        yield Finding(
            finding_id=cells["id"] or f"UNNAMED-{fingerprint(summary)[:6]}",
            category=next(
                (ours for cue, ours in _CATEGORIES.items() if cue in category), snake(category) or "unspecified"
            ),
            description=summary,
            title=cells.get("location", ""),
            severity=severity_named(re.sub(r"[^A-Za-z0-9]", "", cells["severity"])) or "warning",
            review_type=report.path.rpartition("/")[2],
            suggestion=cells.get("recommendation", ""),
            affected_modules=(report.module,),
            locations=(report.at(row.line),),
        )


def _cells_of(row: Block) -> dict[str, str] | None:
    cells = {re.sub(r"\W|(?<=location)\(s\)|s$", "", column): plain(cell) for column, cell in row.cells.items()}
    summary = cells.get("summary") or cells.get("issue") or cells.get("finding")
    return cells | {"summary": summary} if summary and cells.keys() >= {"id", "category", "severity"} else None


def _why_resolved(row: Block, cells: dict[str, str]) -> str:
    if "~~" in row.text:
        return "It is struck out."
    for text in (cells.get("recommendation", ""), cells["severity"]):
        if _NO_ACTION.fullmatch(text):
            return f"The report asks for no change: “{text}”"
    marks = [*cells.values(), cells["id"].partition(" ")[2]]
    said = [text for text in marks if words.reports_settled(text.lstrip("[("))]
    said += [heading.text for heading in row.headings[1:] if words.titles_settled(plain(heading.text))]
    return f"It says “{shortened(said[0], 160)}”." if said else ""


def _ticked(documents: Iterable[Document]) -> dict[str, str]:
    """The ids that a ticked item begins with."""
    return {
        re.split(r"[\s:]", plain(block.text))[0]: f"{document.at(block.line)} ticks it."
        for document in documents
        for block in document.blocks
        if block.checked
    }
