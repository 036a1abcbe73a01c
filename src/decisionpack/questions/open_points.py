"""What a finding says is missing, vague or risky."""

import re

from decisionpack.language import mentions
from decisionpack.language.clauses import clauses, is_question, sentences
from decisionpack.language.phrases import masked, phrase_after
from decisionpack.language.words import AUXILIARIES, any_of, lower_first, without_article

_STATED = (
    r"(?:given|specified|defined|stated|described|documented|mentioned|set|provided|listed|covered|addressed|planned|"
    r"decided|named|included|chosen|quantified|considered|written down|spelled out|identified|established)"
)
_TELLS = (
    r"(?:specif(?:y|ies)|says?|defines?|states?|describes?|mentions?|covers?|address(?:es)?|explains?|documents?|"
    r"lists?|gives?|includes?|sets?|provides?|indicates?|names?)"
)
_LACKS = re.compile(
    rf"(?:(?:does not|doesn't|do not|don't|never|fails? to|nothing(?: in the [\w -]+?)?|nowhere(?: does the \w+)?|"
    rf"no (?:story|requirement|document|section|one)|nobody|without) {_TELLS}|"
    r"lacks?|omits?|neither(?= an? )|needs(?= an? )|(?:is|are) missing(?= an? | the )|silent (?:on|about)|"
    r"no (?:mention|definition|word) (?:of|on)|"
    rf"^(?:missing|not {_STATED}|un(?:specified|defined)|TBD|TODO):?|(?:unclear|unspecified)(?= (?:how|wh\w+) )|"
    r"^(?:define|specify|clarify))\s",
    re.IGNORECASE,
)
_NO = re.compile(r"\b(?:no|without(?: an?| any)?)\s(?!(?:longer|more|one|way|point|matter)\b)", re.IGNORECASE)
# "No" is a word in Spanish and Portuguese too.
_OTHER_LANGUAGE = any_of("la|el|los|las|que|del|una|para")
_IS_STATED = re.compile(
    rf"\s(?:(?:is|are|was|were|has been|have been) )?(?:ever )?(?:{_STATED}|exists?)\b(?: anywhere)?"
)
_IS_NOT_STATED = re.compile(
    r"\s(?:(?:is|are|was|were|has|have|remains?) (?:still |left )?(?:(?:not|never|"
    rf"nowhere)(?: yet)?(?: been)? {_STATED}|"
    rf"{_STATED} nowhere|"
    rf"missing|absent|un(?:specified|defined|clear|stated|decided|documented)|TBD|ambiguous|vague)|"
    rf"(?:isn't|aren't) {_STATED}|(?:should|must|needs? to) be {_STATED}|not {_STATED}|missing$|undefined$|"
    r"unspecified$)|"
    r":\s(?:TBD|TODO|unspecified|undefined|missing|none)\b",
    re.IGNORECASE,
)
_A_VALUE = any_of(
    r"period|limits?|size|time-?outs?|thresholds?|duration|frequency|interval|maximum|minimum|max|rate|targets?|"
    r"objectives?|number|amount|length|format|deadline|window|expiry|lifetime|budget|quota|values?|level|count|"
    r"polic(?:y|ies)|rules?|criteria|definition|behaviou?r|strategy|requirements?|owner|SLA|SLO|TTL|RTO|RPO|"
    r"how|what|when|who|which|where|whether"
)
_SINGLE = re.compile(
    r"\b(?:an? )?(?:single|sole|only one|(?:on|from|through|by) one)\s(?!point\b)(?:[\w-]+ ){0,2}?"
    r"(?:node|instance|server|host|region|zone|provider|vendor|supplier|service|database|machine|worker|broker|API)\b",
    re.IGNORECASE,
)


def missing_thing(text: str) -> str:
    """What is not there, as the object of "State" or "Add": "the retention period for closed accounts"."""
    hidden = masked(text)
    if (lacks := _LACKS.search(hidden)) and (phrase := _listed_after(text, lacks)):
        return _with_owner(phrase, text[: lacks.start()], "for")
    for clause in clauses(text):
        if verdict := _IS_NOT_STATED.search(hidden, clause.start, clause.end):
            subject = re.split(r", |\b(?:except|note) that ", text[clause.start : verdict.start()])[-1]
            words = subject.casefold().split()
            if 0 < len(words) <= 18 and words[0] not in ("it", "this", "which") and AUXILIARIES.isdisjoint(words[-2:]):
                return lower_first(subject)
    if phrase := absent_safeguard(text):
        return _with_owner(f"the {phrase}", text, "of")
    asked = (part.text for part in sentences(text) if is_question(text, part))
    return lower_first(next((part for part in asked if re.match(r"What happens|Who ", part)), ""))


def _with_owner(thing: str, text: str, link: str) -> str:
    """A bare "pagination" or "default value" needs the name of what lacks it."""
    owner = next(
        (name.text for name in mentions.endpoints(text) + mentions.identifiers(text) if name.text not in thing), ""
    )
    return f"{thing} {link} {owner}" if owner and len(thing.split()) <= 3 else thing


def _listed_after(text: str, lacks: re.Match[str]) -> str:
    if lacks[0].rstrip().endswith(":"):
        return next((part.text for part in sentences(text[lacks.end() :])), "")
    phrase = re.sub(r" (?:that )?(?:it|they) .*", "", phrase_after(text, lacks.end())).replace(" nor ", " and ")
    return "" if phrase.casefold() in ("it", "this", "that", "them", "which", "one", "any") else phrase


def absent_safeguard(text: str) -> str:
    """The X of "has no X" and "without X"."""
    for no in _NO.finditer(masked(text)) if not _OTHER_LANGUAGE.search(text) else ():
        phrase = _IS_STATED.sub("", phrase_after(text, no.end()), count=1)
        if phrase and AUXILIARIES.isdisjoint(re.split(r" (?:when|if|that|for) ", phrase)[0].split()):
            return without_article(phrase)
    return ""


def needs_a_value(thing: str) -> bool:
    """Whether `thing` is something to state, such as a limit, as against something to build, such as an audit log."""
    head = re.split(r" (?:for|on|of|in|to|when) ", thing)[0]
    return bool(_A_VALUE.search(head))


def vague_term(text: str) -> str:
    names = mentions.quoted(text) or mentions.identifiers(text)
    return names[0].text if names else ""


def single_point(text: str) -> str:
    match = _SINGLE.search(text)
    return re.sub(r"^(?:an? |only |on |from |through |by )", "", match[0], flags=re.IGNORECASE) if match else ""
