"""The rows of a saved analyze report, which may be stale."""

import re
from collections.abc import Iterator, Sequence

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
_NO_ACTION = re.compile(
    r"\W*(?:none|n/a|no (?:action|change)|keep\b|leave (?:\w+ )?as|acceptable|already|ok\b|✅)", re.IGNORECASE
)
_STALE = re.compile(r"\bno (?:\w+ )?tasks?\b|not (?:\w+ ){1,2}in tasks", re.IGNORECASE)
_REMEDIED = re.compile(r"remedia|resolution|fixes|changes (?:made|applied)", re.IGNORECASE)
_ONLY_PLANNED = re.compile(r"plan|offer|suggest|propos|recommend|next|option|\?", re.IGNORECASE)


def report_rows(documents: Sequence[Document], tasks: Document | None) -> Iterator[Finding | SetAside]:
    rows = [(report, row, cells) for report in documents for row in report.blocks if (cells := _cells_of(row))]
    remedied = _remedied(documents) if rows else {}
    for report, row, cells in rows:
        summary, category = cells["summary"], cells["category"].casefold()
        if why := _why_resolved(row, cells) or remedied.get(cells["id"]) or _why_stale(summary, tasks):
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
    if _NO_ACTION.match(advice := cells.get("recommendation", "")) or cells["severity"].casefold() in (
        "none",
        "n/a",
        "pass",
        "ok",
    ):
        return f"The report asks for no change: “{shortened(advice or cells['severity'], 160)}”"
    marks = [cells.get(column, "") for column in ("id", "severity", "statu", "resolution")]
    said = [text for text in marks if words.SETTLED.search(text) and not words.STILL_OPEN.search(text)]
    said += [text for text in (cells["summary"], advice) if words.reports_settled(text.lstrip("[("))]
    said += [heading.text for heading in row.headings[1:] if words.titles_settled(plain(heading.text))]
    return f"It says “{shortened(said[0], 160)}”." if said else ""


def _remedied(documents: Sequence[Document]) -> dict[str, str]:
    """The ids that a list of what was done names."""
    found: dict[str, str] = {}
    for document in documents:
        for block in document.blocks:
            titles = [plain(heading.text) for heading in block.headings]
            listed = [title for title in titles if _REMEDIED.search(title) or words.titles_settled(title)]
            is_marked = block.checked or words.SETTLED.search(block.text)
            if not listed or block.checked is False or words.STILL_OPEN.search(block.text) or _cells_of(block):
                continue
            if is_marked or not any(map(_ONLY_PLANNED.search, listed)):
                why = f"{document.at(block.line)} lists it under “{listed[-1]}”."
                found |= dict.fromkeys(re.findall(r"\b[A-Z]{1,4}-?\d{1,3}\b", block.text), why)
    return found


def _why_stale(summary: str, tasks: Document | None) -> str:
    names = re.findall(r"\b\w+_\w+", summary) if _STALE.search(summary) else []
    is_stale = tasks and names and all(name in tasks.source for name in names)
    return f"The report misses a task for {names[0]}, and by now one names it." if is_stale else ""
