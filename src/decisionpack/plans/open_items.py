"""The items of open-question sections, and those that carry their own mark: a number such as Q1, or "(Open)"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from decisionpack.plans import vocabulary as words
from decisionpack.plans.markdown import Block, Document, plain

ASKS = re.compile(r"[?？]|(?:か|까|나요|인가|吗|嗎|呢)[。.]?$")
_NUMBERED = re.compile(r"(?:O?Q|question|open question|[\u3040-\ud7ff]{2,6})[ -]?\d+\b|\d+[.)] ", re.IGNORECASE)
_ENDS_IN_TBD = re.compile(r"(?<=\S) ?(?:\(TBD\)|\[TBD\]|[:—–-] TBD)$", re.IGNORECASE)
# "Is it free? Yes, always", "Who packs? → We do" or "Who packs? Decision: we do"
_REMARK = re.compile(r"[?？] (?:[-–—] )?(?:(?:→|->|=>|Decision:|Answer:) |(?=(?:Yes|No)\b[,.;:!]))([^?？]+)$")
_OPTION = re.compile(
    r"\**(?:(?:option|opción|opção|вариант|方案|选项|選項|選択肢|옵션|案)\s?\w(?: ?\([^()]*\))?|\(?[A-Ea-e]\)|"
    r"[A-E]\.)\**\s?[:：.)-]?\**\s*(.+)",
    re.I,
)
# "Q1: Which port?", and not the quarter in "Q1: Launch".
_LABELLED = re.compile(r"(?:O?Q-?|Question )\d+(?: ?\([^()]{1,30}\))? ?[:：.)—–-].*[?？]")
# "(Open) Port", "Port [Open]" or "Port (Open): 80 or 8080". Inside a sentence, it may be the name of a state.
_TAG = r"[(\[](?:Open|OPEN)[)\]]"
_TAGGED = re.compile(rf"^{_TAG}:? | {_TAG}(?=[.。]?$| ?[:：|—–-])|(?<=[?？]) (?i:{_TAG})$")
_MAY_BE_MARKED = re.compile(rf"(?:Q-?|Question )\d|(?i:{_TAG})")
# Running text answers the questions of such a section, or somebody other than the owner does.
_NOT_ASKED_OF_THE_OWNER = re.compile(
    r"\b(?:FAQs?|Q ?& ?As?|frequently|answers|troubleshooting|survey|questionnaire|interview|quiz)\b", re.IGNORECASE
)
_MOST_FOLLOWING = 200


@dataclass
class Item:
    """`block` holds the question, and `body` is what stands beneath it."""

    block: Block
    text: str
    line: int
    body: list[Block] = field(default_factory=list)
    section: str = ""
    # What it stands under, such as the "Postcards:" above several questions.
    topic: str = ""
    # The section's own prose.
    preamble: str = ""
    # Otherwise it stands under an ordinary heading, and its tag is no part of the question.
    is_in_a_section: bool = True

    @property
    def everything(self) -> str:
        return "\n".join([self.text, *(block.text for block in self.body if block.kind != "code")])

    @property
    def question(self) -> str:
        advice = words.ADVICE_LABEL.search(self.text)
        question = plain(self.text[: advice.start()] if advice and advice.start() else self.text)
        return question if self.is_in_a_section else _TAGGED.sub("", question)

    def advice(self) -> tuple[int, str] | None:
        for column, cell in self.block.cells.items():
            if words.ADVICE_COLUMN.search(column) and plain(cell).strip("-—"):
                return self.line, plain(cell)
        for block in (self.block, *self.body):
            for line, text in block.lines() if block.kind not in ("code", "row") else ():
                if line >= self.line and (label := words.ADVICE_LABEL.search(text)) and text[label.end() :].strip():
                    return line, plain(text[label.end() :])
        # What follows the question may be its answer. A person confirms that.
        remark = _REMARK.search(plain(self.text))
        if remark and words.is_an_answer(remark[1]):
            return self.line, remark[1]
        return None

    def alternatives(self) -> tuple[str, ...]:
        lines = [text for block in self.body for _, text in block.lines()]
        listed = [option[1] for text in lines if (option := _OPTION.fullmatch(text.strip()))]
        for block in self.body if not listed else ():
            if re.fullmatch(r"\W*options?\W*", block.text, re.IGNORECASE):
                listed = [child.text for child in block.children or self.body if child.kind == "item"]
        return tuple(map(plain, listed)) if len(listed) > 1 else self._plain_alternatives()

    def _plain_alternatives(self) -> tuple[str, ...]:
        """Sub-items that are all "Yes: …" and "No: …", or short names under a question that asks which."""
        listed = [plain(child.text) for child in self.block.children if child.kind == "item"]
        listed = [text for text in listed if not (words.ANSWER_LABEL.match(text) or words.ADVICE_LABEL.match(text))]
        asks_which = re.search(r"\b(?:which|what|options?)\b", self.text, re.IGNORECASE) and ASKS.search(self.text)
        are_names = asks_which and all(len(text.split()) <= 8 and not re.search(r"[?？:：]", text) for text in listed)
        are_sides = all(re.match(r"(?:yes|no)\b", text, re.IGNORECASE) for text in listed)
        return tuple(listed) if len(listed) > 1 and (are_names or are_sides) else ()


def question_items(document: Document) -> Iterator[Item]:
    sections = list(_sections(document))
    if _MAY_BE_MARKED.search(document.source):
        yield from _marked_items(document.blocks, {block for _, blocks in sections for block in blocks})
    for title, blocks in sections:
        preamble = next((plain(block.text) for block in blocks[:1] if block.kind == "paragraph"), "")
        questions_only = is_a_part_to_come(title) or bool(words.OTHER_TOPIC.search(title))
        for item in _items(blocks, questions_only=questions_only):
            item.section, item.preamble = title, preamble
            parent = item.block.parent
            item.topic = plain(parent.text).rstrip(":：") if parent and not _is_a_label(parent.text) else ""
            if not words.NOTHING.match(item.question.lstrip("(（✅ ")) or ASKS.search(item.question):
                yield item


def _marked_items(blocks: list[Block], taken: set[Block]) -> Iterator[Item]:
    """Outside the question sections, whose blocks are `taken`."""
    for index, block in enumerate(blocks):
        if block in taken or block.kind in ("code", "header") or not _MAY_BE_MARKED.search(block.text):
            continue
        if block.kind == "heading" and _is_a_question_title(block.text):
            continue
        for item in _marked_in(block, blocks[index + 1 : index + _MOST_FOLLOWING]):
            taken.update([item.block, *item.body])
            item.is_in_a_section = False
            item.section = plain(block.headings[-1].text) if block.headings else ""
            if not _is_placeholder(item.question):
                yield item


def _marked_in(block: Block, following: list[Block]) -> Iterator[Item]:
    is_for_others = any(_NOT_ASKED_OF_THE_OWNER.search(heading.text) for heading in block.headings[1:])
    starts = [
        at
        for at, line in enumerate(map(plain, block.text.split("\n")))
        if _TAGGED.search(line) or (_LABELLED.match(line) and not is_for_others)
    ]
    if not starts:
        return
    if block.kind == "heading":
        body = [other for other in following if block in other.headings]
        listed = [] if ASKS.search(block.text) else list(_items(body, questions_only=True))
        yield from listed or [Item(block, block.text, block.line, body)]
    elif block.kind == "paragraph":
        yield from _cut_at(starts, block, following)
    else:
        yield from _items_of(block, [])


def is_a_part_to_come(title: str) -> bool:
    """Such as "Phase 3: Rollout (TBD)". That is one loose end, and the steps beneath it are no questions."""
    subject, marks = _ENDS_IN_TBD.subn("", title)
    return bool(marks) and not _is_a_question_title(subject)


def question_cell(row: Block) -> str:
    cells = [plain(cell) for cell in row.cells.values()]
    named = [plain(cell) for column, cell in row.cells.items() if words.QUESTION_COLUMN.search(column)]
    worded = [cell for cell in cells if not re.fullmatch(r"[\w#]{0,4}[-.]?\d*", cell, re.ASCII)]
    return next(
        iter([cell for cell in cells if ASKS.search(cell)] + [cell for cell in named if cell in worded] + worded), ""
    )


def _is_a_question_title(text: str) -> bool:
    title = plain(text)
    if (
        len(title) > 90
        or ASKS.search(title)
        or re.match(r"(?:task|scenario|requirement|step|test)\b", title, re.IGNORECASE)
    ):
        return False
    return bool(words.QUESTION_HEADING.search(re.sub(r"^[\W\d]+|\W+$", "", title)) or words.ANY_MARKER.search(title))


def _sections(document: Document) -> Iterator[tuple[str, list[Block]]]:
    """Sections under a heading, and lists under a label such as "**Open questions:**"."""
    titled: dict[Block, list[Block]] = {}
    for index, block in enumerate(document.blocks):
        owner = next((heading for heading in block.headings if heading in titled), None)
        if owner:
            titled[owner].append(block)
        elif block.kind == "heading":
            # A document's own title names its subject, unless it is nothing but "Open questions".
            is_title = block.level == 1 and index == 0 and len(plain(block.text).split()) > 3
            if _is_a_question_title(block.text) and not is_title and not _about_markers(block):
                titled[block] = []
        elif block.kind in ("paragraph", "item") and _is_a_label(label := block.text.rpartition("\n")[2]):
            yield plain(label), list(block.descendants()) or _list_after(document.blocks, index)
    yield from ((plain(heading.text), blocks) for heading, blocks in titled.items())


def _about_markers(heading: Block) -> bool:
    return bool(
        words.ANY_MARKER.search(heading.text)
        and re.search(r"\b(?:resolv|resolut|extract|research)", heading.text, re.I)
    )


def _is_a_label(text: str) -> bool:
    is_short = len(text.split()) <= 5 and (
        text.rstrip("*_ ").endswith((":", "：")) or re.fullmatch(r"\*\*[^*]+\*\*", text)
    )
    return (
        bool(is_short) and _is_a_question_title(text) and not re.search(r"extract|identify|list", text, re.IGNORECASE)
    )


def _list_after(blocks: list[Block], index: int) -> list[Block]:
    end = index + 1
    while (
        blocks[index].kind == "paragraph"
        and end < len(blocks)
        and (blocks[end].kind in ("item", "row") or blocks[end].parent)
    ):
        end += 1
    return blocks[index + 1 : end]


def _items(blocks: list[Block], *, questions_only: bool) -> Iterator[Item]:
    taken: set[Block] = set()
    for index, block in enumerate(blocks):
        if block in taken or block.kind in ("code", "header"):
            continue
        found = list(
            _items_of(
                block, blocks[index + 1 : index + _MOST_FOLLOWING] if block.kind in ("heading", "paragraph") else []
            )
        )
        for item in found:
            taken.update(item.body)
            is_wanted = not questions_only or _asks(item)
            if is_wanted and item.question.strip("[]. ") and not _is_placeholder(item.question):
                yield item


def _asks(item: Item) -> bool:
    if ASKS.search(re.sub(r'"[^"]*"|“[^”]*”', "", item.question)):
        return True
    looks_open = words.STILL_OPEN.search(item.text) or _NUMBERED.match(item.question)
    return bool(looks_open and (not words.OTHER_TOPIC.match(item.question) or words.UNDECIDED.search(item.text)))


def _is_placeholder(text: str) -> bool:
    return bool(re.fullmatch(r"\[[^\]]*\]|<[^>]*>|\{[^}]*\}|TB[DC]|TODO|[.…]+", text)) and not words.ANY_MARKER.search(
        text
    )


def _items_of(block: Block, following: list[Block]) -> Iterator[Item]:
    text = plain(block.text)
    if block.kind == "row":
        yield Item(block, question_cell(block), block.line)
    elif block.kind == "item":
        only_groups = not ASKS.search(text) and sum(bool(ASKS.search(child.text)) for child in block.children) > 1
        if not only_groups:
            yield Item(block, block.text, block.line, list(block.descendants()))
    elif block.kind == "heading":
        body = [other for other in following if block in other.headings]
        lists_questions = sum(
            other.kind == "item" and not other.parent and bool(ASKS.search(other.text)) for other in body
        )
        opens_in_prose = bool(body) and body[0].kind == "paragraph" and bool(ASKS.search(body[0].text))
        if words.titles_settled(text) and not ASKS.search(text):
            yield Item(block, f"~~{block.text}~~", block.line, body)
        elif ASKS.search(text) or ((_NUMBERED.match(text) or opens_in_prose) and not lists_questions):
            asked = f": {body[0].text.splitlines()[0]}" if opens_in_prose and not ASKS.search(text) else ""
            yield Item(block, block.text + asked, block.line, body)
    else:
        yield from _in_a_paragraph(block, following)


def _in_a_paragraph(block: Block, following: list[Block]) -> Iterator[Item]:
    lines = block.text.split("\n")
    starts = [at for at, line in enumerate(lines) if ASKS.search(plain(line)) or _NUMBERED.match(plain(line))]
    starts = [at for at in starts if not words.ANSWER_LABEL.match(lines[at])]
    if len(starts) == 1 and not lines[0].startswith("[!"):
        starts = [0]
    return _cut_at(starts, block, following)


def _cut_at(starts: list[int], block: Block, following: list[Block]) -> Iterator[Item]:
    """An item from each of these lines of a paragraph. The last one takes the answer or the options that follow."""
    lines = block.text.split("\n")
    for start, end in zip(starts, [*starts[1:], None], strict=False):
        body = []
        for other in following if end is None else ():
            labelled = words.ANSWER_LABEL.match(other.text) or words.ADVICE_LABEL.match(other.text)
            if not labelled and (other.kind != "item" or ASKS.search(other.text)):
                break
            body.append(other)
        yield Item(block, "\n".join(lines[start:end]), block.line + start, body)
