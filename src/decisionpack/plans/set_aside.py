"""Why an item looks settled. Each function returns the evidence in words, or nothing: when unsure, an item is open."""

import re

from decisionpack.language.words import shortened
from decisionpack.plans import vocabulary as words
from decisionpack.plans.markdown import Block, Document, plain
from decisionpack.plans.open_items import ASKS, Item, question_cell

_ARROW = re.compile(r"[?？]\W{0,3}\s*(?:→|->|=>|⇒)\s*(.+)|^\s*(?:→|->|=>|⇒)\s*(.+)", re.MULTILINE)
_YES_OR_NO = re.compile(
    r"(?:[?？]\**\s+(?:[-–—] )?|\n\s*)\**(?:yes|no|ja|nein|oui|non|sí|sim|não|да|нет)\**(?:[,.;:!]| [-–—]|$)", re.I
)
_SHOUTED = re.compile(
    r"\*\*[^*]{1,60}\*\*|[(\[（【][^()\[\]]{1,40}[)\]）】]|\b[A-Z]{4,}\b|[✅✔✓☑]|(?:[-–—→]\s)[^.?]{1,25}(?:[:：.]|$)"
)
_ALL_ANSWERED = re.compile(r"\b(?:all|every|each|both)\b", re.IGNORECASE)
_SETTLES = re.compile(r"\b(?:resolv|answer|settl|clarifi|address|supersed)(?:e|es|ed|s)?\b", re.IGNORECASE)
_ONLY_DEMANDS = re.compile(
    r"\b(?:must|should|shall|will|needs? to|to be|before|until|once|when|if|not|no|ensure|except)\b", re.I
)
_FINISHED = re.compile(
    r"^[\s>*_|#-]{0,8}status[*_ ]*(?:[:：|]|\n+)[^\w\n]{0,8}"
    r"((?:implemented|completed?|done|shipped|closed|superseded|abandoned|cancell?ed|rejected|obsolete)\b[^\n]{0,60})",
    re.IGNORECASE | re.MULTILINE,
)
_TOP_OF_A_DOCUMENT = 1500


def why_answered(item: Item) -> str:
    """By what stands in the item, or beneath it."""
    if item.block.kind == "row":
        return _why_a_row_is(item.block)
    text = item.everything[:5000]
    if item.block.checked:
        return "It is ticked."
    if re.match(r"\W{0,9}~~", item.text) or item.text.split("\n")[0].rstrip(" .*").endswith("~~"):
        return "It is struck out, or under a heading that closes it."
    for label in words.ANSWER_LABEL.finditer(text):
        if _is_an_answer(label, text):
            return _says(text[label.start() :])
    for arrow in _ARROW.finditer(text):
        if not words.STILL_OPEN.search(arrow[1] or arrow[2]) and not words.ADVICE_LABEL.search(arrow[0]):
            return _says(arrow[1] or arrow[2])
    # A yes and a no together are the options.
    if len(verdicts := list(_YES_OR_NO.finditer(text))) == 1:
        return _says(text[verdicts[0].start() :].lstrip("?？\n"))
    remarks = [*_SHOUTED.findall(text), *(block.text for block in item.body)]
    return next((_says(remark) for remark in remarks if not ASKS.search(remark) and _is_a_status(remark)), "")


def why_its_section_settles(item: Item) -> str:
    remark = re.split(r"[?？]|[-–—:：]\s", item.everything, maxsplit=1)[-1]
    if words.STILL_OPEN.match(plain(remark)):
        return ""
    if words.titles_settled(item.section) or (words.WITH_ANSWERS.search(item.section) and not ASKS.search(item.text)):
        return f"It stands under “{item.section}”."
    if re.search(r"\b(?:to|for) (?:research|investigate)\b|^research", item.section, re.IGNORECASE):
        return f"It stands under “{item.section}”, which is an agent's own homework."
    return _says(item.preamble) if _settles_all(item.preamble) else ""


def why_its_heading_settles(block: Block) -> str:
    titles = (plain(heading.text) for heading in block.headings[1:])
    title = next((title for title in titles if words.titles_settled(title) or _resolves_markers(title)), "")
    return title and f"It stands under “{title}”."


def why_all_markers_are(document: Document) -> str:
    """A sentence such as "These defaults resolve every marker below". A checklist or an instruction is none."""
    for block in document.blocks:
        if block.kind in ("paragraph", "item") and block.checked is None and words.ANY_MARKER.search(block.text):
            points_at_them = re.search(r"\b(?:below|above|these|this (?:spec|document))\b", block.text, re.IGNORECASE)
            under_answers = any(
                re.match(r"\W*clarifications", heading.text, re.IGNORECASE) for heading in block.headings
            )
            if (points_at_them or under_answers) and _settles_all(words.ANY_MARKER.sub("", block.text)):
                return f"{document.at(block.line)} says “{shortened(plain(block.text), 160)}”"
    return ""


def why_a_document_is_closed(document: Document) -> str:
    status = _FINISHED.search(document.source, 0, _TOP_OF_A_DOCUMENT)
    return (
        f"The document's status is “{plain(status[1])}”." if status and not words.STILL_OPEN.search(status[1]) else ""
    )


def _settles_all(text: str) -> bool:
    return any(
        _ALL_ANSWERED.search(sentence) and _SETTLES.search(sentence) and not _ONLY_DEMANDS.search(sentence)
        for sentence in re.split(r"[.;]\s", text[:1000])
        if not ASKS.search(sentence) and not _SETTLES.match(sentence.lstrip("*_ "))
    )


def _resolves_markers(title: str) -> bool:
    return bool(words.ANY_MARKER.search(title) and re.search(r"\bresol", title, re.IGNORECASE))


def _is_an_answer(label: re.Match[str], text: str) -> bool:
    name, answer = label[0].strip("*_ :\n").casefold(), plain(text[label.end() :].split("\n")[0]).lstrip("[(❓⏳🔴🟡⚠️ ")
    if name.startswith("status"):
        return words.reports_settled(answer) or bool(
            re.match(r"(?:yes|no|accepted|approved|implemented)(?:$|\W\W|\W$)", answer, re.I)
        )
    is_an_option = name == "a" and re.search(r"(?m)^\W{0,9}(?:\w+ )?B\W", text)
    return not is_an_option and not words.STILL_OPEN.match(answer) and not words.ANY_MARKER.search(answer)


def _is_a_status(remark: str) -> bool:
    return words.reports_settled(remark.strip("*([（【-–—→ "))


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
            is_settled = words.SETTLED.search(cell) or words.ANSWER_COLUMN.match(cell)
            return f"Its status is “{cell}”." if is_settled and not words.STILL_OPEN.search(cell) else ""
    question = question_cell(row).strip("-—–? ")
    for column, cell in cells.items():
        is_an_answer = words.ANSWER_COLUMN.match(column) and not words.STILL_OPEN.match(cell)
        if cell not in ("", question) and (is_an_answer or _is_a_status(cell)):
            return _says(cell)
    return ""
