"""A module's open questions: each asked once, with all of its places and any answer that the plan proposes."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from decisionpack.model import Finding, Location, Severity, fingerprint, unique
from decisionpack.plans import vocabulary as words
from decisionpack.plans.answers import REQUIREMENT_ID, KnownAnswer, clarifications, decisions, gist, overlap
from decisionpack.plans.markdown import Block, Document, plain
from decisionpack.plans.markers import Marker, markers_in
from decisionpack.plans.open_items import Item, is_answered, question_items

_SAME_QUESTION = 0.7
_ANSWERS_IT = 0.6
_BARE_MARKER = re.compile(rf"[\[(【]?{words.MARKER}[\])】]?[:：]?", re.IGNORECASE)
_LEADING_ID = re.compile(r"(?:(?:O?Q|question)[ -]?\d*|\d+)\s?[:：.)]\s*", re.IGNORECASE)
_UNFILLED_TEMPLATE = re.compile(r"^# .*\[FEATURE(?: NAME)?\]", re.MULTILINE)


@dataclass
class _Open:
    question: str
    around: str
    places: list[Location]
    section: str = ""
    in_a_fence: bool = False
    alternatives: tuple[str, ...] = ()
    advice: KnownAnswer | None = None
    refs: tuple[str, ...] = field(default=())

    @cached_property
    def gist(self) -> frozenset[str]:
        return gist(self.question)


def open_questions(documents: Sequence[Document]) -> Iterator[Finding]:
    found = _merged([one for document in documents for one in _open_in(document)])
    proposed = [known for document in documents if found for known in (*decisions(document), *clarifications(document))]
    for one in found:
        advice = one.advice or _best_answer(one, proposed)
        identity = fingerprint(
            "open question", documents[0].module, one.question, one.around if len(one.gist) < 4 else ""
        )
        yield Finding(
            kind="open_question",
            identity=identity,
            finding_id=f"OPEN-{identity[:6]}",
            category="ambiguity",
            description=one.question,
            title=one.around,
            severity=_severity(one),
            alternatives=one.alternatives,
            suggestion=advice.answer if advice else "",
            suggested_at=str(advice.place) if advice else "",
            affected_modules=(documents[0].module,),
            locations=unique(one.places),
            refs=one.refs,
        )


def _open_in(document: Document) -> list[_Open]:
    if _UNFILLED_TEMPLATE.search(document.source):
        return []
    items = list(question_items(document))
    owners = {block: (item, is_open) for item, is_open in items for block in (item.block, *item.body)}
    marked: set[Block] = set()
    found: list[_Open] = []
    for block in document.blocks if document.has_markers else ():
        for marker in markers_in(block):
            item, is_open = owners.get(block) or (None, not _is_answered_in_place(block, marker))
            if is_open:
                found.append(_from_marker(document, block, marker, item))
                marked.add(item.block if item else block)
    found += [_from_item(document, item) for item, is_open in items if is_open and item.block not in marked]

    answered = list(clarifications(document))
    settled = [known.gist for known in answered] + [gist(item.question) for item, is_open in items if not is_open]
    found = [one for one in found if not any(overlap(one.gist, other) >= _SAME_QUESTION for other in settled)]
    # Clarifying rewrites a spec's body but not its "Execution Flow" block, whose markers then linger.
    body = [one.gist for one in found if not one.in_a_fence]
    return [one for one in found if not (answered and one.in_a_fence) or any(overlap(one.gist, g) >= 0.5 for g in body)]


def _is_answered_in_place(block: Block, marker: Marker) -> bool:
    titles = (words.STILL_OPEN.sub("", plain(heading.text)) for heading in block.headings[1:])
    if any(re.search(r"resolved|resolution|已解|解決済", title, re.IGNORECASE) for title in titles):
        return True
    # In a paragraph of "**Label**: value" lines, only the very next line can be this marker's answer.
    own_line, _, rest = marker.after.partition("\n")
    after = marker.after if block.kind == "item" or words.ANSWER_LABEL.match(rest) else own_line
    return block.kind != "row" and is_answered(Item(replace(block, checked=None), f"Why? {after}", 0, block.children))


def _from_marker(document: Document, block: Block, marker: Marker, item: Item | None) -> _Open:
    around = "" if marker.around.strip("_ .") == "" else marker.around
    question = marker.question or _without_id(around.replace("___", "").strip(" :："))
    if not marker.question and re.search(r"[?？]", question):
        around = ""
    source_line = document.source.split("\n")[marker.line - 1]
    found = _Open(
        question, around, [document.at(marker.line, source_line.strip()[:1000])], in_a_fence=block.kind == "code"
    )
    found.refs = tuple(REQUIREMENT_ID.findall(marker.around))[:1]
    item = item or Item(block, block.text, marker.line, list(block.descendants()))
    return _with_details(found, document, item) if block.kind in ("item", "row") or item.section else found


def _from_item(document: Document, item: Item) -> _Open:
    question = _without_id(_BARE_MARKER.sub("", item.question).strip())
    details = " ".join(plain(block.text) for block in item.body if block.kind != "code")
    if item.block.cells:
        details = "; ".join(
            f"{column}: {plain(cell)}" for column, cell in item.block.cells.items() if plain(cell) != question
        )
    place = document.at(item.line, f"{plain(item.text)} {details}".strip()[:1000])
    return _with_details(_Open(question, "", [place], refs=tuple(REQUIREMENT_ID.findall(question))[:1]), document, item)


def _with_details(found: _Open, document: Document, item: Item) -> _Open:
    found.section = " ".join([item.section, *(heading.text for heading in item.block.headings[-1:])])
    found.alternatives = item.alternatives()
    if advice := item.advice():
        found.advice = KnownAnswer(found.question, advice[1], document.at(advice[0]))
    return found


def _without_id(text: str) -> str:
    lead = _LEADING_ID.match(text) or re.match(rf"{REQUIREMENT_ID.pattern}\s?[:：]\s*", text)
    return text[lead.end() :] if lead else text


def _merged(found: list[_Open]) -> list[_Open]:
    """The copy in a requirement leads, so that removing a summary's copy doesn't change the question's identity."""
    kept: list[_Open] = []
    by_word: dict[str, list[_Open]] = defaultdict(list)
    for one in sorted(found, key=lambda one: (not one.refs, one.in_a_fence)):
        candidates = {id(other): other for word in sorted(one.gist) for other in by_word[word][-20:]}
        twin = next((other for other in candidates.values() if _is_twin(one, other)), None)
        if twin:
            twin.places += one.places
            twin.advice, twin.alternatives = twin.advice or one.advice, twin.alternatives or one.alternatives
            continue
        kept.append(one)
        for word in one.gist:
            by_word[word].append(one)
    return kept


def _is_twin(one: _Open, other: _Open) -> bool:
    if one.refs and other.refs and one.refs != other.refs:
        return one.question == other.question and len(one.gist) >= 4
    if one.question.casefold() == other.question.casefold():
        return True
    # Neighbours in one list are different questions, however alike they are worded.
    same_list = (one.places[0].path, one.section, one.in_a_fence) == (
        other.places[0].path,
        other.section,
        other.in_a_fence,
    )
    alike = len(one.gist & other.gist) / len(one.gist | other.gist)
    enough = 0.55 if one.in_a_fence else _SAME_QUESTION
    return not same_list and overlap(one.gist, other.gist) >= enough and alike >= (0.3 if one.in_a_fence else 0.5)


def _best_answer(one: _Open, proposed: list[KnownAnswer]) -> KnownAnswer | None:
    about = one.gist | gist(one.around)

    def fit(known: KnownAnswer) -> float:
        if not set(one.refs).isdisjoint(REQUIREMENT_ID.findall(known.topic)):
            return 2
        shared = len(known.gist & about)
        return shared / len(known.gist) + shared / 100 if shared > 1 or (shared and about <= known.gist) else 0

    elsewhere = [known for known in proposed if known.place.path != one.places[0].path]
    best = max(elsewhere, key=fit, default=None)
    return best if best and fit(best) >= _ANSWERS_IT else None


def _severity(one: _Open) -> Severity:
    said = f"{one.section} {one.question}"
    return (
        "info"
        if words.NOT_URGENT.search(one.section) or "DEFERRED" in said
        else "critical"
        if words.URGENT.search(one.section)
        else "warning"
    )
