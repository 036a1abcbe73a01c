"""Why an item is set aside: a tick, a strike-through, a field, a tag or a heading says that it is settled.

Each function returns the evidence in words, or nothing. Running text settles no item, though it can keep one open.
"""

import re

from decisionpack.formats.clarifications import NOTE
from decisionpack.language.words import shortened
from decisionpack.plans import vocabulary as words
from decisionpack.plans.markdown import Block, Document, plain
from decisionpack.plans.open_items import ASKS, Item, question_cell

# "**Resolved**", "[closed]" or a check mark. `words.reports_settled` says whether it holds a status.
_TAG = re.compile(r"\*\*([^*]{1,60})\*\*|[(\[（【]([^()\[\]]{1,40})[)\]）】]|([✅✔✓☑])")
_AGREED = re.compile(r"(?:yes|no|accepted|approved|implemented)(?:$|\W\W|\W$)", re.IGNORECASE)
_SECOND_OPTION = re.compile(r"^\W{0,9}(?:\w+ )?B\W", re.MULTILINE)
# "These defaults resolve every [NEEDS CLARIFICATION] marker below."
_COVERS_ALL = re.compile(
    r"""(?:the|these|this)\ (?:(?!(?:will|must|should|shall|may|to|not|never)\b)\w+\ ){1,3}
    (?:resolv|answer|settl|supersed)e?[sd]?\ (?:all|every|each)\ """,
    re.IGNORECASE | re.VERBOSE,
)
_HOMEWORK = re.compile(r"\b(?:to|for) (?:research|investigate)\b|^research", re.IGNORECASE)
# "**Status**: Implemented"
_FINISHED = re.compile(
    r"""^[\s>*_|\#-]{0,8} status [*_ ]* (?:[:：|]|\n+) [^\w\n]{0,8}
    ((?:implemented|completed?|done|shipped|closed|superseded|abandoned|cancell?ed|rejected|obsolete)\b[^\n]{0,60})""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_TOP_OF_A_DOCUMENT = 1500
_LONGEST_ITEM = 5000


def why_answered(item: Item) -> str:
    """By what stands in the item, or beneath it."""
    if item.block.kind == "row":
        return _why_a_row_is(item.block)
    if item.block.checked:
        return "It is ticked."
    if re.match(r"\W{0,9}~~", item.text) or item.text.split("\n")[0].rstrip(" .*").endswith("~~"):
        return "It is struck out, or under a heading that closes it."
    text = item.everything[:_LONGEST_ITEM]
    if fields := [label for label in words.ANSWER_LABEL.finditer(text) if _is_a_field(label)]:
        return _says(text[fields[0].start() :]) if all(map(_settles, fields)) else ""
    tags = ("".join(parts) for parts in _TAG.findall(text))
    return next((_says(tag) for tag in tags if words.reports_settled(tag)), "")


def why_its_section_settles(item: Item) -> str:
    if _HOMEWORK.search(item.section):
        return f"It stands under “{item.section}”, which is an agent's own homework."
    remark = re.split(r"[?？]|[-–—:：]\s", item.everything, maxsplit=1)[-1]
    lists_answers = words.WITH_ANSWERS.search(item.section) and not ASKS.search(item.text)
    if (lists_answers or words.titles_settled(item.section)) and words.is_an_answer(plain(remark)):
        return f"It stands under “{item.section}”."
    return ""


def why_its_heading_settles(block: Block) -> str:
    titles = (plain(heading.text) for heading in block.headings[1:])
    title = next(filter(words.titles_settled, titles), "")
    return title and f"It stands under “{title}”."


def why_all_markers_are(document: Document) -> str:
    """The Clarifications section may state that it covers every marker."""
    for block in document.blocks:
        is_a_clarification = any(plain(heading.text).casefold() == "clarifications" for heading in block.headings)
        if is_a_clarification and _COVERS_ALL.match(plain(block.text)) and words.ANY_MARKER.search(block.text):
            return f"{document.at(block.line)} says “{shortened(plain(block.text), 160)}”"
    return ""


def why_a_document_is_closed(document: Document) -> str:
    status = _FINISHED.search(document.source, 0, _TOP_OF_A_DOCUMENT)
    if not status or words.STILL_OPEN.search(status[1]):
        return ""
    return f"The document's status is “{plain(status[1])}”."


def _is_a_field(label: re.Match[str]) -> bool:
    """It opens a line, follows an arrow, is bold, or is a note that `apply` wrote."""
    before = label.string[: label.start()].rpartition("\n")[2].rstrip()
    is_our_note = before.endswith("(") and NOTE.match(label.string, label.start() - 1)
    opens_a_line = not any(map(str.isalnum, before))
    return bool(opens_a_line or before.endswith(("→", "->")) or label[0].startswith(("**", "__")) or is_our_note)


def _settles(field: re.Match[str]) -> bool:
    name = field[0].strip("*_ :\n").casefold()
    value = plain(field.string[field.end() :].partition("\n")[0])
    if name.startswith("status"):
        return words.reports_settled(value.lstrip("[(")) or bool(_AGREED.match(value))
    is_an_option = name == "a" and _SECOND_OPTION.search(field.string)
    return not is_an_option and words.is_an_answer(value)


def _says(text: str) -> str:
    first_line = text.strip().partition("\n")[0]
    return f"It says “{shortened(plain(first_line), 160)}”."


def _why_a_row_is(row: Block) -> str:
    cells = {column: plain(cell).strip("-—–? ") for column, cell in row.cells.items()}
    if "~~" in row.text:
        return "It is struck out."
    if "**Resolved**" in row.text:
        return _says(row.text[row.text.index("**Resolved**") :])
    for column, cell in cells.items():
        if words.STATUS_COLUMN.search(column) and cell:
            is_settled = words.reports_settled(cell) or words.ANSWER_COLUMN.match(cell)
            return f"Its status is “{cell}”." if is_settled else ""
    question = question_cell(row).strip("-—–? ")
    for column, cell in cells.items():
        if words.ANSWER_COLUMN.match(column) and cell not in ("", question) and words.is_an_answer(cell):
            return _says(cell)
    return ""
