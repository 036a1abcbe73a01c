"""A disagreement as a question: one option for each side."""

import re

from decisionpack.language.footprints import rules_against
from decisionpack.language.phrases import name_before, phrase_after
from decisionpack.language.words import any_of, counted, joined
from decisionpack.limits import MAX_OPTIONS
from decisionpack.model import Claim, Option, Recommendation
from decisionpack.questions.setting import Setting, quote, where
from decisionpack.questions.sides import Disagreement, Side

_AUTHORITY = any_of(r"ADR[- ]?\d+|(?:global|security|company|agreed|project-wide) (?:\w+ )?(?:policy|standard)")
_IS = r"(?::| (?:is|are|has been)(?: (?:set|given|defined|stated|listed|typed|stored) (?:to|at|as))?(?: an?)?)"
_SUBJECT = re.compile(rf"(?:^|[.:;] )((?:the )?(?:[\w`.-]+ ){{0,3}}?[\w`.-]+){_IS} $", re.IGNORECASE)
_NO_TOPIC = ("the ", "it", "this", "there", "the maximum", "the minimum", "mismatch", "conflict")


def best_supported(found: Disagreement) -> tuple[list[Side], list[Side]]:
    """The sides that fit into a question, in the order of the text, and the rest."""
    kept = sorted(found.sides, key=lambda side: -len(side.holders))[:MAX_OPTIONS]
    return [side for side in found.sides if side in kept], [side for side in found.sides if side not in kept]


def side_options(
    text: str, found: Disagreement, sides: list[Side], modules: tuple[str, ...], setting: Setting
) -> list[Option]:
    if found.owned:
        return [
            Option(
                label=f"Make {side.value} the only owner of {found.owned}",
                impact=f"{joined(other.value for other in sides if other is not side)} must go through {side.value}.",
            )
            for side in sides
        ]
    topic = _topic(text, found, modules)
    is_name = bool(found.rivals and found.rivals.conflict_type == "naming")
    options = []
    for side in sides:
        others = [other for other in found.sides if other is not side]
        label = _label(side, sides[0].clause, topic, modules, is_name=is_name)
        option = Option(label=label, impact=_impact(side, others, modules))
        if role := found.rivals and found.rivals.role:
            claim = Claim(subject=role.name, value=side.key, scope=modules)
            rules = rules_against(role, [other.key for other in others], setting.code_of(modules), side.clause)
            option = option.but(layers=role.layers, claims=(claim,), rules=rules)
        options.append(option)
    return options


def recommend_side(sides: list[Side], options: list[Option], setting: Setting) -> Recommendation | None:
    """An earlier decision outweighs a cited policy, which outweighs what most modules do."""
    decided = [
        (index, entry)
        for index, option in enumerate(options)
        for claim in option.claims
        if (entry := setting.precedent(claim)) and entry.decision
    ]
    if len(decided) == 1:
        index, entry = decided[0]
        return Recommendation(option=index, reason=f"{entry.id} already chose {sides[index].value}.")
    cited = [(index, cue[0]) for index, side in enumerate(sides) if (cue := _AUTHORITY.search(side.clause))]
    if len(cited) == 1:
        return Recommendation(option=cited[0][0], reason=f"The finding cites {quote(cited[0][1])} for it.")
    most, second = sorted(sides, key=lambda side: -len(side.holders))[:2]
    if len(most.holders) > len(second.holders) > 0 and most.value:
        return Recommendation(option=sides.index(most), reason=f"Most modules already do: {joined(most.holders)}.")
    return None


def _label(side: Side, opposite: str, topic: str, modules: tuple[str, ...], *, is_name: bool) -> str:
    if side.value:
        value = re.sub(r"^(\d+)-([a-z]+)$", lambda unit: counted(int(unit[1]), unit[2]), side.value)
        value = f"the name “{value}”" if is_name and not re.search(r"[_.]|[a-z][A-Z]", value) else value
        return f"Use {value}{f' for {topic}' if topic else ''} in {where(modules)}"
    others = [module for module in modules if module not in side.holders]
    if side.holders and others and re.search(r"(?:not|n't)$", side.clause):
        return f"Make {joined(others)} stop, as {joined(side.holders)} does not: {quote(opposite)}"
    if side.holders and others:
        return f"Make {joined(others)} follow {joined(side.holders)}: {quote(side.clause)}"
    return f"Follow {quote(side.clause)} in {where(modules)}"


def _impact(side: Side, others: list[Side], modules: tuple[str, ...]) -> str:
    losers = [module for other in others for module in other.holders if module not in side.holders]
    if not losers and side.holders:
        losers = [module for module in modules if module not in side.holders]
    said = [other.clause if other.clause != side.clause else other.value or other.clause for other in others]
    given_up = joined(quote(clause, 160) for clause in dict.fromkeys(said))
    return f"{joined(dict.fromkeys(losers)) or 'The other side'} must change, giving up {given_up}."


def _topic(text: str, found: Disagreement, modules: tuple[str, ...]) -> str:
    """What the values are values of, where the text says so plainly: "the loan period is 21 days"."""
    if not found.rivals or found.rivals.conflict_type == "naming":
        return ""
    first = found.rivals.values[0].span
    topic = ""
    if subject := _SUBJECT.search(text[: first.start]):
        topic = subject[1]
    elif found.rivals.are_amounts and text[: first.start].endswith(" of "):
        topic = f"the {name_before(text, first.start - 4, 3).text}"
    elif found.rivals.are_amounts and "-" in first.text:
        topic = f"the {phrase_after(text, first.end, 3)}"
    is_holder = any(topic.casefold().removeprefix("the ") == module.casefold() for module in modules)
    if is_holder or topic.casefold() in _NO_TOPIC:
        return ""
    return topic[0].lower() + topic[1:] if topic[:1].isupper() and topic[1:].islower() else topic
