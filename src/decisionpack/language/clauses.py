"""Cutting a text into sentences and clauses."""

import re

from decisionpack.language.phrases import Span, masked, trimmed

_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)(?<!\bapprox)[.?!]+(?=\s|$)|[。？！]")
CONTRAST = (
    r"but|while|whilst|whereas|however|yet|although|even though|though|meanwhile|in contrast|by contrast|"
    r"on the other hand|aber|während|jedoch|pero|mientras que|sin embargo|mais|alors que|tandis que"
)
_CLAUSE_END = re.compile(
    rf";|\s[-–—]+\s|—|(?<!not )\b(?:{CONTRAST}|because|since|so)\b(?!-)|, (?=leaving|and (?:no|there|the)\b)|が、",
    re.IGNORECASE,
)


def split(text: str, within: Span, boundary: re.Pattern[str]) -> list[Span]:
    """The parts of `within` between matches of `boundary`, never cutting inside quotes or brackets."""
    parts, start = [], within.start
    for match in boundary.finditer(masked(text), within.start, within.end):
        parts.append(trimmed(text, start, match.start()))
        start = match.end()
    parts.append(trimmed(text, start, within.end))
    return [part for part in parts if part.text]


def whole(text: str) -> Span:
    return Span(text, 0, len(text))


def sentences(text: str) -> list[Span]:
    return split(text, whole(text), _SENTENCE_END)


def clauses(text: str) -> list[Span]:
    return [clause for sentence in sentences(text) for clause in split(text, sentence, _CLAUSE_END)]


def is_question(text: str, sentence: Span) -> bool:
    return text.startswith(("?", "？"), sentence.end)
