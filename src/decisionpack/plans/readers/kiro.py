"""Kiro's acceptance criteria, against the references in its tasks."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from decisionpack.model import Chain, Gap, Location, fingerprint, unique
from decisionpack.plans.markdown import Block, Document, plain
from decisionpack.plans.readers.interface import Feature, Found

_REQUIREMENT_WORD = (
    r"req(?:uirements?|uisitos?|uisiti|uerimientos?|s)?|exigences?|anforderung(?:en)?|требовани[еяй]|вимог[аи]|"
    r"wymagani[ae]|vereisten?|krav|gereksinim(?:ler)?|yêu cầu|persyaratan|要件|要求(?:事項)?|需求|요구 ?사항"
)
_PREFIX = r"(?:[A-Z]{1,4}[-_ ]?)?"
_HEADING = re.compile(
    r"[^\w]*(?:\d[\d.]*\s+(?=\D+\d))?(?P<word>[^\d:：]{0,30}?)[\s#-]*(?P<number>\d+(?:\.\d+)?[a-z]?)(?![\d.]\d|[a-z])",
    re.I,
)
_CRITERIA_TITLE = re.compile(
    r"acceptance|criteri|critère|kriterien|критери|受け?入|受入|验收|驗收|(?:수용|인수|승인|수락|허용) ?(?:기준|조건)",
    re.IGNORECASE,
)
_TYPED_NUMBER = re.compile(rf"\s*(?:[-*] )?\**{_PREFIX}(\d+(?:\.\d+)*[a-z]?)\**[.:)]?\**\s")
_LABEL = re.compile(
    rf"(?:(?<![^\W_])(?:{_REQUIREMENT_WORD})|(?<=[\u3040-\ud7ff])(?:要件|需求)|validates?|covers|satisfies)"
    r"(?: (?!\d)[\w-]+)?[*_ ]*(?:(?P<colon>[:：])|(?=\d+\.\d))[*_ ]*",
    re.IGNORECASE,
)
_ANY_LABEL = re.compile(r"^\s*_[^\W\d_][^:：_\n]{1,30}[:：](?=[\s\d.,、，–-]+_\s*$)", re.MULTILINE)
_NOT_A_REFERENCE = re.compile(
    r"depend|abhäng|prereq|design|task|estimat|block|leverage|依存|依赖|設計|зависи", re.IGNORECASE
)
_ID = r"(?:[A-Za-z]{1,4}[-_]?)?\d+(?:\.(?:\d+[a-z]?|[x*]))*"
_RANGE = r"\s*(?:[-–—~〜]|\.\.\.?|through|thru|to|bis|à|a|al|até)\s*"
_REFERENCE = re.compile(
    rf"(?:(?:{_REQUIREMENT_WORD})\s*)?({_ID})(?:{_RANGE}({_ID}))?(?![\w%])", re.IGNORECASE | re.ASCII
)
_SEPARATOR = re.compile(r"(?:[\s,;、&+・*]|\([^()]*\)|\b(?:and|und|et|y|e|и)\b|[和と及]|및)*", re.IGNORECASE)


@dataclass
class _Requirement:
    number: str
    title: str
    line: int
    criteria: dict[str, Location] = field(default_factory=dict)
    # Ids that exist only as rendered, where the author typed a number twice.
    rendered: set[str] = field(default_factory=set)


def read(feature: Feature) -> Iterator[Found]:
    tasks = feature.named("tasks.md")
    if tasks and (requirements := feature.named("requirements.md") or feature.named("bugfix.md")):
        yield from criteria_gaps(requirements, tasks)
    yield from feature.usual_checks()


def criteria_gaps(requirements: Document, tasks: Document) -> Iterator[Chain]:
    declared = _bugfix_sections(requirements) if requirements.name == "bugfix.md" else _requirements(requirements)
    order = [criterion for requirement in declared.values() for criterion in requirement.criteria]
    cited = list(_citations(tasks, order))
    # Tasks that cite nothing say nothing about coverage, and neither do ids of a form that we can't read.
    if not order or not cited:
        return
    covered = {ref for ref, _ in cited}
    wordings = Counter(place.quote for one in declared.values() for place in one.criteria.values())
    for requirement in declared.values():
        left = {ref: place for ref, place in requirement.criteria.items() if covered.isdisjoint(_with_parents(ref))}
        if left:
            yield _uncovered(requirements.module, requirement, left, wordings)
    known = {name for ref in order for name in _with_parents(ref)}.union(
        declared, *(one.rendered for one in declared.values())
    )
    # All criteria of a requirement that doesn't exist have one cause.
    dangling: dict[str, list[tuple[str, Location]]] = {}
    for ref, place in cited:
        if ref not in known and (ref[0].isdigit() or ref.split("-")[0] in {name.split("-")[0] for name in declared}):
            number = ref.partition(".")[0]
            dangling.setdefault(ref if number in known else number, []).append((ref, place))
    for cause, citations in dangling.items():
        refs, places = (unique(column) for column in zip(*citations, strict=True))
        what = refs[0] if len(refs) == 1 else cause
        kind = "criterion" if "." in what else "requirement"
        description = f"A task cites {kind} {what}, which {requirements.name} doesn't have"
        gap = Gap(gap_type="dangling", description=description, severity="warning", locations=places, refs=refs)
        yield Chain(story_id=f"Requirement {cause.partition('.')[0]}", module_id=tasks.module, gaps=(gap,))


def _bugfix_sections(document: Document) -> dict[str, _Requirement]:
    """Its headings have no numbers, but its criteria do. The first section describes the defect, and needs no task."""
    found: dict[str, _Requirement] = {}
    for block in document.blocks:
        for line, text in block.lines() if block.headings and block.kind in ("item", "paragraph") else ():
            if (typed := _TYPED_NUMBER.match(text + " ")) and "." in typed[1]:
                number, heading = typed[1].partition(".")[0], block.headings[-1]
                section = found.setdefault(number, _Requirement(number, plain(heading.text), heading.line))
                section.rendered.add(typed[1])
                if number != "1":
                    section.criteria[typed[1]] = document.at(line, plain(text)[:1000])
    return found


def _with_parents(ref: str) -> list[str]:
    parts = ref.split(".")
    return [".".join(parts[:length]) for length in range(1, len(parts) + 1)]


def _uncovered(module: str, requirement: _Requirement, left: dict[str, Location], wordings: Counter[str]) -> Chain:
    # Numbers move when a requirement is added above, so they count only where two criteria have the same words.
    names = [place.quote if wordings[place.quote] == 1 else f"{ref} {place.quote}" for ref, place in left.items()]
    whole = len(left) == len(requirement.criteria)
    gap = Gap(
        gap_type="uncovered",
        identity=fingerprint("uncovered", module, *names),
        description=f"No task covers {'any criterion' if whole else ', '.join(left)} of {requirement.title}",
        severity="warning" if whole else "info",
        locations=tuple(left.values()),
        refs=tuple(left),
    )
    return Chain(story_id=f"Requirement {requirement.number}", module_id=module, gaps=(gap,))


def _normal(ref: str) -> str:
    """`REQ-01.2` is 1.2. Non-functional requirements have their own numbers."""
    series = "NFR-" if re.match(r"NF|RNF", ref, re.IGNORECASE) else ""
    numbers = re.sub(r"^\D+|\.[x*]$", "", ref.casefold())
    return series + re.sub(r"(?<!\d)0+(?=\d)", "", numbers)


def _requirements(document: Document) -> dict[str, _Requirement]:
    numbered: dict[Block, _Requirement] = {}
    for block in document.blocks:
        if block.kind == "heading" and block.level > 1 and not _CRITERIA_TITLE.search(block.text[:25]):
            title = unicodedata.normalize("NFKC", plain(block.text))
            if match := _HEADING.match(title):
                series = "NFR" if re.match(r"NF|RNF|non|非機能|非功能|비기능", match["word"], re.IGNORECASE) else ""
                numbered[block] = _Requirement(_normal(series + match["number"]), plain(block.text), block.line)
    named = {
        block: one
        for block, one in numbered.items()
        if re.match(rf"\W*(?:{_REQUIREMENT_WORD}|NFR|FR|RF|R)\W*\d", one.title, re.I)
    }
    numbered = named or numbered

    listed: dict[Block, list[tuple[Block, bool]]] = {heading: [] for heading in numbered}
    under_title = False
    for block in document.blocks:
        if block.kind == "heading" or (block.kind == "paragraph" and not block.parent and len(block.text) < 60):
            under_title = bool(_CRITERIA_TITLE.search(block.text)) or (
                under_title and block not in numbered and block.level not in range(1, 5)
            )
        owner = next((heading for heading in reversed(block.headings) if heading in numbered), None)
        if owner and block.kind in ("item", "paragraph"):
            listed[owner].append((block, under_title))
    for heading, blocks in listed.items():
        titled = [block for block, is_titled in blocks if is_titled]
        _read_criteria(document, numbered[heading], titled or [block for block, _ in blocks])
    found: dict[str, _Requirement] = {}
    for requirement in numbered.values():
        if not found.setdefault(requirement.number, requirement).criteria:
            found[requirement.number] = requirement
    return found


def _read_criteria(document: Document, requirement: _Requirement, blocks: list[Block]) -> None:
    position = 0
    for block in blocks:
        typed = [(block.line, block.number, block.text)] if block.number and not block.parent else []
        for line, text in block.lines():
            own = _TYPED_NUMBER.match(unicodedata.normalize("NFKC", text) + " ")
            if own and not (block.number and line == block.line) and not own[1].isdigit() and not block.parent:
                typed.append((line, own[1], text))
        for line, number, text in typed:
            position += 1
            is_full = number.startswith(f"{requirement.number}.")
            ref = _normal(number) if is_full else f"{requirement.number}.{_normal(number)}"
            requirement.rendered.add(f"{requirement.number}.{position}")
            if not text.startswith("~~"):
                requirement.criteria.setdefault(ref, document.at(line, plain(text)[:1000]))
            requirement.rendered.add(ref)


def _citations(tasks: Document, order: list[str]) -> Iterator[tuple[str, Location]]:
    for block in tasks.blocks:
        text = unicodedata.normalize("NFKC", block.text) if block.kind != "code" else ""
        labels = list(_LABEL.finditer(text)) or [
            m for m in _ANY_LABEL.finditer(text) if not _NOT_A_REFERENCE.search(m[0])
        ]
        for label in labels:
            task = plain((block.parent or block).text).split(" _")[0][:300]
            place = tasks.at(block.line + text.count("\n", 0, label.start()), task)
            yield from ((ref, place) for ref in _listed(text.replace("_", " "), label.end(), order))


def _listed(text: str, position: int, order: list[str]) -> Iterator[str]:
    """References up to the first thing that is not one. "All" is none, and covers nothing."""
    while True:
        gap = _SEPARATOR.match(text, position)
        assert gap
        wraps = "\n" in gap[0] and not re.search(r"[,、]", gap[0])
        reference = _REFERENCE.match(text, gap.end())
        if not reference or wraps:
            return
        first, last = _normal(reference[1]), _normal(reference[2] or reference[1])
        yield from _spanned(first, last, order)
        position = reference.end()


def _spanned(first: str, last: str, order: list[str]) -> list[str]:
    parent, _, start = first.rpartition(".")
    last = f"{parent}.{last}" if parent and "." not in last else last
    other_parent, _, end = last.rpartition(".")
    if parent == other_parent and start.isdigit() and end.isdigit() and 0 <= int(end[:6]) - int(start[:6]) < 200:
        return [f"{parent}.{number}".lstrip(".") for number in range(int(start[:6]), int(end[:6]) + 1)]
    if first in order and last in order:
        return order[order.index(first) : order.index(last) + 1]
    return [first, last]
