"""How an answer is written at the place that asked for it, and how it is found there again."""

import re
from difflib import SequenceMatcher
from itertools import pairwise

from decisionpack.formats.clarifications import answer_of, note
from decisionpack.language.blanks import filler_after, fits_after
from decisionpack.model import RECORD_STATUS, Entry, Location, Origin
from decisionpack.plans import vocabulary as words
from decisionpack.plans.markdown import parse_markdown
from decisionpack.plans.markers import full_stop_of, marker_spans
from decisionpack.plans.readers.adr import STATE_PATTERNS

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_CELL_END = re.compile(r"`[^`]*`|\\\||(\|)")
# How much of the text before an answer must still be there, for the answer to be known as ours.
_ANCHOR = 30
_LONGEST_ITEM = 1500


def with_answer(text: str, line: int, entry: Entry) -> str:
    lines = _LINE.findall(text)
    start = sum(map(len, lines[: line - 1]))
    said = lines[line - 1].rstrip()
    end = start + len(said)
    if entry.question.origin is Origin.UNDECIDED_RECORD:
        return text[:start] + _with_status(said, entry) + text[end:]
    if span := _own_marker(text, start, end, entry):
        written = _in_place_of_a_marker(text[start : span[0]], span[2], entry)
        return text[: span[0]] + written + full_stop_of(text[span[0] : span[1]]) + text[span[1] :]
    if _is_a_row(said):
        return text[:start] + _row_with_answer(said, entry) + text[end:]
    last, kind = _end_of_item(text, line)
    end = sum(map(len, lines[: last - 1])) + len(lines[last - 1].rstrip())
    blank_line = 2 * (lines[last - 1][len(lines[last - 1].rstrip("\r\n")) :] or "\n")
    return f"{text[:end]}{blank_line if kind == 'heading' else ' '}{_beside(said, entry)}{text[end:]}"


def with_answer_replaced(text: str, place: Location, old: Entry, new: Entry | None) -> tuple[str, int]:
    """Replace what `old` wrote at `place` with `new`'s answer, or with the question again. Returns its line, or 0.

    Nothing is stored for this: what was written follows from the old decision, so any clone can find it.
    """
    for anchor, written, replacement in _renderings(place, old, new):
        space = "" if replacement else r"\s*"
        found = re.search(rf"{anchor}({space}{re.escape(written)})(?![\w-])", text)
        if found and replacement != written:
            line = text.count("\n", 0, found.end(1)) + 1
            return text[: found.start(1)] + replacement + text[found.end(1) :], line
    return text, 0


def _renderings(place: Location, old: Entry, new: Entry | None) -> list[tuple[str, str, str]]:
    """Each form in which `old` may stand: a pattern for what precedes it, its text, and what replaces that."""
    quote = place.quote
    if old.question.origin is Origin.UNDECIDED_RECORD:
        status, original = RECORD_STATUS.get(old.meaning[0]), _status_in(quote)
        replacement = RECORD_STATUS.get(new.meaning[0], original) if new else original
        return [(r"(?i:status)[\W_]{1,12}", status, replacement)] if status and original else []
    if span := _own_marker(quote, 0, len(quote), old):
        before, marker = quote[: span[0]], quote[span[0] : span[1]]
        # Not its id, which may have changed, nor another marker, which may have been answered.
        anchor = re.escape(re.split(r"\d\W*:|[\]】]", before)[-1][-_ANCHOR:] or before[-_ANCHOR:])
        stop = full_stop_of(marker)
        replacement = _in_place_of_a_marker(before, span[2], new) + stop if new else marker
        # The last two are how the first release wrote it.
        forms = (_in_place_of_a_marker(before, span[2], old) + stop, f"(Decision: {answer_of(old)})", answer_of(old))
        return [(anchor, form, replacement) for form in forms]
    opening = r"\W+".join(re.findall(r"[^\W_]+", old.question.source.text.rpartition(": ")[2])[:5])
    near = rf"(?i:{opening})[\s\S]{{0,{_LONGEST_ITEM}}}?"
    in_a_cell = f"**Resolved**: {_escaped(answer_of(old))}"
    return [
        (near, _beside(quote, old), _beside(quote, new) if new else ""),
        (near, in_a_cell, f"**Resolved**: {_escaped(answer_of(new))}" if new else "Open"),
    ]


def _own_marker(text: str, start: int, end: int, entry: Entry) -> tuple[int, int, str] | None:
    def likeness(span: tuple[int, int, str]) -> float:
        return SequenceMatcher(None, span[2].casefold(), entry.question.source.text.casefold()).ratio()

    return max(marker_spans(text, start, end), key=likeness, default=None)


def _in_place_of_a_marker(before: str, question: str, entry: Entry) -> str:
    """The value itself only where it surely fits. Otherwise the sentence is finished, and the decision follows."""
    assert entry.decision
    if entry.meaning[1] and fits_after(before, answer_of(entry), is_listed=not entry.decision.text):
        written = answer_of(entry)
    else:
        written = f"{filler_after(before)} {note(entry, question.partition(' - ')[0])}".lstrip()
    return _escaped(written) if _is_a_row(before) else written


def _beside(said: str, entry: Entry) -> str:
    is_in_passing = not re.search(r"[?？]", said) and (words.UNDECIDED.search(said) or words.UNCONFIRMED.search(said))
    return note(entry) if is_in_passing else f"**Answer**: {answer_of(entry)}"


def _with_status(line: str, entry: Entry) -> str:
    status, original = RECORD_STATUS.get(entry.meaning[0]), _status_in(line)
    return line.replace(original, status, 1) if status and original else line


def _status_in(line: str) -> str:
    return next((found[0] for pattern in STATE_PATTERNS.values() if (found := pattern.search(line))), "")


def _end_of_item(text: str, line: int) -> tuple[int, str]:
    """The last line of a question that may be wrapped, and the kind of its block."""
    for block in parse_markdown("", "", re.sub(r"\r\n?", "\n", text)).blocks:
        own = dict(block.lines())
        if line in own:
            # A paragraph may hold one question in each line.
            ends = (
                at for at in own if at >= line and block.kind == "paragraph" and re.search(r"[?？.。]\W*$", own[at])
            )
            return next(ends, max(own)), block.kind
    return line, ""


def _is_a_row(line: str) -> bool:
    return line.lstrip(" >").startswith("|")


def _row_with_answer(row: str, entry: Entry) -> str:
    bounds = [mark.start() for mark in _CELL_END.finditer(row) if mark[1]]
    cells = list(pairwise(bounds if bounds[-1] == len(row) - 1 else [*bounds, len(row)]))
    answer = f"**Resolved**: {_escaped(answer_of(entry))}"
    for start, end in cells:
        if words.STILL_OPEN.fullmatch(row[start + 1 : end].strip(" *🔴🟡❓⏳")):
            return f"{row[: start + 1]} {answer} {row[end:]}"
    end = cells[-1][1]
    return f"{row[:end].rstrip()} {answer} {row[end:]}"


def _escaped(text: str) -> str:
    return text.replace("|", "\\|")
