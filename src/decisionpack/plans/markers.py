"""`[NEEDS CLARIFICATION]` markers, in their many forms. Most lines with those words are template text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from decisionpack.plans import vocabulary as words
from decisionpack.plans.markdown import Block, plain

_PHRASE = re.compile(words.MARKER, re.IGNORECASE)
_CLOSERS = {"[": "]", "(": ")", "【": "】", "（": "）", "［": "］"}
_OPENS = re.compile(r"([\[(【（［])[\s*_⚠️❓]*$")
_LEADS_ON = re.compile(r"[*_]*\s*(?:#?\d+\s*)?(?:[:：]|[-–—]+\s|[(（])\s*")
_FIELD = re.compile(r"\s*(?:[-*] )?\*\*[^*\n]{2,60}(?:\*\*\s*[:：]|[:：]\*\*)")
_REQUIREMENT = re.compile(r"\b(?:[A-Z]{1,4}-\d+|MUST|SHALL)\b")
_PLACEHOLDER = re.compile(r"\[(?:e\.g\.|domain-specific|if applicable|例)|\bor NEEDS CLARIFICATION\]")
_PROSE_FENCES = ("", "text", "txt", "markdown", "md")


@dataclass(frozen=True)
class Marker:
    """`question` is what stands inside the marker, and `around` its sentence with `___` where the marker was."""

    line: int
    question: str
    around: str
    after: str


def markers_in(block: Block) -> Iterator[Marker]:
    if block.kind == "code" and block.language not in _PROSE_FENCES:
        return
    text, done = block.text, 0
    for phrase in _PHRASE.finditer(text):
        if phrase.start() < done:
            continue
        line_start = text.rfind("\n", 0, phrase.start()) + 1
        start, done, question, bracketed = _extent(text, phrase, line_start)
        line_end = text.find("\n", done) % (len(text) + 1)
        before, after = text[line_start:start], text[done:line_end]
        if not _is_live(block, phrase[0], question, before, after, bracketed=bracketed):
            continue
        if not plain(before) and block.kind == "item":
            before = text[:start]
        around = plain(f"{before} ___ {after}".replace("** ___ **", " ___ ")).strip("→-| ")
        yield Marker(block.line + text.count("\n", 0, phrase.start()), plain(question), around, text[done:])


def marker_spans(text: str, line_start: int, line_end: int) -> list[tuple[int, int]]:
    """Where the markers that begin on one line start and end."""
    extents = (_extent(text, phrase, line_start) for phrase in _PHRASE.finditer(text, line_start, line_end))
    return [(start, end - (text[end - 1] == "\r")) for start, end, _, _ in extents]


def _extent(text: str, phrase: re.Match[str], line_start: int) -> tuple[int, int, str, bool]:
    """Where the marker starts and ends, its question, and whether it is in brackets."""
    opening = _OPENS.search(text, max(line_start, phrase.start() - 8), phrase.start())
    # In Chinese and Japanese, the same words in round brackets are everyday prose.
    if opening and (opening[1] not in "(（" or phrase[0].isascii() or _LEADS_ON.match(text, phrase.end())):
        depth = 1
        for at in range(phrase.end(), min(len(text), phrase.end() + 3000)):
            depth += (text[at] == opening[1]) - (text[at] == _CLOSERS[opening[1]])
            if not depth:
                inside = text[phrase.end() : at]
                lead = _LEADS_ON.match(inside)
                return opening.start(), at + 1, inside[lead.end() :] if lead and "(" not in lead[0] else inside, True
    lead = _LEADS_ON.match(text, phrase.end())
    end = next((at for at in range(lead.end(), len(text)) if text[at] in "\n|"), len(text)) if lead else phrase.end()
    question = text[lead.end() : end].strip() if lead else ""
    return phrase.start(), end, question.rstrip(")）") if lead and lead[0].strip("*_ ") in "(（" else question, False


def _is_live(block: Block, phrase: str, question: str, before: str, after: str, *, bracketed: bool) -> bool:
    question = plain(question)
    if before.count("~~") % 2 or _PLACEHOLDER.search(before + phrase + after[:1]):
        return False
    if question and words.TEMPLATE_QUESTION.fullmatch(question.strip("<>?？")):
        return False
    if question and bracketed:
        return not words.SETTLED.match(question) and not re.search(r"(?:e\.g\.|[Ee]xample)[,:]?\W*$", before)
    if block.kind in ("code", "heading") or before.count("`") % 2:
        return False
    in_a_requirement = _REQUIREMENT.search(before)
    if not in_a_requirement and words.ABOUT_MARKERS.search(f"{before} {after}"):
        return False
    stands_apart = not plain(after).strip(".。;|*_ ") or after.lstrip("* ").startswith("|")
    if bracketed:
        says_none = re.search(
            r"(?:\b(?:no|all|any|zero|without|with|use)|无|没有|所有|すべての|全ての)\W*$", before, re.IGNORECASE
        )
        opens = not plain(before).strip("→-:：| ") or before.rstrip("* ").endswith((":", "：", "?", "？", "|"))
        return not says_none and bool(in_a_requirement or stands_apart or opens) and bool(plain(before + after))
    if not (phrase.isupper() and phrase.isascii()) or block.checked is not None:
        return False
    ends_a_field = stands_apart and (_FIELD.match(before) or block.kind == "row" or in_a_requirement)
    return bool(question or ends_a_field) and not re.search(r"\b(?:no|all|any|each)\W*$", before, re.IGNORECASE)
