"""`[NEEDS CLARIFICATION]` markers, in their many forms. Most lines with those words are template text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from decisionpack.plans import vocabulary as words
from decisionpack.plans.markdown import Block, plain

_CLOSERS = {"[": "]", "(": ")", "【": "】", "（": "）", "［": "］"}
_OPENS = re.compile(r"([\[(【（［])[\s*_⚠️❓]*$")
_LEADS_ON = re.compile(r"[*_]*\s*(?:#?\d+\s*)?(?:[:：]|[-–—]+\s|[(（])\s*")
_FIELD = re.compile(r"\s*(?:[-*] )?\*\*[^*\n]{2,60}(?:\*\*\s*[:：]|[:：]\*\*)")
_REQUIREMENT = re.compile(r"\b(?:[A-Z]{1,4}-\d+|MUST|SHALL)\b")
_PLACEHOLDER = re.compile(r"\[(?:e\.g\.|domain-specific|if applicable|例)|\bor NEEDS CLARIFICATION\]")
# "how long? Admins MUST…": without brackets, the marker ends where the next statement begins.
_NEXT_STATEMENT = re.compile(r"[?？.](?= [A-Z][^?？\n|]{0,300}(?:\.(?:\s|$)|\b(?:MUST|SHALL)\b))|(?=[\n|])|$")
_CONTEXT = 2000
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
    text, done, line, counted = block.text, 0, block.line, 0
    for phrase in words.ANY_MARKER.finditer(text):
        if phrase.start() < done:
            continue
        nearest = max(phrase.start() - _CONTEXT, 0)
        line_start = max(text.rfind("\n", nearest, phrase.start()) + 1, nearest)
        line, counted = line + text.count("\n", counted, phrase.start()), phrase.start()
        start, done, question, bracketed = _extent(text, phrase, line_start)
        before, after = text[line_start:start], text[done : done + _CONTEXT].partition("\n")[0]
        if not _is_live(block, phrase[0], question, before, after, bracketed=bracketed):
            continue
        if not plain(before) and block.kind == "item":
            before = text[nearest:start]
        around = plain(f"{before} ___{after and full_stop_of(text[start:done])} {after}".replace("** ___ **", " ___ "))
        around = around.strip("→-| ")
        yield Marker(line, plain(question), around, text[done : done + _CONTEXT])


def marker_spans(text: str, line_start: int, line_end: int) -> list[tuple[int, int, str]]:
    """Where the markers that begin on one line start and end, and their questions."""
    phrases = (
        phrase for phrase in words.ANY_MARKER.finditer(text, line_start, line_end + 40) if phrase.start() < line_end
    )
    extents = (_extent(text, phrase, line_start) for phrase in phrases)
    return [(start, end - (text[end - 1] == "\r"), plain(question)) for start, end, question, _ in extents]


def full_stop_of(marker: str) -> str:
    """A marker without brackets takes the end of its sentence with it."""
    return "." if marker.endswith(("?", ".")) else ""


def without_markers(line: str) -> str:
    for start, end, _ in reversed(marker_spans(line, 0, len(line))):
        line = f"{line[:start]} {line[end:]}"
    return line


def _extent(text: str, phrase: re.Match[str], line_start: int) -> tuple[int, int, str, bool]:
    """Where the marker starts and ends, its question, and whether it is in brackets."""
    opening = _OPENS.search(text, max(line_start, phrase.start() - 8), phrase.start())
    # In Chinese and Japanese, the same words in round brackets are everyday prose.
    if opening and (opening[1] not in "(（" or phrase[0].isascii() or _LEADS_ON.match(text, phrase.end())):
        depth, brackets = 1, re.compile(f"[{re.escape(opening[1] + _CLOSERS[opening[1]])}]")
        for bracket in islice(brackets.finditer(text, phrase.end(), phrase.end() + 3000), 40):
            at = bracket.start()
            depth += 1 if bracket[0] == opening[1] else -1
            if not depth:
                inside = text[phrase.end() : at]
                lead = _LEADS_ON.match(inside)
                return opening.start(), at + 1, inside[lead.end() :] if lead and "(" not in lead[0] else inside, True
    lead = _LEADS_ON.match(text, phrase.end())
    ending = _NEXT_STATEMENT.search(text, lead.end(), lead.end() + _CONTEXT) if lead else None
    end = ending.end() if ending else phrase.end()
    question = text[lead.end() : end].strip() if lead else ""
    return phrase.start(), end, question.rstrip(")）") if lead and lead[0].strip("*_ ") in "(（" else question, False


def _is_live(block: Block, phrase: str, question: str, before: str, after: str, *, bracketed: bool) -> bool:
    question = plain(question)
    if before.count("~~") % 2 or _PLACEHOLDER.search(before + phrase + after[:1]):
        return False
    if question and words.TEMPLATE_QUESTION.fullmatch(question.strip("<>?？")):
        return False
    if question and bracketed:
        return not words.reports_settled(question) and not re.search(r"(?:e\.g\.|[Ee]xample)[,:]?\W*$", before)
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
    ends_a_field = stands_apart and (_FIELD.match(before) or block.kind in ("row", "header") or in_a_requirement)
    return bool(question or ends_a_field) and not re.search(r"\b(?:no|all|any|each)\W*$", before, re.IGNORECASE)
