"""Which screen, endpoint, model or step a gap's description is about."""

import re
from dataclasses import dataclass
from typing import Literal

from decisionpack.language import mentions
from decisionpack.language.clauses import clauses, split
from decisionpack.language.phrases import Span, masked, name_before, phrase_after, span_of
from decisionpack.language.words import AUXILIARIES, FUNCTION_WORDS, any_of, joined, lower_first, word_set
from decisionpack.model import unique

Kind = Literal["screen", "endpoint", "model", "step"]

_NOUNS: dict[Kind, str] = {
    "screen": r"screen|page|view|dialog|modal|form|dashboard|panel|tab|wizard|wireframe|mock-?up|drawer|UI",
    "endpoint": r"endpoint|route|API|mutation|query|RPC|handler|webhook|operation|resolver",
    "model": r"model|table|entity|entities|collection|column|field",
    "step": r"step|node|branch|transition|path|state|stage|check|gate",
}
_NOUN = {kind: any_of(rf"(?:{nouns})s?") for kind, nouns in _NOUNS.items()}
_SCREEN_ID = re.compile(r"\b(?:SCR|SCREEN|SCN|PAGE|PG|UI|WF|VIEW)[-_][A-Z0-9][\w-]*(?:\s\([^()]{1,40}\))?", re.ASCII)
_STEP_ID = re.compile(r"\b(?:FN|NODE|STEP)[-_][A-Z0-9][\w-]*", re.ASCII)
_SCREEN_CLASS = re.compile(r"[A-Z]\w+(?:Page|Screen|View|Modal|Dialog|Form|Dashboard|Panel|Wizard)")
_PROPER_NAME = re.compile(r"(?<![\w-])[A-Z][a-z]+(?: (?:&|[A-Z][a-z]+))+")
# Words that stand before "model" or "screen" without naming one.
_NOT_A_NAME = word_set(
    "db database data backend back-end frontend front-end be fe rest http api ui flow new dedicated separate such "
    "orphan orphaned dead unused unreachable current other same two three several single server server-side happy "
    "required expected necessary planned defined persistence persistent storage backing actual explicit user-facing "
    "relevant appropriate equivalent associated related own whole entire next first last main decision join junction "
    "lookup"
)
_ABSENT = any_of(
    r"no|not|never|none|nothing|nobody|nowhere|neither|without|missing|absent|lacks?|lacking|skip(?:s|ped|ping)?|"
    r"omit(?:s|ted)?|un(?:defined|specified|used|reachable|referenced|called|linked)|\w+n't|cannot|needs?|needed|"
    r"expected|requires?|add|orphan(?:ed)?|dead|lost|zero|nowhere|fehlt|keine?n?|falta|ninguna?"
)
_PRESENT = any_of(
    r"exists?|only (?:has|have|defines?|offers?|exposes?|lists?|covers?)|already|is (?:defined|available|there|"
    r"present)|"
    r"can be|(?:has|have|defines|exposes|offers|provides|covers) (?!no\b)\w+"
)
_DIRECTLY_ABSENT = re.compile(
    r"\b(?:no|without|missing|lacks?|lacking|skips|skipping|omits|needs?|requires?|expected|add)\b:?"
    r"(?: (?:an?|the|any|\w+:))* [`\"“'(]?$",
    re.IGNORECASE,
)
_ABILITY = re.compile(
    r"\b(?:(?:no way|nowhere(?: in (?:\w+ ){0,2}\w+)?|no place|no means|unable|(?:be|is|are) able|needs?|wants?|"
    r"supposed) to(?! be able)|"
    r"(?:lets?|allows?|requires?) (?:an? |the )?\w+ to|(?:cannot|can't|must)(?! be\b)) ",
    re.IGNORECASE,
)
_NOTHING_DOES = re.compile(
    r"\b(?:nothing|no (?:\w+ ){1,2}?)\s?(?:in the [\w -]{1,30}? )?(?=(?!(?:is|was|has|exists|this|"
    r"its)\b)[a-z]+[^s\W]s )",
    re.IGNORECASE,
)
_IS_ABSENT = re.compile(r"(?:^|[.;] )([A-Z][a-z]+(?: [a-z-]+){1,4}) (?:is|was) (?:absent|missing|left out)\b")
_NOT_STORED = re.compile(
    r"(?:^|[.;,] )((?:[\w-]+ ){0,5}?[\w-]+) (?:(?:is|are) )?(?:not|never) (?:stored|persisted|saved|recorded)\b|"
    r"\bwhere (?:is|are) ((?:[\w-]+ ){0,4}[\w-]+) (?:stored|persisted|kept)\b",
    re.IGNORECASE,
)
_TRAILING_VERDICT = re.compile(
    r"\s+(?:(?:is|are|was|were|has been|have been) (?:ever )?(?:defined|specified|designed|listed|planned|drawn|"
    r"modell?ed|provided|described|present|shown)|exists?|in the (?:\w+ )?(?:spec|plan|schema|contract|flow|"
    r"diagram))\b.*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Things:
    """`subject` reads as the object of "Add" or "Remove". It is empty when the text names nothing."""

    subject: str
    plural: bool
    screens: tuple[str, ...]
    endpoints: tuple[str, ...]


def find_things(text: str, kind: Kind, *, missing: bool) -> Things:
    """`screens` and `endpoints` are the others that the text names, beside the subject."""
    named = _named(text, kind)
    chosen = _missing_among(text, named) if missing else _orphans_among(text, named)
    names = unique(thing.text for thing in chosen)
    subject = joined(names)
    if missing:
        purpose = _purpose(text, kind)
        if purpose and not any(map(_is_exact, names)) and not _is_directly_absent(text, chosen):
            subject, names = f"{_a(kind)} {purpose}", ()
        elif not subject and (ability := _ability(text)):
            subject = f"{_a(kind)} {ability}"
    subject = subject or _loosely_named(text, kind, missing=missing)

    def others(of_kind: Kind) -> tuple[str, ...]:
        return unique(thing.text for thing in _named(text, of_kind) if thing.text not in subject)

    routes = unique(route.text for route in mentions.endpoints(text) if route.text not in names)
    return Things(subject, len(names) > 1, others("screen"), routes)


def _is_exact(name: str) -> bool:
    return "/" in name or "`" in name


def _named(text: str, kind: Kind) -> list[Span]:
    """Everything of this kind that has a name, with the words that we would call it by."""
    routes = mentions.endpoints(text)
    found: list[Span] = []
    if kind == "endpoint" and routes:
        return [route for route in routes if not route.text.startswith("/")] or routes
    if kind == "screen":
        found += [span_of(match) for match in _SCREEN_ID.finditer(text)]
        found += [name for name in mentions.identifiers(text) if _SCREEN_CLASS.fullmatch(name.text)]
    if kind == "step":
        found += [span_of(match) for match in _STEP_ID.finditer(text)]
    marked = mentions.identifiers(text) + mentions.quoted(text) + routes
    for noun in _NOUN[kind].finditer(masked(text, brackets=False)):
        thing = _name_at(text, noun, marked)
        if thing and not any(thing.overlaps(other) or 0 <= other.start - thing.end <= 2 for other in found):
            found.append(thing)
    return sorted(found, key=lambda thing: thing.start)


def _name_at(text: str, noun: re.Match[str], marked: list[Span]) -> Span | None:
    """The name that stands before a word such as "screen", or else directly after it."""
    word = noun[0] if noun[0].isupper() else noun[0].lower()
    before = name_before(text, noun.start())
    words = before.text.split()
    while words and words[0].casefold() in _NOT_A_NAME:
        words.pop(0)
    while words and words[-1].casefold() in ("db", "database", "data", "api", "flow"):
        words.pop()
    for mark in marked:
        if re.fullmatch(r"(?: named| called|:)? ?[`\"“'(]?", text[noun.end() : mark.start]) and mark.start > noun.end():
            listed = _with_listed_neighbours(text, [mark], sorted(marked, key=lambda other: other.start))
            return Span(f"the {word} {joined(one.text for one in listed)}", mark.start, listed[-1].end)
    if words and not _NOUN["screen"].fullmatch(words[-1]):
        name = " ".join(words)
        return Span(f"the {name} {word}", text.rfind(words[0], 0, noun.start()), noun.end())
    opener = re.match(r"(?::| -| \()\s?", text[noun.end() :])
    if opener and (name := phrase_after(text, noun.end() + opener.end(), 6)):
        if name.split()[0].casefold() in FUNCTION_WORDS:
            return None
        start = noun.end() + opener.end()
        if opener[0].strip() == "(" and (close := text.find(")", start)) > 0:
            name = text[start:close]
        return Span(f"the {word} {name}", start, start + len(name))
    return None


def _is_directly_absent(text: str, things: list[Span]) -> bool:
    return any(_DIRECTLY_ABSENT.search(text, max(0, thing.start - 40), thing.start) for thing in things)


def _clause_of(text: str, thing: Span) -> str:
    clause = next((clause for clause in clauses(text) if clause.overlaps(thing)), None)
    if not clause:
        return text
    # "Although A, B" is two clauses.
    if re.search(r"(?:^|\. )(?:Although|Though|While) $", text[: clause.start]):
        return next(part.text for part in [*split(text, clause, re.compile(", ")), clause] if part.overlaps(thing))
    return clause.text


def _missing_among(text: str, named: list[Span]) -> list[Span]:
    """Of several things, the missing ones are those said to be absent, and never those said to exist."""
    if direct := [thing for thing in named if _is_directly_absent(text, [thing])]:
        return _with_listed_neighbours(text, direct, named)
    denied = [thing for thing in named if _ABSENT.search(_clause_of(text, thing)) and not _is_a_place(text, thing)]
    neutral = [
        thing for thing in named if not _PRESENT.search(_clause_of(text, thing)) and not _is_a_place(text, thing)
    ]
    return _with_listed_neighbours(text, (denied or neutral)[:1], named)


def _orphans_among(text: str, named: list[Span]) -> list[Span]:
    subjects = [thing for thing in named if not _is_a_place(text, thing)] or named
    unused = [thing for thing in subjects if _ABSENT.search(_clause_of(text, thing))]
    return _with_listed_neighbours(text, (unused or subjects)[:1], named)


def _is_a_place(text: str, thing: Span) -> bool:
    """In "no button on the cart page" and "the cart page has no button", the page is where, not what."""
    before, after = text[: thing.start], text[thing.end :]
    return "/" not in thing.text and bool(
        re.search(r"\b(?:on|from|in|after|before|between|of|by) (?:the |an? )?[`\"“']?$", before, re.IGNORECASE)
        or re.match(r"[`\"”']? (?:has|have|lacks|links|navigates|shows|needs|calls|references|only|goes|ends)\b", after)
    )


def _with_listed_neighbours(text: str, chosen: list[Span], named: list[Span]) -> list[Span]:
    result = list(chosen)
    for thing in named:
        between = text[result[-1].end : thing.start] if result and thing.start > result[-1].end else "-"
        if re.fullmatch(r"[`\"”']?(?:,|,? (?:and|or|nor|&))(?: the| an?)? [`\"“']?", between):
            result.append(thing)
    return result


def _purpose(text: str, kind: Kind) -> str:
    """What the missing thing is for: "to approve a refund", "for lock timeouts", "that sends the reminder"."""
    lacking = re.compile(
        rf"\b(?:no|any|missing|without|lacks?|needs?|requires?)(?: an?| the)?(?: [\w/-]+){{0,3}}? (?:{_NOUNS[kind]})s?"
        r"(?: (?:is|was|has been))?(?: (?:exists?|defined|specified|designed|provided|planned))?(?: in the \w+)?"
        r" (?=(?:for|to|that|where|which|covering|handling|when|between|after|before) )",
        re.IGNORECASE,
    )
    if (match := lacking.search(text)) and (phrase := _tidy(phrase_after(text, match.end()))):
        return phrase
    if wanted := re.search(
        rf"\ban? (?:{_NOUNS[kind]}) ((?:for|to) [^,.;]+?) is (?:needed|required|missing)", text, re.I
    ):
        return wanted[1]
    if (absent := _IS_ABSENT.search(text)) and not _NOUN[kind].search(absent[1]):
        return f"for {absent[1][0].lower()}{absent[1][1:]}"
    if kind == "model" and (unstored := _NOT_STORED.search(text)):
        return f"for {lower_first(unstored[1] or unstored[2])}"
    if (match := _NOTHING_DOES.search(text)) and kind != "screen":
        phrase = _tidy(phrase_after(text, match.end()))
        if match[0].casefold().startswith("nothing") or _NOUN[kind].search(match[0]):
            return f"that {phrase}" if phrase and phrase.split()[0] not in ("defines", "implements", "serves") else ""
    return ""


def _ability(text: str) -> str:
    match = _ABILITY.search(text)
    phrase = _tidy(phrase_after(text, match.end())) if match else ""
    return f"to {phrase}" if phrase else ""


def _tidy(phrase: str) -> str:
    """Drop a phrase that leans on a pronoun, since it would say nothing in a label."""
    words = _TRAILING_VERDICT.sub("", phrase).split()
    leans = len(words) <= 4 and not word_set("it them this that these those one so").isdisjoint(words[1:])
    return "" if len(words) < 2 or leans or words[-1].casefold() in AUXILIARIES else lower_first(" ".join(words))


def _loosely_named(text: str, kind: Kind, *, missing: bool) -> str:
    """A name that only its quotes or its spelling mark as one."""
    taken = [thing for of_kind in _NOUNS for thing in _named(text, of_kind) if not thing.text.startswith("/")]
    marked = mentions.quoted(text) + mentions.identifiers(text)
    if kind == "screen":
        marked += [route for route in mentions.endpoints(text) if "api" not in route.text]
    if kind in ("screen", "model"):
        proper = (span_of(match) for match in _PROPER_NAME.finditer(text))
        marked += [name for name in proper if name.text.split()[0].casefold() not in FUNCTION_WORDS]
    names = [name for name in marked if not any(map(name.overlaps, taken))]
    if missing and text.isascii():
        names = [name for name in names if _ABSENT.search(_clause_of(text, name))]
    if not names:
        return ""
    listed = unique(name.text for name in _with_listed_neighbours(text, names[:1], names))
    shown = joined(f"“{name}”" if " " in name or not name.isascii() else name for name in listed)
    if missing and (kind in ("endpoint", "step") or listed[0][0].islower()):
        return f"{_a(kind)} for {shown}"
    return f"the {kind}{'s' if len(listed) > 1 else ''} {shown}"


def _a(kind: Kind) -> str:
    return "an endpoint" if kind == "endpoint" else f"a {kind}"
