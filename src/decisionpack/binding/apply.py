"""Writing answers into spec documents in their own convention, so that other tools stop asking."""

import re
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import partial
from pathlib import Path

from decisionpack.binding.owed import Owed
from decisionpack.formats.clarifications import answer_of, asked, clarification
from decisionpack.formats.edits import Edit, edited
from decisionpack.language.words import FUNCTION_WORDS
from decisionpack.model import RECORD_STATUS, Entry, now
from decisionpack.plans import vocabulary as words
from decisionpack.plans.adr import STATE_PATTERNS
from decisionpack.plans.markers import marker_spans

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


def edits_for(root: Path, owed: Sequence[Owed]) -> list[Edit]:
    """Overruled statements are left to a writer, since no rule can reword a sentence safely."""
    by_file: dict[str, list[Owed]] = defaultdict(list)
    for one in owed:
        if one.kind == "answers":
            by_file[one.place.path].append(one)
    edits = (edited(root, path, partial(_with_answers, answers, path)) for path, answers in by_file.items())
    return [edit for edit in edits if edit.changes]


def _with_answers(owed: list[Owed], path: str, text: str) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    for one in sorted(owed, key=lambda one: -one.place.line):
        if not one.entry.question.is_reviewed:
            lines = _LINE.findall(text)
            start = sum(map(len, lines[: one.place.line - 1]))
            end = start + len(lines[one.place.line - 1].rstrip())
            text = _answered(text, start, end, one.entry)
    # A reviewed point has no marker to replace, so its answer stands only here.
    is_a_spec = path.rpartition("/")[2] == "spec.md" and "openspec/" not in path
    bullets = []
    for entry in {one.entry.uid: one.entry for one in owed if is_a_spec or one.entry.question.is_reviewed}.values():
        earlier = re.search(rf"^{re.escape(asked(entry))}[^\r\n]*", text, re.MULTILINE)
        if earlier and entry.question.is_reviewed:
            text = text[: earlier.start()] + clarification(entry) + text[earlier.end() :]
        else:
            bullets.append(clarification(entry))
    return _with_clarifications(text, bullets, newline) if bullets else text


def _answered(text: str, start: int, end: int, entry: Entry) -> str:
    answer, is_a_value = answer_of(entry), bool(entry.meaning[1])
    line = text[start:end]
    if entry.question.source.found_as == "undecided":
        status = RECORD_STATUS.get(entry.meaning[0])
        pattern = next((pattern for pattern in STATE_PATTERNS.values() if pattern.search(line)), None)
        return text[:start] + pattern.sub(status, line, count=1) + text[end:] if status and pattern else text
    answer = answer.replace("|", "\\|") if line.lstrip().startswith("|") else answer
    if spans := marker_spans(text, start, end):
        first, last = max(
            spans, key=lambda span: SequenceMatcher(None, text[slice(*span)], entry.question.source.text).ratio()
        )
        before = text[start:first].split()
        fills_a_blank = (
            is_a_value and before and (before[-1].casefold() in FUNCTION_WORDS or before[-1].rstrip("*").endswith(":"))
        )
        return text[:first] + (answer if fills_a_blank else f"(Decision: {answer})") + text[last:]
    if line.lstrip().startswith("|"):
        cells = line.rstrip("| ").split("|")
        open_cell = next(
            (at for at, cell in enumerate(cells) if words.STILL_OPEN.fullmatch(cell.strip(" *🔴🟡❓⏳"))), None
        )
        cells[-1 if open_cell is None else open_cell] = (
            f"{cells[-1] if open_cell is None else ''} **Resolved**: {answer} "
        )
        return f"{text[:start]}{'|'.join(cells).rstrip()} |{text[end:]}"
    return f"{text[:end]} **Answer**: {answer}{text[end:]}"


def _with_clarifications(text: str, bullets: list[str], newline: str) -> str:
    session = f"### Session {now().astimezone():%Y-%m-%d}"
    section = re.search(r"^## +Clarifications\b.*?(?=^#{1,2} |\Z)", text, re.MULTILINE | re.DOTALL)
    if section:
        at = section.start() + len(re.sub(r"(?:\s|^---)*\Z", "", section[0], flags=re.MULTILINE))
        is_today = re.findall(r"^### .*?(?=\s*$)", section[0], re.MULTILINE)[-1:] == [session]
        lines = ["", *([] if is_today else ["", session, ""]), *bullets]
    else:
        headings = re.finditer(r"^## +(?!Execution Flow|⚡|Overview|Summary)", text, re.MULTILINE)
        at = next((one.start() for one in headings if text.count("```", 0, one.start()) % 2 == 0), len(text))
        lines = [
            *([""] * 2 if at == len(text) else []),
            "## Clarifications",
            "",
            session,
            "",
            *bullets,
            "",
            *([""] * (at < len(text))),
        ]
    return text[:at] + newline.join(lines) + text[at:]
