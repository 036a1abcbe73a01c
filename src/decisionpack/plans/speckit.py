"""Checks across one spec-kit feature. Each speaks only when most siblings do match, since literal matching is noisy."""

import re
from collections.abc import Iterator

from decisionpack.formats.loose import severity_named, snake
from decisionpack.language.words import terms
from decisionpack.model import Chain, Finding, Gap, fingerprint
from decisionpack.plans import vocabulary as words
from decisionpack.plans.markdown import Block, Document, plain

_ENTITY = re.compile(r"\*\*([^*:：]{2,60})\*\*")
_STORY = re.compile(r"(?:user story|US)[ -]?(\d+)", re.IGNORECASE)
_STORIES_CITED = re.compile(r"(?:user stor(?:y|ies)|\bUS)[ -]?(\d+(?:\s?[,&/+]\s?\d+)*)", re.IGNORECASE)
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
    r"\W*(?:none|n/a|no (?:action|change)|keep (?:both|as)|acceptable|already|ok\b|✅)", re.IGNORECASE
)
_STALE = re.compile(r"\bno (?:\w+ )?tasks?\b|not (?:\w+ ){1,2}in tasks", re.IGNORECASE)


def missing_entities(spec: Document, model: Document) -> Iterator[Chain]:
    listed = [
        (block, bold[1])
        for block in spec.blocks
        if block.kind == "item"
        and not block.parent
        and block.headings
        and re.search(r"entit|实体|實體|エンティティ|엔티티|сущност", block.headings[-1].text, re.IGNORECASE)
        and "CLARIFICATION" not in block.text
        and (bold := _ENTITY.match(block.text))
    ]
    modelled = {term for line in model.source.splitlines() for term in terms(line)} if len(listed) >= 3 else set()
    absent = [(block, name) for block, name in listed if modelled and modelled.isdisjoint(terms(name))]
    for block, name in absent if len(absent) <= len(listed) / 3 else ():
        gap = Gap(
            gap_type="missing_db_model",
            identity=fingerprint("entity without model", spec.module, name),
            description=f"The spec lists the entity {name}, which {model.name} never mentions",
            severity="warning",
            locations=(spec.at(block.line, plain(block.text)[:500]),),
            refs=(name,),
        )
        yield Chain(story_id=spec.module, module_id=spec.module, gaps=(gap,))


def stories_without_tasks(spec: Document, tasks: Document) -> Iterator[Chain]:
    stories = {
        story[1]: block
        for block in spec.blocks
        if block.kind == "heading" and (story := _STORY.match(plain(block.text)))
    }
    cited = {number for listed in _STORIES_CITED.findall(tasks.source) for number in re.findall(r"\d+", listed)}
    left = {number: block for number, block in stories.items() if number not in cited}
    for number, block in left.items() if len(left) <= len(stories) / 2 else ():
        title = plain(block.text)
        gap = Gap(
            gap_type="story_without_task",
            identity=fingerprint("story without task", spec.module, _STORY.sub("", title)),
            description=f"No task belongs to {title}, though the other stories have tasks",
            severity="warning",
            locations=(spec.at(block.line, title),),
            refs=(f"US{number}",),
        )
        yield Chain(story_id=f"US{number}", module_id=spec.module, gaps=(gap,))


def report_findings(report: Document, tasks: Document | None) -> Iterator[Finding]:
    """The unresolved rows of a saved analyze report."""
    for row in report.blocks:
        cells = {re.sub(r"\W|(?<=location)\(s\)|s$", "", column): plain(cell) for column, cell in row.cells.items()}
        summary = cells.get("summary") or cells.get("issue") or cells.get("finding")
        if not summary or not cells.keys() >= {"id", "category", "severity"} or _is_resolved(row, cells):
            continue
        if tasks and _is_stale(summary, tasks):
            continue
        category = cells["category"].casefold()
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


def _is_resolved(row: Block, cells: dict[str, str]) -> bool:
    marks = [cells.get(column, "") for column in ("id", "severity", "statu", "resolution")]
    marks += [cells.get(column, "")[:12] for column in ("summary", "recommendation")]
    titles = [heading.text for heading in row.headings[1:]]
    settled = (words.SETTLED.search(text) and not words.STILL_OPEN.search(text) for text in marks + titles)
    needs_nothing = _NO_ACTION.match(cells.get("recommendation", ""))
    return (
        bool(needs_nothing)
        or "~~" in row.text
        or any(settled)
        or cells["severity"].casefold() in ("none", "n/a", "pass", "ok")
    )


def _is_stale(summary: str, tasks: Document) -> bool:
    """The report says that something has no task, and by now a task names it."""
    names = re.findall(r"\w+_\w+", summary) if _STALE.search(summary) else []
    return bool(names) and all(name in tasks.source for name in names)
