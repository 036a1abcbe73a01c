"""Writing answers into spec documents in their own convention, so that other tools stop asking."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from decisionpack.binding.answer_text import with_answer, with_answer_replaced
from decisionpack.binding.owed import Owed
from decisionpack.formats.clarifications import asked, clarification
from decisionpack.formats.edits import Edit, edited
from decisionpack.formats.text import read_text
from decisionpack.model import Entry, Location, now


def edits_for(root: Path, owed: Sequence[Owed]) -> tuple[list[Edit], list[str]]:
    """The edits, and why any file is left alone. Overruled statements are for a writer: no rule rewords safely."""
    by_file: dict[str, list[Owed]] = defaultdict(list)
    for debt in owed:
        if debt.kind != "overrules":
            by_file[debt.place.path].append(debt)
    edits, refusals = [], []
    for path, debts in by_file.items():
        if read_text(root / path, path).warnings:
            refusals.append(
                f"{path} is not valid UTF-8, so nothing was written to it. Save it as UTF-8, and try again."
            )
        else:
            edits.append(edited(root, path, partial(_with_answers, debts, path)))
    return [edit for edit in edits if edit.changes], refusals


def without_the_old(text: str, place: Location, old: Entry, entry: Entry) -> tuple[str, int]:
    """`text` with what `old` wrote brought up to date, and the first line that changes. 0 if none does."""
    new = entry if entry.answer and entry.decision and entry.decision.binds else None
    text, line = (text, 0) if old.question.is_reviewed else with_answer_replaced(text, place, old, new)
    bullet = re.search(rf"^{re.escape(clarification(old))}[ \t]*(\r?\n|\Z)", text, re.MULTILINE)
    if not bullet or (new and clarification(new) == clarification(old)):
        return text, line
    text = text[: bullet.start()] + (clarification(new) + bullet[1] if new else "") + text[bullet.end() :]
    return text, line or text.count("\n", 0, bullet.start()) + 1


def _with_answers(owed: list[Owed], path: str, text: str) -> str:
    answers = [debt for debt in owed if debt.kind == "answers"]
    for debt in sorted(answers, key=lambda debt: -debt.place.line):
        if not debt.entry.question.is_reviewed:
            text = with_answer(text, debt.place.line, debt.entry)
    for debt in owed:
        if debt.earlier:
            text, _ = without_the_old(text, debt.earlier[1], debt.earlier[0], debt.entry)
    # A reviewed point has no marker to replace, so its answer stands only here.
    is_a_spec = path.rpartition("/")[2] == "spec.md" and "openspec/" not in path
    entries = {debt.entry.uid: debt.entry for debt in answers if is_a_spec or debt.entry.question.is_reviewed}
    bullets = [
        clarification(entry) for entry in entries.values() if not (entry.question.is_reviewed and asked(entry) in text)
    ]
    return _with_clarifications(text, bullets, "\r\n" if "\r\n" in text else "\n") if bullets else text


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
            *([""] * (2 - text.endswith("\n")) if at == len(text) else []),
            "## Clarifications",
            "",
            session,
            "",
            *bullets,
            "",
            *([""] * (at < len(text))),
        ]
    return text[:at] + newline.join(lines) + text[at:]
