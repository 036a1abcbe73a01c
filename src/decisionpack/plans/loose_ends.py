"""What a document leaves open in passing: a TBD in a sentence, or an assumption that is said to be unconfirmed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from decisionpack.formats.clarifications import NOTE
from decisionpack.language.clauses import sentences
from decisionpack.language.words import shortened
from decisionpack.plans import vocabulary as words
from decisionpack.plans.answers import gist
from decisionpack.plans.markdown import Block, plain
from decisionpack.plans.open_items import is_a_part_to_come

_BOOKKEEPING = re.compile(
    r"\W*(?:plans?|reviewers?|owner|author|approv\w+|assignee|date|status|version|purpose)\W*$", re.I
)
_LONGEST_LINE = 3000
# A sentence with fewer words of substance needs its heading.
_STANDS_ALONE = 6


@dataclass(frozen=True)
class LooseEnd:
    """`why` is the evidence that it needs no answer."""

    line: int
    quote: str
    sentence: str
    section: str
    topic: str
    cell: str
    why: str
    is_an_assumption: bool


def loose_ends(block: Block, *, is_research: bool) -> Iterator[LooseEnd]:
    is_a_part = block.kind == "heading" and is_a_part_to_come(plain(block.text))
    if block.kind not in ("paragraph", "item", "row") and not is_a_part:
        return
    title = plain(block.headings[-1].text) if block.headings else ""
    is_assumed = "assum" in f"{title} {block.text[:200]}".casefold() or "[assum" in block.text.casefold()
    for line, whole in block.lines():
        text = whole[:_LONGEST_LINE]
        if not is_assumed and not words.MAY_BE_UNDECIDED.search(text):
            continue
        prose = re.sub(r"~~[^~]*~~", "", words.without_code(text))
        cue = words.UNDECIDED.search(prose) or (words.UNCONFIRMED.search(prose) if is_assumed else None)
        # In research, the tag only grades a source.
        if not cue and not is_research:
            cue = words.ASSUMED.search(prose)
        # OpenSpec writes this placeholder itself.
        if not cue or (title == "Purpose" and (prose.startswith("TBD") or "Purpose: TBD" in prose)):
            continue
        said = plain(text)
        sentence = next((part.text for part in sentences(said) if cue[0] in part.text), said)
        leans = len(gist(sentence)) < _STANDS_ALONE or sentence.startswith(("This ", "It "))
        column, cell = next(((name, plain(cell)) for name, cell in block.cells.items() if cue[0] in cell), ("", ""))
        label = column.partition(" ")[0] if cell == cue[0] else plain(prose[: cue.start()])
        topic = title if leans and not said.startswith(title) else ""
        cell, why = cell and f"{column} {cell}", _why_settled(block, label)
        yield LooseEnd(line, said[:1000], sentence, title, topic, cell, why, cue.re is not words.UNDECIDED)


def _why_settled(block: Block, label: str) -> str:
    if note := NOTE.search(block.text) or re.search(r"\*\*Resolved\*\*.*", block.text):
        return f"It says “{shortened(note[0], 160)}”."
    if block.checked:
        return "It is ticked."
    return "It is a blank in the document's own bookkeeping." if _BOOKKEEPING.match(label) else ""
