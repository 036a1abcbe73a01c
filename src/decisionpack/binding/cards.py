"""A standing decision in brief, and choosing which to tell. Pure, and shared by the hooks, `brief` and MCP."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from decisionpack.formats.globs import WILD, Scope
from decisionpack.language.words import folded, joined, shortened, terms, word_set

# Every task, every decision and every program has these. They are stems.
COMMONPLACE = word_set(
    "use never alway onli keep make add set get new return import class function def self true fals none null string "
    "int type name valu data file code test default const var let public privat error must pleas need want fix chang "
    "updat src app work like now one way thing help look yes ok okay thank go ahead continu again run fail tri explain "
    "show tell see check write done good right wrong next first last step time back anyth someth everyth can let sure "
    "quick small better same other more less bit commit push review summar summari clean befor still"
)
_LONGEST_ORDER = 400
_MOST_GLOBS_SHOWN = 3
# One shared word is telling only if no more than this many decisions have it.
_RARE = 3
_NEAR_THE_BEST = 0.5


class Card(NamedTuple):
    id: str
    # Its question's fingerprint, and a digest of that with what it orders.
    fingerprint: str
    key: str
    order: str
    # What was asked, where the order alone may not say what it is about.
    question: str = ""
    reason: str = ""
    remark: str = ""
    is_core: bool = False
    must_be_redone: bool = False
    # 0 is critical.
    severity: int = 1
    modules: Sequence[str] = ()
    layers: Sequence[str] = ()
    phase: str = ""
    # The files that it concerns; with `is_limited`, it says nothing about the others. Empty for all.
    paths: Sequence[str] = ()
    is_limited: bool = False
    rule_paths: Sequence[Sequence[str]] = ()
    stated_in: Sequence[str] = ()
    # The stems of its order and question, and those of its reason and context.
    words: Sequence[str] = ()
    other_words: Sequence[str] = ()
    # The rest is only in the snapshot. Each rule's fields, with `description`.
    rules: Sequence[dict[str, Any]] = ()
    accepted: Sequence[tuple[str, int, str]] = ()
    # The pieces of a change on which a model has given its verdict.
    judged: Sequence[str] = ()

    @property
    def line(self) -> str:
        order = shortened(self.order, _LONGEST_ORDER)
        if order != " ".join(self.order.split()):
            order += f" (`dpack show {self.id}` has the rest)"
        asked = f" (Asked: {self.question})" if self.question else ""
        places = [glob for glob in self.paths if self.is_limited and not glob.startswith("!")] or self.modules
        scope = f" [{joined(places, most=_MOST_GLOBS_SHOWN)}]" if places else ""
        # On one line, so that no text can pose as another decision.
        return " ".join(f"- {self.id}: {order}{asked}{scope} {self.remark}".split())


class Focus(NamedTuple):
    """A decision that names no module, layer or path applies everywhere, and follows those that match by name."""

    modules: Sequence[str] = ()
    layers: Sequence[str] = ()
    phase: str = ""
    paths: Sequence[str] = ()
    search: str = ""


def choose(cards: Sequence[Card], focus: Focus, *, unasked: bool = False) -> list[Card]:
    """Those that apply, the most relevant first. What is told `unasked` must match plainly, and not just may apply."""
    weights = _weights(cards, focus.search)
    scored = []
    for card in cards:
        scores = (
            _by_name(card, focus),
            _by_path(card, focus.paths, unasked=unasked) if focus.paths else 0,
            _by_words(card, weights, len(cards), unasked=unasked) if focus.search else 0,
        )
        if None not in scores:
            scored.append((sum(filter(None, scores)), card))
    if unasked and focus.search:
        best = max((score for score, _ in scored), default=0)
        scored = [(score, card) for score, card in scored if score >= best * _NEAR_THE_BEST]
    scored.sort(key=lambda pair: (not pair[1].must_be_redone, -pair[0], not pair[1].is_core, pair[1].severity))
    return [card for _, card in scored]


def within(cards: Sequence[Card], characters: int) -> list[Card]:
    """The first ones, as far as their lines fit."""
    fitting = []
    for card in cards:
        characters -= len(card.line.encode()) + 1
        if characters < 0:
            break
        fitting.append(card)
    return fitting


def _by_name(card: Card, focus: Focus) -> float | None:
    """Like the other scores, it is None for a decision that doesn't apply."""
    if focus.phase and folded(focus.phase) != folded(card.phase):
        return None
    score = 0
    for wanted, own in ((focus.modules, card.modules), (focus.layers, card.layers)):
        if wanted and own:
            if not (matches := len(set(map(folded, wanted)) & set(map(folded, own)))):
                return None
            score += matches
    return score


def _by_path(card: Card, paths: Sequence[str], *, unasked: bool) -> float | None:
    narrowness = [_narrowness(globs, path) for globs in (card.paths, *card.rule_paths) if globs for path in paths]
    if any(narrowness):
        return max(narrowness)
    if any(module in path.split("/") for module in card.modules for path in paths):
        return 1
    if unasked:
        return None
    # A person may name a folder, or the document that states the decision.
    named = [*card.paths, *card.stated_in, *(glob for globs in card.rule_paths for glob in globs)]
    if any(f"{name}/".startswith(f"{path}/") for name in named for path in paths):
        return 1
    return None if card.paths else 0


def _narrowness(globs: Sequence[str], path: str) -> float:
    """0 unless they cover the path. Then it grows with how much of the path a glob spells out."""
    if not Scope(globs).holds(path):
        return 0
    covering = [glob for glob in globs if not glob.startswith("!") and Scope([glob]).holds(path)]
    spelled = max((len("".join(WILD.split(glob))) for glob in covering), default=0)
    return 1 + spelled / len(path)


def _weights(cards: Sequence[Card], search: str) -> Counter[str]:
    """How many decisions have each of the words that are looked for."""
    wanted = set(terms(search)) if search else set()
    return Counter(word for card in cards for word in wanted.intersection([*card.words, *card.other_words]))


def _by_words(card: Card, holders: Counter[str], total: int, *, unasked: bool) -> float | None:
    ignored: Collection[str] = COMMONPLACE if unasked else ()
    main = {word for word in card.words if word in holders and word not in ignored}
    other = {word for word in card.other_words if word in holders and word not in ignored} - main
    is_plain = any(holders[word] <= _RARE for word in main) or (main and len(main | other) > 1)
    if not (main or other) or (unasked and not is_plain):
        return None
    rarity = {word: math.log(1 + total / holders[word]) for word in main | other}
    return sum(rarity[word] for word in main) + sum(rarity[word] for word in other) / 2
