"""The technologies that a line names as its choice: "Testing: Vitest", or "All services MUST use PostgreSQL".

The words that may stand around the name are listed. A line with any other word there only mentions the technology.
"""

import re

from decisionpack.language.catalogue import Catalogue, Choice
from decisionpack.language.words import any_of, parts_of, stem

_PLAIN_WORDS = """a an the our all every only always everywhere we i system project application app service code data
must shall will should be is are do which what as in on for to and use adopt choose chosen option decision keep stay
switch standardize standardise install configure set up store storage stack tech technology primary main dependency
framework library tool engine provider method frontend backend unit e2e auth"""
_NUMBERING = re.compile(r"\b[A-Z]{1,4}\d?-?\d+[a-z]?\b|\bv?\d+(?:\.[\dx]+)*\b")
# The reason, or what is turned down: "Use Vitest, not Jest".
_AFTERTHOUGHT = re.compile(r"[,;] (?:and )?(?:not|never)\b|\b(?:instead of|rather than|because)\b|\. ", re.IGNORECASE)
_OPENS_A_CHOICE = re.compile(
    r":|\b(?:uses?|adopt|keep|switch|standardi[sz]e|install|configure|set up|must|shall)\b", re.IGNORECASE
)
_DOUBT = any_of(
    r"not|no|never|\w+n['’]t|without|may|might|could|if|unless|until|from|was|were|old|legacy|existing|current\w*|"
    r"used to use|former\w*|originally|initially|had|"
    r"previous\w*|remov\w+|replac\w+|drop\w*|deprecat\w+|forbid\w*|banned|avoid\w*|reject\w+|dev|staging|local\w*"
)
_ITEM_END = re.compile(r"[,;+]|\band\b")
_DETAILS = re.compile(r"\(|\b(?:with|via)\b")


def named_choices(text: str, topic: str, catalogue: Catalogue, *, is_an_answer: bool = False) -> list[Choice]:
    """`topic` is the heading that the line stands under, or the question that it answers."""
    said = _AFTERTHOUGHT.split(text, maxsplit=1)[0]
    found = catalogue.find(said) if is_an_answer or _OPENS_A_CHOICE.search(said) else []
    if not found or _DOUBT.search(f"{topic} {said}"):
        return []
    label, colon, _ = said[: found[0].span.start].rpartition(":")
    opening = label + colon or said[: found[0].span.start]
    if not (is_an_answer or _OPENS_A_CHOICE.search(opening)):
        return []
    leans_on_its_topic = is_an_answer or label.startswith(("Decision", "Chosen"))
    chosen = []
    for choice in found:
        before = _ITEM_END.split(said[len(opening) : choice.span.start])[-1]
        after = _DETAILS.split(_ITEM_END.split(said[choice.span.end :])[0])[0]
        # Where a project may well use several, a purpose makes it the choice for that purpose alone.
        if not choice.role.many:
            after = after.partition(" for ")[0]
        elif leans_on_its_topic and (choice.role.name not in said or " for " in topic):
            after += f" {topic}"
        if _is_plain(f"{opening} {before} {after}", choice):
            chosen.append(choice)
    return chosen


def _is_plain(words: str, choice: Choice) -> bool:
    allowed = set(map(stem, parts_of(f"{_PLAIN_WORDS} {choice.role.name}")))
    return allowed.issuperset(map(stem, parts_of(_NUMBERING.sub("", words))))
