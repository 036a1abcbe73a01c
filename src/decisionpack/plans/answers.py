"""Answers that a plan already holds: its clarifications, and the decisions of its research notes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from decisionpack.language.words import terms
from decisionpack.model import Location
from decisionpack.plans import vocabulary as words
from decisionpack.plans.markdown import Block, Document, plain

REQUIREMENT_ID = re.compile(r"\b(?!US-?\d)[A-Z]{2,4}-\d{1,4}[a-z]?\b")
_QUESTION = re.compile(r"\W{0,9}(?:Q\d*|Question|P|F|Вопрос|问|問|質問|질문)\W{0,3}[:：]\**\s*", re.IGNORECASE)
_ANSWER = re.compile(r"(?:→|->|=>|\n)\W*(?:A\d*|R|Ответ|答|回答|답변?|Answer)\W{0,3}[:：]\**\s*|→\s*", re.IGNORECASE)
# What every marker says, whatever it is about.
_FILLER = frozenset(terms("specified specific system must needed required unclear defined users use support"))


@dataclass(frozen=True)
class KnownAnswer:
    topic: str
    answer: str
    place: Location
    is_written_in_place: bool = False

    @cached_property
    def gist(self) -> frozenset[str]:
        return gist(self.topic)


def gist(text: str) -> frozenset[str]:
    return frozenset(term for term in terms(REQUIREMENT_ID.sub("", text)[:600]) if not term.isdigit()) - _FILLER


def overlap(one: frozenset[str], other: frozenset[str]) -> float:
    """How much of the shorter text the longer one covers. One shared word is no evidence."""
    shared = len(one & other)
    return shared / min(len(one), len(other)) if shared > 1 or (shared and one == other) else 0.0


def clarifications(document: Document) -> Iterator[KnownAnswer]:
    """spec-kit's "Q: … → A: …" lines."""
    for block in document.blocks:
        if block.kind in ("item", "paragraph") and (asked := _QUESTION.match(block.text)):
            text = "\n".join([block.text, *(child.text for child in block.children)])
            answered = _ANSWER.search(text, asked.end())
            answer = plain(text[answered.end() :]) if answered else ""
            if answered and answer and words.is_an_answer(answer):
                yield KnownAnswer(plain(text[asked.end() : answered.start()]), answer, document.at(block.line))


def decisions(document: Document) -> Iterator[KnownAnswer]:
    """Each "Decision: …" line or section, with the topic that it stands under."""
    previous: Block | None = None
    for block in document.blocks:
        if block.kind in ("item", "paragraph"):
            yield from (known for known in _decided_in(document, block, previous) if _is_an_answer(known.answer))
        previous = block


def _is_an_answer(text: str) -> bool:
    return len(text) > 1 and words.is_an_answer(text) and not text.startswith("[")


def _decided_in(document: Document, block: Block, previous: Block | None) -> Iterator[KnownAnswer]:
    titles = [plain(heading.text) for heading in block.headings if heading.level > 1]
    lines = block.text.split("\n")
    for offset, text in enumerate(lines):
        label = words.ANSWER_LABEL.match(text)
        if label and not label[0].strip("*_ ").casefold().startswith("status"):
            topic = lines[0] if offset else block.parent.text if block.parent else next(reversed(titles), "")
            asked = previous.text if previous and not offset and _QUESTION.match(previous.text) else topic
            topic = asked[question.end() :] if (question := _QUESTION.match(asked)) else topic
            yield KnownAnswer(plain(topic), plain(text[label.end() :]), document.at(block.line + offset))
            return
    if previous and previous.kind == "heading" and len(titles) > 1 and words.ANSWER_COLUMN.match(titles[-1]):
        following = document.blocks[document.blocks.index(block) + 1 :][:1] if block.text.endswith(":") else []
        answer = " ".join(plain(part.text) for part in (block, *following))
        yield KnownAnswer(titles[-2], answer, document.at(block.line))
