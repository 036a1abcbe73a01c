"""Filling a blank in a sentence, without ever garbling it."""

import re

from decisionpack.language.words import AUXILIARIES, CONNECTIVES, DETERMINERS, PREPOSITIONS

_MOST_WORDS = 8
_COPULAS = ("be", "is", "are")
_NEVER_IN_A_VALUE = (AUXILIARIES | CONNECTIVES | {"yes", "no", "forever", "indefinitely"}) - {"and", "or"}


def fits_after(before: str, value: str, *, is_listed: bool = False) -> bool:
    """True only for a plain noun phrase after a preposition, or for anything short after a label's colon.

    A choice that the sentence itself `is_listed` with is trusted a little more than a person's own words.
    """
    words = value.casefold().split()
    if before.rstrip("*_ ").endswith((":", "：")):
        return 0 < len(words) <= _MOST_WORDS
    if (
        _last_word(before) not in PREPOSITIONS
        or not 0 < len(words) <= _MOST_WORDS
        or re.search(r"[:;!?,]|\.\s|\.$", value)
    ):
        return False
    if words[0] in PREPOSITIONS or not _NEVER_IN_A_VALUE.isdisjoint(words):
        return False
    is_a_name = len(words) == 1 or (is_listed and len(words) <= 3)
    return is_a_name or value[0].isdigit() or value.split()[0] in DETERMINERS


def filler_after(before: str) -> str:
    """Words that finish a sentence whose blank can't take the answer, which then stands beside it."""
    last, end = _last_word(before), before.rstrip('*_ )”"')
    if not last or end.endswith((".", "?", "!", ":", "|", "。", "？", "：", "→")) or not end[-1].isascii():
        return ""
    if last in PREPOSITIONS:
        return "what was decided"
    if last in DETERMINERS:
        return "___"
    return "do as decided" if last in AUXILIARIES and last not in _COPULAS else "as decided"


def _last_word(text: str) -> str:
    return "".join(re.findall(r"[^\W\d_]+", text[-60:])[-1:]).casefold()
