"""The items of open-question sections, and whether each is still open."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from decisionpack.plans import vocabulary as words
from decisionpack.plans.markdown import Block, Document, plain

_MARKER = re.compile(words.MARKER, re.IGNORECASE)
_ASKS = re.compile(r"[?？]|(?:か|까|나요|인가|吗|嗎|呢)[。.]?$")
_NUMBERED = re.compile(r"(?:O?Q|question|open question|[\u3040-\ud7ff]{2,6})[ -]?\d+\b|\d+[.)] ", re.IGNORECASE)
_ARROW = re.compile(r"[?？]\W{0,3}\s*(?:→|->|=>|⇒)\s*(.+)|^\s*(?:→|->|=>|⇒)\s*(.+)", re.MULTILINE)
_YES_OR_NO = re.compile(
    r"(?:[?？]\**\s+(?:[-–—] )?|\n\s*)\**(?:yes|no|ja|nein|oui|non|sí|sim|não|да|нет)\**(?:[,.;:!]| [-–—]|$)", re.I
)
_OPTION = re.compile(
    r"\**(?:(?:option|opción|opção|вариант|方案|选项|選項|選択肢|옵션|案)\s?\w(?: ?\([^()]*\))?|\(?[A-Ea-e]\)|"
    r"[A-E]\.)\**\s?[:：.)-]?\**\s*(.+)",
    re.I,
)
_SHOUTED = re.compile(
    r"\*\*[^*]{1,60}\*\*|[(\[（【][^()\[\]]{1,40}[)\]）】]|\b[A-Z]{4,}\b|[✅✔✓☑]|(?:[-–—→]\s)[^.?]{1,25}(?:[:：.]|$)"
)


@dataclass
class Item:
    """`block` holds the question, and `body` is what stands beneath it."""

    block: Block
    text: str
    line: int
    body: list[Block] = field(default_factory=list)
    section: str = ""

    @property
    def everything(self) -> str:
        return "\n".join([self.text, *(block.text for block in self.body if block.kind != "code")])

    @property
    def question(self) -> str:
        advice = words.ADVICE_LABEL.search(self.text)
        return plain(self.text[: advice.start()] if advice and advice.start() else self.text)

    def advice(self) -> tuple[int, str] | None:
        for column, cell in self.block.cells.items():
            if words.ADVICE_COLUMN.search(column) and plain(cell).strip("-—"):
                return self.line, plain(cell)
        for block in (self.block, *self.body):
            for line, text in block.lines() if block.kind not in ("code", "row") else ():
                if line >= self.line and (label := words.ADVICE_LABEL.search(text)) and text[label.end() :].strip():
                    return line, plain(text[label.end() :])
        return None

    def alternatives(self) -> tuple[str, ...]:
        lines = [text for block in self.body for _, text in block.lines()]
        listed = [option[1] for text in lines if (option := _OPTION.fullmatch(text.strip()))]
        for block in self.body if not listed else ():
            if re.fullmatch(r"\W*options?\W*", block.text, re.IGNORECASE):
                listed = [child.text for child in block.children or self.body if child.kind == "item"]
        return tuple(map(plain, listed)) if len(listed) > 1 else ()


def question_items(document: Document) -> Iterator[tuple[Item, bool]]:
    """Each item of each question section, and whether it is open."""
    for title, blocks in _sections(document):
        # "Unknowns to research" are the agent's own homework, not questions for a person.
        is_homework = re.search(r"\b(?:to|for) (?:research|investigate)\b|^research", title, re.IGNORECASE)
        closed = (
            words.SETTLED.search(words.STILL_OPEN.sub("", title)) or words.WITH_ANSWERS.search(title) or is_homework
        )
        for item in _items(blocks, questions_only=bool(words.OTHER_TOPIC.search(title))):
            item.section = title
            if not words.NOTHING.match(item.question.lstrip("(（✅ ")) or _ASKS.search(item.question):
                yield item, _says_it_is_open(item) if closed else not is_answered(item)


def is_answered(item: Item) -> bool:
    if item.block.kind == "row":
        return _row_is_answered(item.block)
    text = item.everything
    if item.block.checked or re.match(r"\W*~~", item.text) or re.search(r"~~\W*$", item.text.split("\n")[0]):
        return True
    for label in words.ANSWER_LABEL.finditer(text):
        answer = plain(text[label.end() :].split("\n")[0])
        is_an_option = label[0].strip("*_ :") == "A" and re.search(r"(?m)^\W*(?:\w+ )?B\W", text)
        if (
            not is_an_option
            and not words.STILL_OPEN.match(answer.lstrip("[(❓⏳🔴🟡⚠️ "))
            and not _MARKER.search(answer)
        ):
            return True
    if any(
        not words.STILL_OPEN.search(arrow[1] or arrow[2]) and not words.ADVICE_LABEL.search(arrow[0])
        for arrow in _ARROW.finditer(text)
    ):
        return True
    shouted = [part for part in _SHOUTED.findall(text) if not _ASKS.search(part)]
    beneath = [block.text for block in item.body if not _ASKS.search(block.text)]
    return bool(_YES_OR_NO.search(text)) or any(map(_reports_settled, shouted + beneath))


def _reports_settled(part: str) -> bool:
    return bool(words.SETTLED.match(part.strip("*([（【-–—→ "))) and not words.STILL_OPEN.search(part[:40])


def _says_it_is_open(item: Item) -> bool:
    remark = re.split(r"[?？]|[-–—:：]\s", item.everything, maxsplit=1)[-1]
    return not is_answered(item) and bool(words.STILL_OPEN.match(plain(remark)))


def _row_is_answered(row: Block) -> bool:
    cells = {column: plain(cell).strip("-—–? ") for column, cell in row.cells.items()}
    if "~~" in row.text:
        return True
    for column, cell in cells.items():
        if words.STATUS_COLUMN.search(column) and cell:
            return not words.STILL_OPEN.search(cell) and bool(
                words.SETTLED.search(cell) or words.ANSWER_COLUMN.match(cell)
            )
    answers = (
        cell for column, cell in cells.items() if words.ANSWER_COLUMN.match(column) and cell != _question_cell(row)
    )
    return (
        "**Resolved**" in row.text
        or any(cell and not words.STILL_OPEN.match(cell) for cell in answers)
        or any(map(_reports_settled, cells.values()))
    )


def _question_cell(row: Block) -> str:
    cells = [plain(cell) for cell in row.cells.values()]
    named = [plain(cell) for column, cell in row.cells.items() if words.QUESTION_COLUMN.search(column)]
    worded = [cell for cell in cells if not re.fullmatch(r"[\w#]{0,4}[-.]?\d*", cell, re.ASCII)]
    return next(
        iter([cell for cell in cells if _ASKS.search(cell)] + [cell for cell in named if cell in worded] + worded), ""
    )


def _is_a_question_title(text: str) -> bool:
    title = plain(text)
    if (
        len(title) > 90
        or _ASKS.search(title)
        or re.match(r"(?:task|scenario|requirement|step|test)\b", title, re.IGNORECASE)
    ):
        return False
    return bool(words.QUESTION_HEADING.search(re.sub(r"^[\W\d]+|\W+$", "", title)) or _MARKER.search(title))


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
        _MARKER.search(heading.text) and re.search(r"\b(?:resolv|resolut|extract|research)", heading.text, re.I)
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
        if block in taken or block.kind == "code":
            continue
        found = list(_items_of(block, blocks[index + 1 :] if block.kind != "item" else []))
        for item in found:
            taken.update(item.body)
            asks = _ASKS.search(item.question) or words.STILL_OPEN.search(item.text) or _NUMBERED.match(item.question)
            if item.question.strip("[]. ") and (asks or not questions_only) and not _is_placeholder(item.question):
                yield item


def _is_placeholder(text: str) -> bool:
    return bool(re.fullmatch(r"\[[^\]]*\]|<[^>]*>|\{[^}]*\}|TB[DC]|TODO|[.…]+", text)) and not _MARKER.search(text)


def _items_of(block: Block, following: list[Block]) -> Iterator[Item]:
    text = plain(block.text)
    if block.kind == "row":
        yield Item(block, _question_cell(block), block.line)
    elif block.kind == "item":
        only_groups = not _ASKS.search(text) and sum(bool(_ASKS.search(child.text)) for child in block.children) > 1
        if not only_groups:
            yield Item(block, block.text, block.line, list(block.descendants()))
    elif block.kind == "heading":
        body = [other for other in following if block in other.headings]
        lists_questions = sum(
            other.kind == "item" and not other.parent and bool(_ASKS.search(other.text)) for other in body
        )
        opens_in_prose = bool(body) and body[0].kind == "paragraph" and bool(_ASKS.search(body[0].text))
        if words.SETTLED.search(words.STILL_OPEN.sub("", text)) and not _ASKS.search(text):
            yield Item(block, f"~~{block.text}~~", block.line, body)
        elif _ASKS.search(text) or ((_NUMBERED.match(text) or opens_in_prose) and not lists_questions):
            asked = f": {body[0].text.splitlines()[0]}" if opens_in_prose and not _ASKS.search(text) else ""
            yield Item(block, block.text + asked, block.line, body)
    else:
        yield from _in_a_paragraph(block, following)


def _in_a_paragraph(block: Block, following: list[Block]) -> Iterator[Item]:
    lines = block.text.split("\n")
    starts = [at for at, line in enumerate(lines) if _ASKS.search(plain(line)) or _NUMBERED.match(plain(line))]
    starts = [at for at in starts if not words.ANSWER_LABEL.match(lines[at])]
    if len(starts) == 1 and not lines[0].startswith("[!"):
        starts = [0]
    for start, end in zip(starts, [*starts[1:], None], strict=False):
        body = []
        for other in following if end is None else ():
            labelled = words.ANSWER_LABEL.match(other.text) or words.ADVICE_LABEL.match(other.text)
            if not labelled and (other.kind != "item" or _ASKS.search(other.text)):
                break
            body.append(other)
        yield Item(block, "\n".join(lines[start:end]), block.line + start, body)
