"""A reviewer's own suggestion: finding it in the text, and offering it as the recommended option."""

import re

from decisionpack.language.clauses import sentences, split
from decisionpack.language.mentions import identifiers, quoted
from decisionpack.language.quantities import quantities
from decisionpack.language.words import any_of, shortened, upper_first
from decisionpack.limits import MAX_OPTIONS
from decisionpack.model import Option, Recommendation
from decisionpack.questions.setting import Draft, quote, where

_LEAD_IN = re.compile(
    r"(?:(?:I|we)(?:'d| would)? |it is |my |our )?(?:strongly )?"
    r"(?:recommend(?:ed fix|ation|ed)?|suggest(?:ed fix|ion|ed)?|propos(?:ed fix|al|e)|consider|advise|prefer|"
    r"fix(?=:)|empfehlung|se recomienda)\b(?: is)?(?: that| to| we)?[:,]?\s*",
    re.IGNORECASE,
)
_PLAIN_ORDER = re.compile(r"(?=(?:use|rename|switch|adopt|standardi[sz]e on) (?!of |case))", re.IGNORECASE)
_PART_END = re.compile(r";|\s[-–—]+\s|—")
# Advice to make up one's mind is not an option, unless it says which way.
_ONLY_ASKS_TO_DECIDE = re.compile(
    r"(?:align|clarif|decid|pick|choos|standardi[sz]|defin|specif|reconcil|resolv|confirm|unif|harmoni[sz]|agree|"
    r"verif(?:y|ying) (?:if|whether|that)|converg|consolidat|discuss|review|investigat|revisit|settl|address|fix|"
    r"handl|document|determin)",
    re.IGNORECASE,
)
_SAYS_WHICH_WAY = any_of(r"(?:on|to|with|as|use) (?!(?:one|a single|a common|the same|a consistent|the team)\b)\w+")
_OFFERS_A_CHOICE = any_of(r"either|whether|or")
_TARGET = any_of(r"to|on|use|using|adopt|adopting|keep|keeping|with")
_TURNS_AWAY = any_of(r"not|instead of|rather than|from|drop|dropping|remove|removing|replace|replacing|over|both")
_VERBS = (
    "add adopt allow anonymise anonymize archive batch block budget build cache cap change check convert create "
    "define delete deprecate disable document drop enable encrypt enforce extend follow force hash implement increase "
    "introduce issue keep limit lock log lower make mask merge migrate move pin provide put queue raise reduce reject "
    "remove rename replace require restrict retry return rotate route run send set shorten sign split standardise "
    "standardize store support switch treat truncate update use validate verify"
)
_IMPERATIVES = {
    gerund: verb
    for verb in _VERBS.split()
    for gerund in (verb + "ing", verb.removesuffix("e") + "ing", verb + verb[-1] + "ing")
}


def split_advice(text: str) -> tuple[str, str]:
    """The text without its suggestion, and the suggestion without "we recommend"."""
    for sentence in sentences(text):
        for part in split(text, sentence, _PART_END):
            lead = _LEAD_IN.match(part.text) or _PLAIN_ORDER.match(part.text)
            if part.start and lead and part.text[lead.end() :]:
                rest = text[sentence.end :].lstrip(".!? ")
                return f"{text[: part.start].rstrip(' ;-–—')} {rest}".strip(), part.text[lead.end() :]
    return text, ""


def with_advice(draft: Draft, advice: str, text: str, modules: tuple[str, ...], values: list[str]) -> Draft:
    """Recommend what the reviewer suggests. `values[i]` is the value that option `i` stands for, where it has one."""
    advice = _as_an_order(advice[lead.end() :] if (lead := _LEAD_IN.match(advice)) else advice)
    side = side_meant(advice, values)
    if not advice or (side is None and not _is_an_order(advice)):
        return draft
    options = list(draft.options)
    reason = f"The reviewer suggests it: {quote(advice)}."
    if side is not None and (_is_gerund(advice) or not _TARGET.search(advice) or len(advice) > 160):
        return Draft(draft.text, draft.options, Recommendation(option=side, reason=reason))

    label = shortened(advice, 400).rstrip(".")
    label = f"Follow the reviewer in {where(modules)}: {label}" if _is_gerund(advice) else upper_first(label)
    if side is not None and values[side].casefold() in advice.casefold():
        options[side] = options[side].but(label=label)
    else:
        impact = f"Work in {where(modules)}, which settles {quote(text)}."
        layers = max((option.layers for option in options), key=len)
        options, side = [Option(label=label, impact=impact, layers=layers), *options[: MAX_OPTIONS - 1]], 0
    return Draft(draft.text, tuple(options), Recommendation(option=side, reason="It is the reviewer's own suggestion."))


def _as_an_order(advice: str) -> str:
    """ "Adding a cap and logging it" becomes "add a cap and log it"."""
    return re.sub(r"(?:^|(?<= and ))(\w+ing)\b", lambda word: _IMPERATIVES.get(word[1].casefold(), word[1]), advice)


def _is_gerund(advice: str) -> bool:
    first = advice.split(" ", 1)[0].casefold()
    return first.endswith("ing") or first in ("a", "an", "the")


def _is_an_order(advice: str) -> bool:
    if not _ONLY_ASKS_TO_DECIDE.match(advice):
        return not advice.casefold().startswith("either")
    amounts = [amount for amount in quantities(advice) if not amount.span.text.startswith("one ")]
    concrete = amounts or ": " in advice or identifiers(advice) or quoted(advice) or _SAYS_WHICH_WAY.search(advice)
    return bool(concrete) and not _OFFERS_A_CHOICE.search(advice.partition(": ")[0])


def side_meant(advice: str, values: list[str]) -> int | None:
    lowered = advice.casefold()
    if len(values) == 2 and (which := re.search(r"\bthe (?:(former)|latter)\b", lowered)):
        return 0 if which[1] else 1
    wanted = []
    for index, value in enumerate(values):
        found = re.search(rf"(?<!\w){re.escape(value.strip('`'))}(?!\w)", advice, re.IGNORECASE) if value else None
        if found:
            before = advice[: found.start()]
            toward = max((match.end() for match in _TARGET.finditer(before)), default=0)
            away = max((match.end() for match in _TURNS_AWAY.finditer(before)), default=0)
            is_denied = re.search(r"\b(?:not|never|avoid|stop)\b|n't\b", before.rpartition(",")[2], re.IGNORECASE)
            if not is_denied and (toward > away or (not away and not before.strip())):
                wanted.append(index)
    return wanted[0] if len(wanted) == 1 and not _OFFERS_A_CHOICE.search(advice) else None
