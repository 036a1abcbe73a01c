"""Alternatives that a text lists: "per calendar day or per opening day", "email, SMS or push"."""

import re
from dataclasses import dataclass

from decisionpack.language.clauses import is_question, sentences, split
from decisionpack.language.phrases import Span, masked, phrase_after, trimmed
from decisionpack.language.words import AUXILIARIES, DETERMINERS, FUNCTION_WORDS, PREPOSITIONS, any_of
from decisionpack.questions.values import rival_values

_OR = re.compile(
    r",?\s(?:or|vs\.?|versus|oder|ou|o(?= (?:por|en|con|de|a|el|la) ))\s(?!(?:not|more|less|fewer|later|so|"
    r"otherwise)\b)|、?(?:または|それとも|还是|還是|或者?)"
)
_COMMA = re.compile(r",\s|、")
_PART_END = re.compile(r";|\s[-–—]+\s|—")
_LIST_OPENS = re.compile(
    r"(?:\beither|\b(?:means?|meaning|refers? to|read as|(?:take|read|interpret)\w* (?:it |this )?as|between|"
    r"(?:could|might|may) be|such as|options are|e\.g\.,?|i\.e\.,?)|:)\s",
    re.IGNORECASE,
)
_PROPOSITION_OPENS = re.compile(r"\b(?:whether|(?:unclear|clear|say|state|specify|sure|know) if)\s", re.IGNORECASE)
_VERDICT = re.compile(
    r"\s(?:is|are|remains?|was|has) (?:still |left )?(?:not|never|unclear|open|un\w+ed|ambiguous)\b.*", re.IGNORECASE
)
_HEDGE = re.compile(r"\b(?:may|might|could)\b")
_MIGHT = re.compile(r"\b(?:might|could)(?: (?:just|also|equally|instead))?(?: mean)? ")
_OPENS_A_CLAUSE = any_of("|".join(sorted(AUXILIARIES)) + r"|wh\w+|how|could")
_DENIAL = re.compile(r"\b(?:no|not|never|without|neither|nothing|lacks?)\b|n't\b", re.IGNORECASE)
_YES_OR_NO = re.compile(r"\s+or not\b", re.IGNORECASE)


@dataclass(frozen=True)
class Alternatives:
    """With a `stem`, the stem and one choice make a whole statement."""

    choices: tuple[str, ...]
    stem: str = ""


def find_alternatives(text: str) -> Alternatives | None:
    for sentence in sentences(text):
        for part in split(text, sentence, _PART_END):
            found = (
                _enumerated(part) or _in_brackets(text, part) or _listed(text, part, asked=is_question(text, sentence))
            )
            if found and len(set(found.choices)) == len(found.choices) > 1:
                return found
    return _as_questions(text) or _as_readings(text)


def yes_or_no(text: str) -> str:
    """The statement in "unclear whether guests can comment", or the question in "Can guests comment?"."""
    if opening := _PROPOSITION_OPENS.search(masked(text)):
        return _VERDICT.sub("", _YES_OR_NO.sub("", phrase_after(text, opening.end(), 25)))
    asked = [part.text for part in sentences(text) if is_question(text, part)]
    return f"{asked[0]}?" if len(asked) == 1 and asked[0].split()[0].casefold() in AUXILIARIES else ""


def _enumerated(part: Span) -> Alternatives | None:
    items = re.split(r"(?:,? or|,)? ?(?<!\S)\(?(?:[a-f]|[1-6])\) ", part.text)[1:]
    return Alternatives(tuple(item.strip(" ,") for item in items)) if len(items) > 1 and all(items) else None


def _in_brackets(text: str, part: Span) -> Alternatives | None:
    for match in re.finditer(r"[(（](?:e\.g\.,? )?([^()（）]{3,160})[)）]", part.text):
        inner = match[1].rstrip("?")
        if _OR.search(inner) or " / " in inner or "? " in inner:
            items = re.split(rf"{_OR.pattern}|,\s| / |\? ", inner)
            return Alternatives(tuple(item.strip() for item in items if item.strip() not in ("", "etc", "etc.")))
    return None


def _listed(text: str, part: Span, *, asked: bool) -> Alternatives | None:
    hidden = masked(text)
    joints = list(_OR.finditer(hidden, part.start, part.end))
    if not joints:
        return None
    last = _VERDICT.sub("", phrase_after(text, joints[-1].end(), 20))
    proposition = _PROPOSITION_OPENS.search(hidden, part.start, joints[0].start())
    start = proposition.end() if proposition else part.start
    openers = list(_LIST_OPENS.finditer(hidden, start, joints[0].start() + 1))
    if openers and _OPENS_A_CLAUSE.match(text, openers[-1].end()):
        start, openers = openers[-1].end(), []
    # "No limit or quota is given" lists what is absent, not what could be chosen.
    if not last or (not proposition and not openers and _DENIAL.search(hidden, start, joints[0].start())):
        return None

    head = trimmed(text, openers[-1].end() if openers else start, joints[-1].start())
    items = [piece for item in split(text, head, _OR) for piece in split(text, item, _COMMA)]
    if not items:
        return None
    if openers:
        last = re.sub(rf" (?:{'|'.join(sorted(AUXILIARIES))}) .*", "", last) if openers[-1].start() == start else last
        return Alternatives((*(item.text for item in items), last))
    while len(items) > 1 and not _OR.search(hidden, items[0].end, items[1].start) and _is_lead_in(items, last):
        items.pop(0)
    if len(items) > 1 and "," not in joints[-1][0] and len(items[-1].text.split()) > len(last.split()):
        items = [
            trimmed(text, items[0].start, items[-1].end)
        ]  # "Should a, b stay or move" lists two things, not three.
    choices = [*(item.text for item in items[1:]), last]
    is_bare_list = part.start > 0 and len(items) > 1 and not _OPENS_A_CLAUSE.search(items[0].text)
    cut = items[0].start if is_bare_list else _start_of_first(text, items[0], choices[0], joints[-1].end())
    stem, first = text[items[0].start : cut].strip(), text[cut : items[0].end]
    if not first:
        return None
    leans = stem.casefold().startswith(("that ", "this ", "it "))
    is_statement = bool(proposition) or not (asked or stem.split()[:1] in ([], ["Should"]))
    return Alternatives((first, *choices), _HEDGE.sub("will", stem) if is_statement and not leans else "")


def _is_lead_in(items: list[Span], last: str) -> bool:
    """Whether the first comma ends an introduction ("When a show is off, ...") instead of a list item."""
    opener = items[0].text.split()[0].casefold()
    return opener in PREPOSITIONS | {"when", "if"} or len(items[1].text.split()) > len(last.split()) + 3


def _start_of_first(text: str, head: Span, second: str, last_start: int) -> int:
    """Where the first alternative begins: at the word that mirrors the start of the second."""
    if asks := re.match(r".*(?:是否[需要]*|是|使用|采用|採用)(?=.)", head.text):
        return head.start + asks.end()
    words = list(re.finditer(r"\S+", masked(text)[head.start : head.end]))
    plain = [word[0].casefold() for word in words]
    following = [word.casefold() for word in second.split()]
    opener = following[1] if following[0] in ("only", "just", "also") and len(following) > 1 else following[0]

    def last_of(wanted: frozenset[str]) -> int | None:
        return next((at for at in reversed(range(len(plain))) if plain[at] in wanted), None)

    index = last_of(frozenset([opener]))
    if index is None and opener in PREPOSITIONS:
        index = last_of(PREPOSITIONS - {"of"})
    if index is None and opener in AUXILIARIES:
        index = last_of(AUXILIARIES)
    if index is None:
        for rivals in rival_values(text):
            own = [value.span for value in rivals.values if head.holds(value.span)]
            if own and any(value.span.start == last_start for value in rivals.values):
                return own[-1].start
    if index is None and opener in DETERMINERS:
        index = last_of(DETERMINERS | {"all"})
    if index is None and (ending := re.search(r"(?:ed|ing|ly)$", opener)):
        index = last_of(frozenset(word for word in plain if word.endswith(ending[0])))
    if index is None and plain[0] in AUXILIARIES and plain[1:2] in (["we"], ["it"], ["they"], ["system"]):
        index = 2
    if index is None:
        boundary = last_of(FUNCTION_WORDS - DETERMINERS - {"of", "all", "only"})
        index = max(0 if boundary is None else boundary + 1, len(words) - max(len(following), 2) - 1)
    return head.start + words[min(index, len(words) - 1)].start()


def _as_readings(text: str) -> Alternatives | None:
    """Possibilities in a row: "It might hide the post. It might also delete it"."""
    readings = [phrase_after(text, match.end()) for match in _MIGHT.finditer(masked(text))]
    readings = [reading for reading in readings if reading and not reading.startswith(("be read", "be taken"))]
    return Alternatives(tuple(dict.fromkeys(readings))) if len(set(readings)) > 1 else None


def _as_questions(text: str) -> Alternatives | None:
    """Guesses in a row: "How soon? An hour? A day?"."""
    asked = [part.text.removeprefix("Or ") for part in sentences(text) if is_question(text, part)]
    guesses = [one for one in asked if len(one.split()) <= 5 and one.isascii() and not _OPENS_A_CLAUSE.match(one)]
    return Alternatives(tuple(guesses)) if len(guesses) > 1 else None
