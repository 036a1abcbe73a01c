"""Where a phrase begins and ends. There is no parser: function words and punctuation mark that."""

import re
from functools import lru_cache
from typing import NamedTuple

from decisionpack.language.words import FUNCTION_WORDS, word_set

# Verbs that reports use about a thing, and that are seldom part of its name.
_REPORTING = (
    "use call need require expect assume define specify mention describe reference show include contain lack "
    "provide expose exist say state skip omit miss add find see reach cover open send return store keep "
    "implement declare allow let want imply promise rely depend invoke submit go jump lead give offer"
)
REPORTING_VERBS = frozenset(
    form
    for verb in _REPORTING.split()
    for form in (verb + "s", verb + "es", verb[:-1] + "ies", verb.removesuffix("e") + "ed", verb[:-1] + "ied")
) | word_set("add need needs skipping missing lacking omitting find see define expect existing corresponding matching")

_PHRASE_END = re.compile(
    r"[,;:?!](?=\s|$)|\.(?=\s|$)|\s[-–—(]|[—)\]]|\s(?:->|=>|→)|"
    r"\s(?:but|yet|so|because|although|though|even though|while|whereas|which|since|despite|anywhere|at all|either$|"
    r"as (?:required|described|specified)|and (?:no|none|nothing|so|there|it|the \w+ (?:is|are|has)))\b",
    re.IGNORECASE,
)
_QUOTES = re.compile(r"`[^`\n]{1,120}`|\"[^\"\n]{1,160}\"|“[^”\n]{1,160}”|\{[^{}\n]{0,80}\}")
_QUOTES_AND_BRACKETS = re.compile(rf"{_QUOTES.pattern}|\([^()\n]{{0,160}}\)|（[^（）\n]{{0,160}}）")


class Span(NamedTuple):
    text: str
    start: int
    end: int

    def holds(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


def span_of(match: re.Match[str], group: int | str = 0) -> Span:
    return Span(match[group], *match.span(group))


def trimmed(text: str, start: int, end: int) -> Span:
    part = text[start:end]
    start += len(part) - len(part.lstrip(" ,;:.-–—、。"))
    part = text[start:end].rstrip(" ,;:.!?-–—、。，？")
    return Span(part, start, start + len(part))


@lru_cache(maxsize=64)
def masked(text: str, *, brackets: bool = True) -> str:
    """`text` with the insides of quotes, code and brackets blanked, so that nothing is split there."""
    pattern = _QUOTES_AND_BRACKETS if brackets else _QUOTES
    return pattern.sub(lambda match: match[0][0] + "_" * (len(match[0]) - 2) + match[0][-1], text)


def phrase_after(text: str, start: int, most_words: int = 18) -> str:
    """The words from `start` to the end of their clause, or nothing if that is too long to be a name."""
    hidden = masked(text)
    end = next(
        (
            match.start()
            for match in _PHRASE_END.finditer(hidden, start)
            if match[0] != ")" or "(" not in hidden[start : match.start()]
        ),
        len(text),
    )
    phrase = trimmed(text, start, end).text
    return phrase if len(phrase.split()) <= most_words else ""


def name_before(text: str, end: int, most_words: int = 4) -> Span:
    """The modifiers that stand directly before `end`: "repair queue" in "there is no repair queue| view"."""
    start = end
    for match in reversed(list(re.finditer(r"\S+", masked(text, brackets=False)[:end]))[-most_words:]):
        word = match[0]
        plain = word.casefold()
        mid_sentence_name = word[0].isupper() and match.start() > 0 and plain not in FUNCTION_WORDS
        inside_a_name = (
            plain in ("and", "a", "of", "my")
            and text[start].isupper()
            and re.search(r"[A-Z][a-z]+ $", text[: match.start()])
        )
        if (plain in FUNCTION_WORDS and not inside_a_name) or (plain in REPORTING_VERBS and not mid_sentence_name):
            break
        if word[-1] in ",;:.)>→" or not any(map(str.isalnum, text[match.start() : match.end()])):
            break
        start = match.start() + word.startswith("(")
        if word[0] in '(`"“':
            break
    return trimmed(text, start, end)
