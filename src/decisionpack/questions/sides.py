"""The sides of a disagreement: what each says, who holds it, and the value that it stands for."""

import re
from dataclasses import dataclass, replace

from decisionpack.language.clauses import CONTRAST, is_question, sentences, split, whole
from decisionpack.language.mentions import ModuleNames
from decisionpack.language.phrases import REPORTING_VERBS, Span, masked, trimmed
from decisionpack.language.words import AUXILIARIES, PREPOSITIONS, any_of
from decisionpack.model import unique
from decisionpack.questions.lists import attributed_list, both_claim, contenders
from decisionpack.questions.values import Rivals, Value, rival_values

_CLASH = (
    r"notwithstanding|as opposed to|(?:(?:which|this|that) )?(?:directly )?(?:(?:conflicts?|conflicting|clash(?:es)?|"
    r"disagrees?|at odds|"
    r"(?:is|are) (?:incompatible|inconsistent|at odds)|(?:cannot|can't) be \w+) with|contradict(?:s|ing)|"
    r"violat(?:es|ing)|does(?: not|n't) match)|in violation of|contrary to|despite|instead of|rather than|unlike"
)
_VERSUS = r"\b(?:vs\.?|versus)(?=\s)|\s(?:!=|≠|<>|<->)\s"
_TURN = re.compile(
    rf"(?<!not )(?<!nothing )\b(?:{CONTRAST}|{_CLASH})\b(?!-)|{_VERSUS}|が、|一方、?|のに対し、?",
    re.IGNORECASE,
)
# "Billing, however, uses X" turns against what came before, not against its own subject.
_ASIDE = re.compile(
    r"((?:^|[.;] )(?:\S+ ){0,3}\S+), (?:however|though|meanwhile|on the other hand|(?:by|in) contrast), "
)
_SEMICOLON = re.compile(r";|\s\|\s")
_COMMA = re.compile(r",(?: and(?: then)?)?\s|(?<![がはもを])、")
_AND = re.compile(r"\sand\s")
_ANY_BREAK = re.compile(rf"{_TURN.pattern}|;|,(?: and)?\s|\sand\s|:\s|\s[-–—]+\s", re.IGNORECASE)
_CONSEQUENCE = re.compile(
    r",? (?:so|which (?:means|will|would|breaks|makes|leaves|causes)|meaning|causing|leaving|resulting)\b|\s[-–—]+\s|—",
    re.IGNORECASE,
)
_COMMENT = re.compile(
    r"^(?:this|that|these|those|it|they|both|one of|only one|so|as a result|someone|either|neither|we|pick|please|"
    r"same|no \w+(?: \w+)? (?:is|was|has|exists))\b|\b(?:would|both$|will (?:\w+ )?(?:never|not|fail|break))",
    re.IGNORECASE,
)
_ANNOUNCEMENT = re.compile(
    r"\b(?:disagree|conflict|mismatch|inconsisten|differ|incompatib|contradict|contested|discrepan|diverg|n't agree)",
    re.IGNORECASE,
)
_USES = any_of(
    r"(?:uses?|assumes?|expects?|requires?|specif(?:y|ies)|mandates?|prescribes?|implements?|adopts?|chose|wants?|"
    r"rel(?:y|ies) on|calls? for|settled on|(?:is|are) (?:built|based|designed) (?:on|around|for)|"
    r"keys? \w+ (?:by|on))(?! (?:that|to|it|them|no)\b)"
)
_OPENS_A_QUESTION = any_of(r"wh\w+|how|is|are|do|does|can|should|will|may|must")
_LABELLED = re.compile(r"(?P<holder>[\w -]{1,30}?)\s?(?::|→|->|=)\s?(?P<value>.+)")
_ATTRIBUTED = re.compile(r"(?P<value>.+?) \((?P<holder>[^()]{1,40})\)")


@dataclass(frozen=True)
class Side:
    """`value` is empty when only the whole `clause` says what this side wants."""

    clause: str
    value: str = ""
    holders: tuple[str, ...] = ()
    key: str = ""


@dataclass(frozen=True)
class Disagreement:
    sides: tuple[Side, ...]
    rivals: Rivals | None = None
    # The thing that each side claims for itself.
    owned: str = ""


def find_disagreement(text: str, modules: tuple[str, ...]) -> Disagreement | None:
    text = _ASIDE.sub(r"\1 ", text)
    holders = ModuleNames(modules).find(text)
    if claimants := both_claim(text):
        return Disagreement(
            tuple(Side(text, owner, (owner,) * (owner in modules)) for owner in claimants[0]), owned=claimants[1]
        )
    parts = _opposed_parts(text, holders)
    for rivals in rival_values(text):
        if sides := _sides_by_value(text, rivals, parts, holders):
            return Disagreement(sides, rivals)
    if len(parts) < 2:
        names = contenders(text)
        return Disagreement(tuple(Side(name, name) for name in names)) if names else None
    values = [_value_of(text, part, holders) for part in parts]
    if not all(values) or len(set(values)) < len(values):
        values = [""] * len(parts)
    held = _holders_of(parts, holders)
    return Disagreement(tuple(map(Side, (part.text for part in parts), values, held)))


def _opposed_parts(text: str, holders: list[Span]) -> list[Span]:
    """The stretches of text that oppose each other, by the surest sign of opposition that is there."""
    stated = (part for part in sentences(text) if not (is_question(text, part) and _OPENS_A_QUESTION.match(part.text)))
    statements = [_without_preamble(text, part, holders) for part in stated]
    statements = [part for part in statements if part.text]
    by_module = _parts_by_module(text, statements, holders)
    if len(by_module) > 2:
        return by_module
    parts = _parts_at_a_turn(text, statements) or attributed_list(text, statements)
    stances = [[part for part in split(text, one, _SEMICOLON) if _is_a_stance(part.text)] for one in statements]
    parts = parts or next((found for found in stances if len(found) > 1), []) or by_module
    parts = parts or [found[0] for found in stances if found][:2]
    if len(parts) == 1:
        parts = _parallel_parts(text, parts[0])
    return [pieces[0] for part in parts if (pieces := split(text, part, _CONSEQUENCE))]


def _is_a_stance(text: str) -> bool:
    """As against a remark on the disagreement, such as "the formats differ" or "this would break checkout"."""
    return not _COMMENT.search(text) and not _ANNOUNCEMENT.search(text)


def _without_preamble(text: str, statement: Span, holders: list[Span]) -> Span:
    """Drop the "Token format:" of "Token format: a uses X, b uses Y", but not the "a:" of "a: X, b: Y"."""
    if (details := re.fullmatch(r"([^()]+) \((.+[,;/].+)\)", statement.text)) and _ANNOUNCEMENT.search(details[1]):
        return trimmed(text, statement.start + details.start(2), statement.end - 1)
    hidden = re.sub(r"(?<=\s)[—–](?=\s)", ":", masked(text))
    colon = hidden.find(": ", statement.start, statement.end)
    if colon < 0 or (text[colon] != ":" and len(text[statement.start : colon].split()) > 4):
        return statement
    if ": " in masked(text)[colon + 1 : statement.end]:
        return statement
    head = trimmed(text, statement.start, colon)
    is_holder = any(holder.start == head.start and holder.end == head.end for holder in holders)
    rest = trimmed(text, colon + 1, statement.end)
    return statement if is_holder or _TURN.search(head.text) or len(rest.text.split()) < 3 else rest


def _parts_at_a_turn(text: str, statements: list[Span]) -> list[Span]:
    for index, statement in enumerate(statements):
        turn = _TURN.search(masked(text), statement.start, statement.end)
        if not turn:
            continue
        parts = [piece for part in split(text, statement, _TURN) for piece in split(text, part, _SEMICOLON)]
        if turn.start() > statement.start and len(parts) > 1:
            return parts if re.search(_VERSUS, turn[0]) else parts[:2]
        rest = trimmed(text, turn.end(), statement.end)
        opens_a_clause = re.match(r"(?:al)?though|even|whil|whereas|contrary|despite|unlike", turn[0], re.IGNORECASE)
        commas = list(_COMMA.finditer(masked(text), rest.start, rest.end))
        if opens_a_clause and commas:
            cut = commas[1] if len(commas) > 1 and text.startswith("which", commas[0].end()) else commas[0]
            return [trimmed(text, rest.start, cut.start()), trimmed(text, cut.end(), rest.end)]
        if index and rest.text:
            return [statements[index - 1], rest]
    return []


def _parts_by_module(text: str, statements: list[Span], holders: list[Span]) -> list[Span]:
    """One part for each module that is said to do something of its own."""
    parts: list[Span] = []
    seen: set[str] = set()
    for statement in statements:
        start, open_part = None, False
        for piece in split(text, statement, _ANY_BREAK):
            start = piece.start if start is None else start
            named = [holder for holder in holders if start <= holder.start < piece.end]
            if named and piece.start + 4 >= named[-1].start and piece.end == named[-1].end:
                continue  # A bare name belongs to what follows: "orders and| billing use X", "orders:| X".
            if named and not seen.issuperset(holder.text for holder in named):
                if not _ANNOUNCEMENT.search(piece.text):
                    parts.append(trimmed(text, start, piece.end))
                    seen.update(holder.text for holder in holders if parts[-1].holds(holder))
                    open_part = True
            elif open_part:
                parts[-1] = trimmed(text, parts[-1].start, piece.end)
            start = None
    return parts if len(parts) > 1 else []


def _parallel_parts(text: str, statement: Span) -> list[Span]:
    """Clauses joined only by commas or by "and"."""
    for core in split(text, statement, _CONSEQUENCE)[:1]:
        for boundary in (_COMMA, _AND):
            parts = split(text, core, boundary)
            if parts and parts[0].text.split()[0].casefold() in ("if", "when", "once", "after", "for"):
                parts.pop(0)
            parts = [part for part in parts if part.text.split()[0] not in AUXILIARIES | {"no", "with", "which"}]
            if 2 <= len(parts) <= 4 and all(len(part.text.split()) >= 3 for part in parts):
                return parts
    # "A, so the rule B would break".
    parts = split(text, statement, _CONSEQUENCE)
    return parts if len(parts) == 2 and re.search(r"\b(?:rule|constraint|requirement|policy)\b", parts[1].text) else []


def _holders_of(parts: list[Span], holders: list[Span]) -> list[tuple[str, ...]]:
    """A module named on several sides holds only the side that it opens."""
    inside = [[holder for holder in holders if part.holds(holder)] for part in parts]
    result = []
    for own in inside:
        elsewhere = {holder.text for other in inside if other is not own for holder in other}
        opens_another = {other[0].text for other in inside if other and other is not own}
        first = own[0].text if own else ""
        result.append(
            unique(h.text for h in own if h.text not in elsewhere or (h.text == first and first not in opens_another))
        )
    return result


def _sides_by_value(text: str, rivals: Rivals, parts: list[Span], holders: list[Span]) -> tuple[Side, ...]:
    """One side for each value, provided that the values are what the opposed parts differ in."""
    inside = [[value for value in rivals.values if part.overlaps(value.span)] for part in parts]
    common = set.intersection(*({value.key for value in values} for values in inside)) if inside else set()
    own = [[value for value in values if value.key not in common] for values in inside]
    pairs: list[tuple[Span, Value]]
    beyond = [value for value in rivals.values if value.key not in {one.key for values in inside for one in values}]
    one_each = len(parts) > 1 and all(len({value.key for value in values}) == 1 for values in own)
    if one_each and not (beyond and re.search(r"\b(?:three|four|all)\b", text, re.IGNORECASE)):
        pairs = [(part, values[0]) for part, values in zip(parts, own, strict=True)]
    else:
        pieces = [piece for part in sentences(text) for piece in split(text, part, _ANY_BREAK)]
        pairs = [(next((p for p in pieces if p.overlaps(v.span)), whole(text)), v) for v in rivals.values]
        crowded = len({piece for piece, _ in pairs}) < len({value.key for value in rivals.values})
        one_sided = sum(map(bool, inside)) == 1 and len(parts) > 1
        # Rivals that don't line up with the opposed parts are beside the point, unless they are known choices.
        if len(parts) > 1 and (crowded or (not rivals.role and (one_sided or not all(own)))):
            return ()

    merged: dict[str, Side] = {}
    held = _holders_of([part for part, _ in pairs], holders)
    for (part, value), named in zip(pairs, held, strict=True):
        side = merged.setdefault(value.key, Side(part.text, value.span.text, key=value.key))
        merged[value.key] = replace(side, holders=unique(side.holders + named))
    return tuple(merged.values()) if len(merged) > 1 else ()


def _value_of(text: str, part: Span, holders: list[Span]) -> str:
    """What a part stands for, when it is only "module uses X", "module: X", "X (module)" or "X"."""
    for form in (_LABELLED, _ATTRIBUTED):
        if (match := form.fullmatch(part.text)) and any(map(part.holds, holders)):
            return _as_value(match["value"])
    if verb := _USES.search(part.text):
        return _as_value(re.sub(r" (?:throughout|everywhere|instead)$", "", part.text[verb.end() :]))
    return _as_value(part.text) if re.search(_VERSUS, text) and not any(map(part.holds, holders)) else ""


def _as_value(phrase: str) -> str:
    words = phrase.split()
    has_verb = any(word.casefold() in AUXILIARIES | REPORTING_VERBS or word == "to" for word in words)
    if not words or words[0] in PREPOSITIONS:
        return ""
    return "" if has_verb or len(words) > 7 or "," in phrase else " ".join(words)
