"""A module's open questions: each asked once, with all of its places and any answer that the plan proposes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

from decisionpack.formats.clarifications import NOTE
from decisionpack.language.words import parts_of, shortened
from decisionpack.model import Finding, Location, SetAside, Severity, fingerprint, unique
from decisionpack.plans import set_aside
from decisionpack.plans import vocabulary as words
from decisionpack.plans.answers import REQUIREMENT_ID, KnownAnswer, clarifications, decisions, gist, overlap
from decisionpack.plans.loose_ends import LooseEnd, loose_ends
from decisionpack.plans.markdown import Block, Document, plain
from decisionpack.plans.markers import Marker, markers_in, without_markers
from decisionpack.plans.open_items import ASKS, Item, question_items

_A_SUMMARY_OF_IT = 0.55
# A question with fewer words of substance needs its sentence.
_STANDS_ALONE = 4
_ANSWERS_IT = 0.6
_MOST_ANSWERS = 300
_BARE_MARKER = re.compile(rf"[\[(【]?{words.MARKER}[\])】]?[:：]?", re.IGNORECASE)
_LEADING_ID = re.compile(r"(?:(?:O?Q|(?:open )?question)[ -]?\d*|\d+)\s?[:：.)]\s*", re.IGNORECASE)
_NUMBER = re.compile(r"(?<![A-Za-z])O?Q-?\d+")
_UNCLEAR = re.compile(
    r"\W{0,3}(?:what(?:'s|’s| is| remains) )?(?:unclear|unknown|question)\W{0,3}[:：]\W*", re.IGNORECASE
)


@dataclass
class _Open:
    question: str
    around: str
    places: list[Location]
    section: str = ""
    is_urgent: bool = False
    in_a_fence: bool = False
    alternatives: tuple[str, ...] = ()
    advice: KnownAnswer | None = None
    refs: tuple[str, ...] = field(default=())
    topic: str = ""
    # It is only left open in passing, by a word such as TBD.
    in_passing: bool = False
    # In a table, the cell that leaves it open. A column of the same blank is one question.
    cell: str = ""
    # The evidence that it is settled.
    why: str = ""

    @cached_property
    def gist(self) -> frozenset[str]:
        return gist(self.question)

    @cached_property
    def subject(self) -> frozenset[str]:
        """What the sentence around its marker is about."""
        return gist(self.around or self.topic) - self.gist


def open_questions(documents: Sequence[Document], closed: str = "", log: str = "") -> Iterator[Finding | SetAside]:
    """With `closed`, all of them are settled for that reason. With a work `log`, those that had a recommendation."""
    marked = [one for document in documents for one in _marked_in(document)]
    if not marked:
        return
    proposed = [known for document in documents for known in (*decisions(document), *clarifications(document))]
    by_topic = {_wording(known.topic): known for known in proposed if len(known.gist) > 1}
    for one in marked:
        known = by_topic.get(_wording(one.question))
        if known and known.place.path != one.places[0].path and not one.why:
            one.why = _answered_by(known)
        if log and one.advice and not one.why:
            one.why = f"It recommends “{shortened(one.advice.answer, 120)}”, and the work went ahead ({log})."
        one.why = closed or one.why
    yield from (SetAside(text=one.question, locations=tuple(one.places), why=one.why) for one in marked if one.why)
    found = _merged([one for one in marked if not one.why])
    askers = Counter(one.question.casefold() for one in found)
    for one in found:
        advice = one.advice or _best_answer(one, proposed)
        needs_its_subject = len(one.gist) < _STANDS_ALONE or askers[one.question.casefold()] > 1
        subject = (
            (one.around or (one.topic if askers[one.question.casefold()] > 1 else "")) if needs_its_subject else ""
        )
        identity = fingerprint("open question", documents[0].module, one.question, subject)
        yield Finding(
            kind="open_question",
            identity=identity,
            finding_id=f"OPEN-{identity[:6]}",
            category="ambiguity",
            description=f"{one.topic}: {one.question}" if one.topic else one.question,
            title=one.around,
            severity=_severity(one),
            alternatives=one.alternatives,
            suggestion=advice.answer if advice else "",
            suggested_at=str(advice.place) if advice else "",
            affected_modules=(documents[0].module,),
            locations=unique(one.places),
            refs=one.refs,
        )


def _marked_in(document: Document) -> list[_Open]:
    items = [
        (item, set_aside.why_answered(item) or set_aside.why_its_section_settles(item))
        for item in question_items(document)
    ]
    owners = {block: (item, why) for item, why in items for block in (item.block, *item.body)}
    marked: set[Block] = set()
    found: list[_Open] = []
    blanket = set_aside.why_all_markers_are(document) if document.has_markers else ""
    for block in document.blocks if document.has_markers else ():
        for marker in markers_in(block):
            item, why = owners.get(block) or (None, _why_answered_in_place(block, marker))
            found.append(replace(_from_marker(document, block, marker, item), why=why or blanket))
            marked.add(item.block if item else block)
    found += [replace(_from_item(document, item), why=why) for item, why in items if item.block not in marked]
    for block in document.blocks:
        if block not in owners and block not in marked:
            found += (
                _from_a_loose_end(document, end)
                for end in loose_ends(block, is_research="research" in document.path.casefold())
            )

    clarified = [
        replace(known, is_written_in_place=_is_in_the_body(known, document))
        for known in islice(clarifications(document), _MOST_ANSWERS)
    ]
    answered = clarified + [KnownAnswer(item.question, why, document.at(item.line)) for item, why in items if why]
    for point in found:
        known = next((known for known in answered[:_MOST_ANSWERS] if _is_about(known, point)), None)
        if known and not point.why:
            point.why = _answered_by(known)
    # Clarifying rewrites a spec's body but not its "Execution Flow" block, whose markers then linger.
    body = [one.gist for one in found if not one.in_a_fence and not one.why][:_MOST_ANSWERS]
    for one in found if clarified else ():
        if one.in_a_fence and not one.why and not any(overlap(one.gist, other) >= 0.5 for other in body):
            one.why = "The spec was clarified, and only its summary of the process still has this marker."
    if document.is_a_template:
        return [replace(one, why="The document is a template whose title was never filled in.") for one in found]
    return found


def _is_in_the_body(known: KnownAnswer, document: Document) -> bool:
    """The answer already stands where it was asked, so a marker with the very same words is on another subject."""
    return document.source.count(known.answer.rstrip(".")) > 1


def _is_about(known: KnownAnswer, item: _Open) -> bool:
    """Only the very same question counts. An answer to a similar one is recommended, and settles nothing."""
    if known.is_written_in_place and item.subject and not item.in_a_fence:
        return False
    return bool(item.gist) and _first_question(known.topic) == _first_question(item.question)


def _first_question(text: str) -> tuple[str, ...]:
    return _wording(re.split(r"[?？]", REQUIREMENT_ID.sub("", text))[0])


def _wording(text: str) -> tuple[str, ...]:
    """Without letter case, marks and articles."""
    return tuple(word for word in parts_of(text) if word not in ("a", "an", "the"))


def _answered_by(known: KnownAnswer) -> str:
    return f"{known.place} answers it: {shortened(known.answer, 160)}"


def _why_answered_in_place(block: Block, marker: Marker) -> str:
    # In a paragraph of "**Label**: value" lines, only the very next line can be this marker's answer.
    own_line, _, rest = marker.after.partition("\n")
    after = marker.after if block.kind == "item" or words.ANSWER_LABEL.match(rest) else own_line
    # A decision that `apply` wrote on this line is another marker's.
    item = Item(replace(block, checked=None), f"Why? {NOTE.sub('', without_markers(after))}", 0, block.children)
    return set_aside.why_its_heading_settles(block) or (
        "" if block.kind in ("row", "header") else set_aside.why_answered(item)
    )


def _from_a_loose_end(document: Document, end: LooseEnd) -> _Open:
    place = document.at(end.line, end.quote)
    found = _Open(end.sentence, "", [place], end.section, topic=end.topic, in_passing=True, why=end.why, cell=end.cell)
    return (
        replace(found, alternatives=("this as a fact", "a design that works without it"))
        if end.is_an_assumption
        else found
    )


def _from_marker(document: Document, block: Block, marker: Marker, item: Item | None) -> _Open:
    around = "" if marker.around.strip("_ .") == "" else marker.around
    question = marker.question or _without_id(around.replace("___", "").strip(" :："))
    if not marker.question and re.search(r"[?？]", question):
        around = ""
    source_line = document.lines[marker.line - 1]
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
    found = _Open(question, "", [place], refs=tuple(REQUIREMENT_ID.findall(question))[:1], topic=item.topic)
    # A bare topic, with the question itself beneath it.
    beneath = [plain(block.text) for block in item.body if _UNCLEAR.match(block.text) or ASKS.search(block.text)]
    if beneath and not ASKS.search(question) and not words.ADVICE_LABEL.match(beneath[0]):
        found.question, found.topic = _UNCLEAR.sub("", beneath[0], count=1), question.rstrip(":：")
    return _with_details(found, document, item)


def _with_details(found: _Open, document: Document, item: Item) -> _Open:
    found.section = " ".join([item.section, *(heading.text for heading in item.block.headings[-1:])])
    group = plain(item.block.headings[-1].text) if item.block.headings else ""
    found.is_urgent = bool(words.URGENT.search(item.section) or words.URGENT.fullmatch(group))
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
    by_cause: dict[str, _Open] = {}
    by_word: dict[str, list[_Open]] = defaultdict(list)
    for one in sorted(found, key=lambda one: (one.in_passing, _only_points_at_one(one), not one.refs, one.in_a_fence)):
        cause = _cause_of(one)
        candidates = {id(other): other for word in sorted(one.gist) for other in by_word[word][-20:]}
        twin = by_cause.get(cause) if one.cell or _only_points_at_one(one) else None
        twin = twin or next((other for other in candidates.values() if _is_twin(one, other)), None)
        if twin:
            twin.places += one.places
            twin.advice, twin.alternatives = twin.advice or one.advice, twin.alternatives or one.alternatives
            continue
        kept.append(one)
        if cause:
            by_cause[cause] = one
        for word in one.gist:
            by_word[word].append(one)
    return kept


def _cause_of(one: _Open) -> str:
    """Equal for the blanks of one column, and for a numbered question and the markers that say "see Q1"."""
    number = (
        _NUMBER.search(one.question) if _only_points_at_one(one) else _NUMBER.match(one.places[0].quote.lstrip("-*# "))
    )
    if number:
        return f"{one.places[0].path} {number[0]}"
    return one.cell and f"{one.places[0].path} {one.section} {one.cell}"


def _only_points_at_one(one: _Open) -> bool:
    return bool(one.around and _NUMBER.search(one.question[-6:]))


def _is_twin(point: _Open, other: _Open) -> bool:
    """One answer closes both, so they must have the same words. Only a summary of the process may reword its copy."""
    if _wording(point.question) == _wording(other.question):
        # The same marker on two subjects is two questions.
        on_other_subjects = point.subject - other.subject and other.subject - point.subject
        is_repeated_elsewhere = point.places[0].path != other.places[0].path and len(point.gist) >= _STANDS_ALONE
        return point.in_a_fence or is_repeated_elsewhere or not on_other_subjects
    return point.in_a_fence != other.in_a_fence and overlap(point.gist, other.gist) >= _A_SUMMARY_OF_IT


def _best_answer(one: _Open, proposed: list[KnownAnswer]) -> KnownAnswer | None:
    about = one.gist | gist(one.around)

    def fit(known: KnownAnswer) -> float:
        if not set(one.refs).isdisjoint(REQUIREMENT_ID.findall(known.topic)):
            return 2
        shared = len(known.gist & about)
        return shared / len(known.gist) + shared / 100 if shared > 1 or (shared and about <= known.gist) else 0

    best = max(proposed[:_MOST_ANSWERS], key=fit, default=None)
    return best if best and fit(best) >= _ANSWERS_IT else None


def _severity(point: _Open) -> Severity:
    said = f"{point.section} {point.question}"
    is_an_aside = point.in_passing and not re.search(r"MUST|SHALL", said)
    if is_an_aside or words.NOT_URGENT.search(point.section) or "DEFERRED" in said:
        return "info"
    return "critical" if point.is_urgent else "warning"
