"""Finding the statements that contradict each other, without comparing all pairs."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from heapq import nlargest
from itertools import groupby
from math import inf, log

from decisionpack.conflicts.certainty import CONSTITUTION, SMALL_PLAN, are_declared, is_nearly_certain
from decisionpack.conflicts.claims import Claims, claims_in
from decisionpack.conflicts.clashes import LEAST_NEED, Clash, anchored_clashes, clashes, scopes_differ
from decisionpack.conflicts.topics import Gist, Topics, gist_of
from decisionpack.language.catalogue import Catalogue
from decisionpack.model import Statement

SHORTLIST_PER_STATEMENT = 2
# In a long plan, many more pairs look alike by chance.
_SHORT_PLAN = 100
_PLAIN_SENTENCE = 200
# Kinds of clash that rest on wording alone, and how much a clash that is not sure lifts a pair in the shortlist.
_LOOSE = ("amount", "stance", "product")
_PROMISE = {"amount": 0.12, "stance": 0.05, "product": 0.08}
_NEARLY_CLOSEST = 0.8
_CROWDING = 0.012
_PAIRS_TRIED_FOR_LEADS = 500
_LOOKALIKES_PER_DECISION = 24


@dataclass(frozen=True)
class Pair:
    """`a` and `b` are positions in the list of statements."""

    a: int
    b: int
    score: float
    clash: Clash | None = None


class Detector:
    """Compares `statements`, in which any decisions come last. A subclass may remember what it works out."""

    def __init__(self, statements: Sequence[Statement], catalogue: Catalogue) -> None:
        self.statements = statements
        self.plan_size = sum(not statement.decision for statement in statements)
        self._catalogue = catalogue
        self._claims: dict[int, Claims] = {}
        # A list of statements with ids was picked by someone, and holds no stray prose.
        self._is_strict = self.plan_size > SMALL_PLAN and not statements[0].id
        self._caution = min(max(log(max(self.plan_size, 1) / _SHORT_PLAN, 2), 0), 1) * 0.25

    def gists(self, positions: Iterable[int]) -> list[Gist]:
        return [gist_of(self._claims_of(position)) for position in positions]

    @cached_property
    def _gists(self) -> list[Gist]:
        """One document at a time, since that is what can be remembered."""
        documents = groupby(range(self.plan_size), lambda position: self.statements[position].location.path)
        groups = [*(list(positions) for _, positions in documents), range(self.plan_size, len(self.statements))]
        return [gist for positions in groups for gist in self.gists(positions)]

    def conflicts(self) -> list[Pair]:
        return self.within_the_plan() + self.with_decisions()

    def within_the_plan(self) -> list[Pair]:
        """No decision has a say in this, so an answer doesn't change what the rest of the plan raises."""
        topics = Topics(self._gists[: self.plan_size])
        alike, closest = self._likenesses(topics, topics.candidates())
        found = (self._if_sure(a, b, likeness, closest.__getitem__) for (a, b), likeness in alike.items())
        return sorted(filter(None, found), key=lambda pair: -pair.score)

    def with_decisions(self, wanted: Callable[[Statement], bool] = lambda _: True) -> list[Pair]:
        """Each pair is a `wanted` statement of the plan, and a decision."""
        if self.plan_size in (0, len(self.statements)):
            return []
        topics, anchored = Topics(self._gists), defaultdict(list)
        for position, gist in enumerate(self._gists[: self.plan_size]):
            for anchor in gist.anchors:
                anchored[anchor].append(position)

        @cache
        def closest(position: int) -> float:
            alike = topics.alike(position, self.plan_size if position >= self.plan_size else len(self.statements))
            ranked = sorted(alike, key=alike.__getitem__, reverse=True)
            return next((alike[other] for other in ranked if self._are_two_things(position, other)), 0.0)

        found = []
        for decision in range(self.plan_size, len(self.statements)):
            alike = topics.alike(decision, self.plan_size)
            rivals = {position for anchor in self._gists[decision].anchors for position in anchored[anchor]}
            rivals.update(nlargest(_LOOKALIKES_PER_DECISION, alike, key=alike.__getitem__))
            found += [
                self._if_sure(position, decision, alike.get(position, 0), closest)
                for position in sorted(rivals)
                if wanted(self.statements[position]) and self._are_two_things(position, decision)
            ]
        return sorted(filter(None, found), key=lambda pair: -pair.score)

    def possible(self, sure: list[Pair], nearness: Mapping[tuple[int, int], float] | None = None) -> list[Pair]:
        """Weaker matches, best first. `nearness` holds a model's similarity for pairs that it finds close."""
        topics, taken = Topics(self._gists), {(pair.a, pair.b) for pair in sure}
        alike, closest = self._likenesses(topics, sorted({*topics.candidates(), *(nearness or ())}))
        weak = []
        for (a, b), likeness in alike.items():
            if (a, b) not in taken:
                found = list(clashes(self._claims_of(a), self._claims_of(b)))
                score = 0.5 * likeness + 0.15 * likeness / max(closest[a], closest[b], 0.01)
                score += max((_PROMISE.get(clash.kind, 0.25) for clash in found), default=0)
                score += 0.12 * (self.statements[a].module != self.statements[b].module)
                score = score if nearness is None else 0.7 * score + nearness.get((a, b), 0.15)
                weak.append(Pair(a, b, score, found[0] if found else None))
        return _shortlist(weak, sure, SHORTLIST_PER_STATEMENT * len(self.statements))

    def leads(self) -> list[Pair]:
        """The most alike of the pairs that clash but are not sure. It costs far less than `possible`."""
        topics = Topics(self._gists[: self.plan_size])
        alike, closest = self._likenesses(topics, topics.candidates())
        found = []
        for a, b in nlargest(_PAIRS_TRIED_FOR_LEADS, alike, key=alike.__getitem__):
            clash = next(clashes(self._claims_of(a), self._claims_of(b)), None)
            if clash and not self._if_sure(a, b, alike[a, b], closest.__getitem__):
                found.append(Pair(a, b, alike[a, b] + _PROMISE.get(clash.kind, 0.25), clash))
        return sorted(found, key=lambda pair: -pair.score)

    def _claims_of(self, position: int) -> Claims:
        if position not in self._claims:
            said = self.statements[position]
            self._claims[position] = claims_in(said.text, said.topic if said.is_an_answer else "", self._catalogue)
        return self._claims[position]

    def _are_two_things(self, a: int, b: int) -> bool:
        one, other = self.statements[a], self.statements[b]
        return one.text != other.text and not _is_one_passage(one, other)

    def _likenesses(
        self, topics: Topics, pairs: list[tuple[int, int]]
    ) -> tuple[dict[tuple[int, int], float], dict[int, float]]:
        """Of each pair, and the greatest of each statement."""
        alike = {(a, b): topics.likeness(a, b) for a, b in pairs if self._are_two_things(a, b)}
        closest: dict[int, float] = defaultdict(float)
        for pair, likeness in alike.items():
            for position in pair:
                closest[position] = max(closest[position], likeness)
        return alike, closest

    def _if_sure(self, a: int, b: int, likeness: float, closest: Callable[[int], float]) -> Pair | None:
        one, other = self.statements[a], self.statements[b]
        are_alike = likeness >= LEAST_NEED + self._caution and max(len(one.text), len(other.text)) <= _PLAIN_SENTENCE
        if not are_alike and self._gists[a].anchors.isdisjoint(self._gists[b].anchors):
            return None
        ours, theirs = self._claims_of(a), self._claims_of(b)
        for clash in clashes(ours, theirs) if are_alike else anchored_clashes(ours, theirs):
            sides = (one, ours), (other, theirs)
            # What a constitution chooses holds for everything, so no word in common is needed.
            breaks_a_principle = (
                clash.role and CONSTITUTION in (one.module, other.module) and are_declared(clash, *sides)
            )
            if likeness < _needed(clash, one, other, self._caution) and not breaks_a_principle:
                continue
            if scopes_differ(ours, theirs, clash) or (
                self._is_strict and not is_nearly_certain(clash, likeness, *sides)
            ):
                continue
            # A statement that is far closer to a third one is about something else.
            if clash.kind not in _LOOSE or likeness / max(closest(a), closest(b), 0.01) >= _NEARLY_CLOSEST:
                return Pair(a, b, likeness - clash.needs, clash)
        return None


def _shortlist(weak: list[Pair], firm: list[Pair], size: int) -> list[Pair]:
    """Spread over the statements: each further pair of one statement counts for less."""
    uses = Counter(position for pair in firm for position in (pair.a, pair.b) * 3)
    scored = []
    for pair in sorted(weak, key=lambda pair: -pair.score):
        scored.append((pair.score - _CROWDING * (uses[pair.a] + uses[pair.b]), pair))
        uses.update((pair.a, pair.b))
    return [pair for _, pair in nlargest(size, scored, key=lambda item: item[0])]


def _needed(clash: Clash, one: Statement, other: Statement, caution: float) -> float:
    """How alike two topics must be. Where a clash rests on loose wording, only short statements can make it sure."""
    if not clash.needs:
        return 0
    if max(len(one.text), len(other.text)) > _PLAIN_SENTENCE:
        return inf
    # Within a module, the same words are mostly a restatement, or a rule and its exception.
    if one.module == other.module and one.module and not one.id:
        return inf if clash.kind in ("stance", "product") else max(clash.needs + caution, 0.6)
    return clash.needs + caution


def _is_one_passage(one: Statement, other: Statement) -> bool:
    """Neighbours under one heading were written together, so where they differ they describe different cases."""
    if one.location.path != other.location.path:
        return False
    if one.topic.startswith("Scenario") and other.topic.startswith("Scenario"):
        return True
    return one.topic == other.topic != "" and abs(one.location.line - other.location.line) < 12
