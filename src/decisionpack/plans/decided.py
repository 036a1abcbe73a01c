"""What a project has already decided, as its documents put it. Only a person adopts it."""

import re
from collections.abc import Iterable, Iterator

from decisionpack.model import Stated
from decisionpack.plans import vocabulary as words
from decisionpack.plans.answers import clarifications
from decisionpack.plans.guides import scope_of
from decisionpack.plans.markdown import Block, Document, plain
from decisionpack.plans.readers import adr

_LONGEST = 2000
_STRUCK_OUT = re.compile(r"~~(?=\S)[^~]++~~|<(del|s)>[^<]*+</\1>")
_HIDDEN = {ord("*"): 0xE000, ord("_"): 0xE001, ord("~"): 0xE002}
_FIRM_IN_CAPITALS = re.compile(r"\b(?:MUST|SHALL|NEVER|ALWAYS|DO NOT)\b|必须|必須|禁止|不得|严禁")
# "Never query the index from a route", or "Use tabs; don't use spaces".
_FIRM_ORDER = re.compile(r"(?:^\W*|[.,:;!—–] +)(?:always|do not|don['’]t)\b|\b(?:must|never)\b", re.IGNORECASE)
# Its items mean nothing without it: "Log tokens", under "Never".
_FIRM_HEADING = re.compile(
    r"\W*(?:you )?(?:never|always|do not|don['’]?ts?|must(?: not)?|forbidden)(?: do)?\W*", re.IGNORECASE
)
_ABOUT_THE_DOCUMENT = re.compile(r"governance|amendment|versioning policy|sync impact|治理|修订", re.IGNORECASE)
_GSD_DECISIONS = re.compile(r"^<decisions>\s*$.*?^</decisions>", re.MULTILINE | re.DOTALL)
_LEFT_OPEN = re.compile(r"discretion|deferred|open|folded", re.IGNORECASE)
_NUMBER = re.compile(r"(D\d*-\d+\w?)\W{0,3}\s+")
_OUR_GUIDANCE = re.compile(r"^<!-- decisionpack:begin -->.*?^<!-- decisionpack:end -->", re.MULTILINE | re.DOTALL)
_CHOICE_COLUMN = re.compile(r"(?:choice|chosen|selected|decision made|resolution)$")
_DECISION_COLUMN = re.compile(rf"(?:key |design )?{adr.DECISION_WORD}$")
_REASON_COLUMN = re.compile(r"rationale|reason|why|justification|理由")
_TOPIC_COLUMN = re.compile(r"topic|area|question|concern|category|aspect|item|component")


def in_a_plan(document: Document, layout: str) -> Iterator[Stated]:
    return _unless_assumed(document, _stated_in(document, layout))


def _unless_assumed(document: Document, found: Iterable[Stated]) -> Iterator[Stated]:
    """What an agent marked as assumed is an open question, since no person has decided it."""
    for stated in found:
        line = document.lines[stated.place.line - 1] if stated.place else ""
        if not words.marks_an_assumption(f"{line}\n{stated.text}"):
            yield stated


def _stated_in(document: Document, layout: str) -> Iterator[Stated]:
    if document.is_a_template:
        return
    if layout == "adr":
        yield from _of_a_record(document)
        return
    if layout == "constitution":
        yield from _firm_rules(document, ())
        return
    # A feature's answers are about that feature.
    modules = (document.module,) if layout in ("spec-kit", "kiro", "openspec") else ()
    for known in clarifications(document):
        yield Stated(text=known.answer, topic=known.topic, modules=modules, place=known.place)
    yield from _of_gsd(document)
    for row in (block for block in document.blocks if block.kind == "row"):
        yield from (stated.but(modules=modules) for stated in _of_a_row(document, row))


def in_instructions(document: Document) -> Iterator[Stated]:
    """AGENTS.md, CLAUDE.md or a host's rule file."""
    ours = _lines_within(_OUR_GUIDANCE, document)
    found = _firm_rules(document, scope_of(document.path, document.front_matter))
    return (stated for stated in _unless_assumed(document, found) if stated.place and stated.place.line not in ours)


def _of_a_record(document: Document) -> Iterator[Stated]:
    record = adr.read_record(document)
    headings = (block for block in document.blocks if block.kind == "heading" and block.level > 1)
    heading = next((block for block in headings if adr.names_the_decision(plain(block.text))), None)
    if record.stands:
        body = [block for block in document.section(heading) if block.kind != "code"] if heading else []
        end = next(
            (
                at
                for at, block in enumerate(body)
                if block.kind == "heading" and adr.AFTER_THE_DECISION.search(block.text)
            ),
            None,
        )
        line = body[0].line if body else record.line
        yield Stated(
            text=_words_of(body[:end]) or record.title, topic=f"{record.name}: {record.title}", place=document.at(line)
        )


def _firm_rules(document: Document, paths: tuple[str, ...]) -> Iterator[Stated]:
    taken: set[Block] = set()
    for at, block in enumerate(document.blocks):
        text = plain(_STRUCK_OUT.sub("", block.text))
        titles = [plain(heading.text) for heading in block.headings if heading.level > 1]
        is_firm = _FIRM_IN_CAPITALS.search(text) or _FIRM_ORDER.search(text)
        # A ticked box is a task.
        is_a_rule = block.kind in ("item", "paragraph") and block.checked is None and not text.endswith(("?", "？"))
        is_a_firm_heading = block.kind == "heading" and _FIRM_HEADING.fullmatch(text)
        if is_a_firm_heading and (listed := _list_after(document.blocks[at + 1 :])):
            taken.update(listed)
            topic = "".join(titles[-1:])
            yield Stated(text=_words_of([block, *listed]), topic=topic, paths=paths, place=document.at(block.line))
        elif (
            is_firm
            and is_a_rule
            and block not in taken
            and not any(map(_ABOUT_THE_DOCUMENT.search, titles))
            and not words.NOT_ASSERTED.match(text)
        ):
            listed = _list_after(document.blocks[at + 1 :]) if block.kind == "paragraph" else list(block.descendants())
            leads_in = text.endswith((":", "："))
            if leads_in and not listed:  # What it demands is in a table or a code block.
                continue
            body = [block, *listed] if leads_in else [block]
            taken.update(body)
            yield Stated(text=_words_of(body), topic="".join(titles[-1:]), paths=paths, place=document.at(block.line))


def _list_after(blocks: list[Block]) -> list[Block]:
    return blocks[: next((at for at, block in enumerate(blocks) if block.kind != "item"), len(blocks))]


def _of_gsd(document: Document) -> Iterator[Stated]:
    lines = _lines_within(_GSD_DECISIONS, document)
    for block in document.blocks if lines else ():
        title = plain(block.headings[-1].text) if block.headings else ""
        number = _NUMBER.match(plain(block.text))
        is_a_decision = not block.parent and (block.kind == "item" or (block.kind == "paragraph" and number))
        if block.line in lines and is_a_decision and not _LEFT_OPEN.search(title):
            text = _words_of([block, *block.descendants()]).removesuffix("</decisions>").strip()
            topic = f"{number[1]}: {title}" if number else title
            yield Stated(text=text[number.end() :] if number else text, topic=topic, place=document.at(block.line))


def _of_a_row(document: Document, row: Block) -> Iterator[Stated]:
    def cell(column: re.Pattern[str]) -> str:
        return next((_as_written(text) for name, text in row.cells.items() if column.match(name)), "")

    decision, choice, status = cell(_DECISION_COLUMN), cell(_CHOICE_COLUMN), cell(words.STATUS_COLUMN)
    text = choice or decision
    is_open = (
        words.STILL_OPEN.search(status) or words.STILL_OPEN.match(text.lstrip("[")) or words.ANY_MARKER.search(text)
    )
    is_over = "~~" in row.text or any(
        adr.STATE_PATTERNS[state].search(status) for state in ("undecided", "rejected", "superseded")
    )
    if decision and len(text) > 2 and not (is_open or is_over or text.startswith("[")):
        topic = decision if choice else cell(_TOPIC_COLUMN)
        yield Stated(text=text, topic=topic, reason=cell(_REASON_COLUMN), place=document.at(row.line))


def _lines_within(pattern: re.Pattern[str], document: Document) -> range:
    found = pattern.search(document.source)
    return range(*(document.source.count("\n", 0, offset) + 1 for offset in found.span())) if found else range(0)


def _as_written(text: str) -> str:
    """Without emphasis and what is struck out, though a star in code is no emphasis."""
    protected = re.sub(r"`[^`]*+`", lambda code: code[0].translate(_HIDDEN), text)
    return plain(_STRUCK_OUT.sub("", protected)).translate({hidden: mark for mark, hidden in _HIDDEN.items()})


def _words_of(blocks: list[Block]) -> str:
    lines = (("- " if at and block.kind == "item" else "") + _as_written(block.text) for at, block in enumerate(blocks))
    text = "\n".join(line for line in lines if line.strip("- "))
    return text if len(text) <= _LONGEST else text[:_LONGEST].rpartition(" ")[0] + " …"
