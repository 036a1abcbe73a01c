"""Sides that a text sets out as a list, with no word of contrast between them."""

import re

from decisionpack.language import mentions
from decisionpack.language.clauses import split
from decisionpack.language.phrases import Span, masked, phrase_after, trimmed

_ITEM_END = re.compile(r",(?: and)?\s|\sand\s")
# Where a side is found: "(FAQ)", "per the PRD", "in the schema", "at intake".
_ATTRIBUTION = re.compile(
    r".+(?: \(_+\)| (?:according to|per|in|at|for|on|by|from|under) (?:the |an? )?\S+(?: \S+){0,2})"
)
_INTRODUCES = re.compile(r"\b(?:ways|answers|versions|values|places)\b[:,]?(?: with)? ")
_SLASHES = re.compile(r"[\w`-]+(?: / [\w`-]+)+")
_TWO_OF = re.compile(r"\b(?:two|three|duplicate|competing)\b[^:.]*: ([^.;]+)", re.IGNORECASE)
_NAME = r"(?:the )?(\S+)(?: module| service)?"
_BOTH_CLAIM = re.compile(
    rf"(?:\bboth {_NAME} and {_NAME}|{_NAME} and {_NAME} (?:both|each)) "
    r"(?:claims? (?:ownership of|to own|to be the (?:\w+ ){1,3}(?:for|of)|responsibility for)|claim|owns?|define|"
    r"write to) ",
    re.IGNORECASE,
)


def attributed_list(text: str, statements: list[Span]) -> list[Span]:
    """The items of "A in the story, B in the mock-up and C in the notes"."""
    for statement in statements:
        opening = _INTRODUCES.search(text, statement.start, statement.end)
        items = split(text, trimmed(text, opening.end(), statement.end) if opening else statement, _ITEM_END)
        merged: list[Span] = []
        start = None
        for item in items:
            start = item.start if start is None else start
            if _ATTRIBUTION.fullmatch(masked(text), start, item.end):
                merged.append(trimmed(text, start, item.end))
                start = None
        if start is None and len(merged) > 1:
            return merged
    return []


def both_claim(text: str) -> tuple[list[str], str] | None:
    """Who claims what, in "both A and B own the ledger"."""
    match = _BOTH_CLAIM.search(text)
    thing = phrase_after(text, match.end()).split(" and ")[0] if match else ""
    return ([name for name in match.groups() if name], thing) if match and thing else None


def contenders(text: str) -> list[str]:
    """Bare names: "Show / Series / Channel" and "two owners: A and B"."""
    if slashes := _SLASHES.search(text):
        return slashes[0].split(" / ")
    if listed := _TWO_OF.search(masked(text)):
        items = [item.text for item in split(text, trimmed(text, *listed.span(1)), _ITEM_END)]
        return items if len(items) > 1 else []
    names = list(dict.fromkeys(name.text for name in mentions.quoted(text) or mentions.identifiers(text)))
    return names if len(names) > 1 and re.search(r"\b(?:same|interchangeabl|synonym|one thing)", text) else []
