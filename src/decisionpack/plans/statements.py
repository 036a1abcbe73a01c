"""What a document asserts: requirements, choices, limits, fields and answers. The conflict detector compares these."""

import re
from collections.abc import Iterator
from functools import lru_cache

from decisionpack.formats.clarifications import NOTE
from decisionpack.model import Statement
from decisionpack.plans import vocabulary as words
from decisionpack.plans.answers import clarifications
from decisionpack.plans.markdown import Block, Document, plain

_LABEL = re.compile(r"\*\*([^*\n]{2,50}?)(?:\*\*\s?[:：]|[:：]\*\*)|([^\W\d][\w /-]{1,40})[:：](?=\s|$)")
_NORMATIVE = re.compile(r"\b(?:MUST|SHALL|must|shall)\b|^\W*[A-Z]{2,4}-\d+|必须|必須|应当|해야")
_SCENARIO = re.compile(r"\W*(?:given|when|then|and|as an?)\b", re.IGNORECASE)
_CHOICES_SECTION = re.compile(
    r"decision|technical context|stack|technolog|architecture|constraint|what changes", re.IGNORECASE
)
_FIELD = re.compile(r"`?([A-Za-z_]\w*)`?\??\s*(?:[:(]|-)\s*`?([A-Za-z][\w<>\[\]]*(?: ?\([\d, ]+\))?)")
_FIELD_TYPES = re.compile(
    r"string|text|varchar|int|number|float|decimal|bool|uuid|date|timestamp|enum|json|array", re.IGNORECASE
)
_ASSERTS_NOTHING = ("quickstart.md", "readme.md")
_LONGEST = 600
# Layouts that mark their requirements and choices. In any other, each sentence may be one.
_STRUCTURED = ("spec-kit", "kiro", "openspec")


def statements_in(document: Document, layout: str) -> Iterator[Statement]:
    if (
        document.name in _ASSERTS_NOTHING
        or document.is_a_template
        or re.search(r"checklist|analy[sz]|report", document.path.rpartition(document.module)[2], re.I)
    ):
        return
    answered = {known.place.line: known for known in clarifications(document)}
    aside = False
    for block in document.blocks:
        if block.kind == "heading" or (block.kind == "paragraph" and not block.parent):
            aside = False
        if known := answered.get(block.line):
            yield Statement(
                module=document.module,
                text=known.answer[:_LONGEST],
                topic=known.topic,
                is_an_answer=True,
                location=known.place,
            )
        elif block.kind in ("paragraph", "item", "row") and _is_asserted(block, layout):
            for line, text in _sentences(block):
                label = _LABEL.match(text)
                if label and block.kind == "paragraph":
                    aside = bool(words.NOT_ASSERTED.search(label[1] or label[2]))
                if not aside and (said := _statement(document, block, text, layout)):
                    topic = plain(block.headings[-1].text) if block.headings else ""
                    yield Statement(module=document.module, text=said, topic=topic, location=document.at(line))


def _is_asserted(block: Block, layout: str) -> bool:
    if not _section_asserts(tuple(heading.text for heading in block.headings if heading.level > 1), layout):
        return False
    owner: Block | None = block
    while owner:
        if (
            (label := _LABEL.match(owner.text))
            and owner.kind == "item"
            and words.NOT_ASSERTED.fullmatch(label[1] or label[2])
        ):
            return False
        owner = owner.parent
    return True


@lru_cache(maxsize=64)
def _section_asserts(headings: tuple[str, ...], layout: str) -> bool:
    titles = [
        title for title in map(plain, headings) if not re.match(r"(?:requirement|scenario|user story)\b", title, re.I)
    ]
    if any(words.NOT_ASSERTED.search(title) or words.QUESTION_HEADING.search(title) for title in titles):
        return False
    return layout != "adr" or any(
        re.search(r"decision|proposal|[决決][定策]|entscheid", title, re.I) for title in titles
    )


def _sentences(block: Block) -> Iterator[tuple[int, str]]:
    """A paragraph of "**Label**: value" lines holds one statement in each line."""
    parts: list[tuple[int, str]] = []
    for line, text in block.lines():
        if parts and not _LABEL.match(text):
            parts[-1] = parts[-1][0], f"{parts[-1][1]} {text}"
        else:
            parts.append((line, text))
    return iter(parts)


def _statement(document: Document, block: Block, text: str, layout: str) -> str:
    # What `apply` wrote is a decision's echo, and no statement of the plan's own.
    said = plain(NOTE.sub("", text))
    if (
        len(said) > _LONGEST
        or "~~" in text
        or (document.has_markers and words.ANY_MARKER.search(said))
        or said.endswith(("?", "？", ":"))
        or "[e.g." in said
        or text.startswith("![")
    ):
        return ""
    if document.name == "data-model.md" and block.headings and (field := _FIELD.match(said.replace(" | ", ": ", 1))):
        entity = re.sub(r"^[\d. ]+|\s*\(.*|^Entity: ", "", plain(_entity_heading(block).text))
        kind = "array" if field[2].endswith("[]") else field[2]
        return f"{entity.replace(' ', '')}.{field[1]} has the type {kind}" if _FIELD_TYPES.match(field[2]) else ""
    if block.kind == "row" or (_SCENARIO.match(said) and "SHALL" not in said):
        return ""
    is_a_choice = words.ANSWER_LABEL.match(text) or (
        block.headings and _CHOICES_SECTION.search(block.headings[-1].text)
    )
    is_set_up = document.name == "tasks.md" and re.search(
        r"\b(?:set ?up|configure|install|initiali[sz]e)\b", said, re.IGNORECASE
    )
    return said if _NORMATIVE.search(said) or is_a_choice or is_set_up or layout not in _STRUCTURED else ""


def _entity_heading(block: Block) -> Block:
    generic = re.compile(r"fields|attributes|properties|columns|schema", re.IGNORECASE)
    return next(
        (heading for heading in reversed(block.headings) if not generic.search(heading.text)), block.headings[-1]
    )
