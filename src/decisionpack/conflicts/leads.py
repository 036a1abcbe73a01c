"""Statements whose wording seems to clash. A lead can warn or go to a reader, and has no other power."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from heapq import nlargest

from decisionpack.conflicts.claims import claims_in
from decisionpack.conflicts.clashes import clashes, scopes_differ
from decisionpack.conflicts.pairs import Pair, are_comparable
from decisionpack.conflicts.topics import Topics
from decisionpack.language.catalogue import Catalogue
from decisionpack.model import Statement

_SHORTLIST_PER_STATEMENT = 2
_PLAIN_SENTENCE = 200
# The loosest kinds of clash, and how much each lifts a pair in the shortlist.
_LOOSE = {"amount": 0.12, "stance": 0.05}
_OTHER_CLASH = 0.25
_OTHER_MODULE = 0.12
_NEARLY_CLOSEST = 0.8
_CROWDING = 0.012
_PAIRS_TRIED_FOR_A_REVIEW = 500


class Leads:
    """Compares the `pairs` of positions in `statements`, or else each statement with a few likely others."""

    def __init__(
        self, statements: Sequence[Statement], catalogue: Catalogue, pairs: Iterable[tuple[int, int]] | None = None
    ) -> None:
        self._statements = statements
        self._claims = [claims_in(said.text, said.topic if said.is_an_answer else "", catalogue) for said in statements]
        self._topics = Topics(self._claims)
        self._likeness: dict[tuple[int, int], float] = {}
        self._closest: dict[int, float] = defaultdict(lambda: 0.01)
        self._measure(self._topics.candidates() if pairs is None else pairs)

    def strong(self) -> list[Pair]:
        """Those with one subject, one scope, and values that exclude each other."""
        found = filter(None, (self._if_strong(a, b) for a, b in self._likeness))
        return sorted(found, key=lambda pair: -pair.score)

    def for_a_review(self) -> list[Pair]:
        """The most alike of the pairs that clash. It costs far less than `shortlist`."""
        alike = nlargest(_PAIRS_TRIED_FOR_A_REVIEW, self._likeness, key=self._likeness.__getitem__)
        return sorted((pair for a, b in alike if (pair := self._scored(a, b)).clash), key=lambda pair: -pair.score)

    def shortlist(self, known: list[Pair], nearness: Mapping[tuple[int, int], float] | None = None) -> list[Pair]:
        """All but the `known` pairs, best first. `nearness` holds a model's similarity for those it finds close."""
        self._measure(nearness or ())
        taken = {(pair.a, pair.b) for pair in known}
        pairs = [self._scored(a, b) for a, b in self._likeness if (a, b) not in taken]
        if nearness is not None:
            pairs = [replace(pair, score=0.7 * pair.score + nearness.get((pair.a, pair.b), 0.15)) for pair in pairs]
        # Spread over the statements: each further pair of one statement counts for less.
        uses = Counter(position for pair in known for position in (pair.a, pair.b) * 3)
        spread = []
        for pair in sorted(pairs, key=lambda pair: -pair.score):
            spread.append(replace(pair, score=pair.score - _CROWDING * (uses[pair.a] + uses[pair.b])))
            uses.update((pair.a, pair.b))
        return nlargest(_SHORTLIST_PER_STATEMENT * len(self._statements), spread, key=lambda pair: pair.score)

    def _measure(self, pairs: Iterable[tuple[int, int]]) -> None:
        for a, b in pairs:
            if are_comparable(self._statements[a], self._statements[b]):
                likeness = self._likeness[a, b] = self._topics.likeness(a, b)
                for position in (a, b):
                    self._closest[position] = max(self._closest[position], likeness)

    def _closeness(self, a: int, b: int) -> float:
        """1 for two statements that are each other's closest."""
        return self._likeness[a, b] / max(self._closest[a], self._closest[b])

    def _scored(self, a: int, b: int) -> Pair:
        clash = next(clashes(self._claims[a], self._claims[b]), None)
        score = 0.5 * self._likeness[a, b] + 0.15 * self._closeness(a, b)
        if clash:
            score += _LOOSE.get(clash.kind, _OTHER_CLASH)
        if self._statements[a].module != self._statements[b].module:
            score += _OTHER_MODULE
        return Pair(a, b, clash, score)

    def _if_strong(self, a: int, b: int) -> Pair | None:
        ours, theirs, likeness = self._claims[a], self._claims[b], self._likeness[a, b]
        is_long = max(len(ours.text), len(theirs.text)) > _PLAIN_SENTENCE
        for clash in clashes(ours, theirs):
            if likeness < clash.needs or (clash.needs and is_long) or scopes_differ(ours, theirs, clash):
                continue
            # A statement that is far closer to a third one is about something else.
            if clash.kind not in _LOOSE or self._closeness(a, b) >= _NEARLY_CLOSEST:
                return Pair(a, b, clash, likeness - clash.needs)
        return None
