"""What statements are about, and which of them are worth comparing. Each meets a bounded number of others."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from heapq import nlargest
from itertools import islice, pairwise
from math import log, sqrt

from decisionpack.conflicts.claims import Claims

_KEYS_PER_STATEMENT = 12
_NEIGHBOURS_PER_KEY = 12
_CANDIDATES = 12
# A word with this many uses says little. It is no share of the whole, so unrelated statements change no likeness.
_COMMON = 90


class Topics:
    """Rare words say more about a statement's subject than common ones."""

    def __init__(self, claims: Sequence[Claims]) -> None:
        self._claims = claims
        uses = Counter(word for said in claims for word in said.topic)
        self._weights = {word: log(1 + _COMMON / (count + 1)) ** 2 for word, count in uses.items()}
        self._lengths = [sqrt(self._weight_of(said.topic)) or 1.0 for said in claims]

    def likeness(self, a: int, b: int) -> float:
        return self._weight_of(self._claims[a].topic & self._claims[b].topic) / (self._lengths[a] * self._lengths[b])

    def candidates(self) -> list[tuple[int, int]]:
        pairs = (*self._neighbours(), *self._rivals())
        return sorted({(a, b) if a < b else (b, a) for a, b in pairs if a != b})

    def _weight_of(self, words: frozenset[str]) -> float:
        # Sorted, since a sum of floats depends on its order.
        return sum(map(self._weights.__getitem__, sorted(words)))

    def _neighbours(self) -> Iterator[tuple[int, int]]:
        index: dict[str, list[int]] = defaultdict(list)
        places: list[dict[str, int]] = []
        for position, said in enumerate(self._claims):
            phrases = (" ".join(pair) for pair in pairwise(said.about) if all(pair))
            fields = (f".{field.name}" for field in said.fields)
            keys = sorted({*said.topic, *phrases, *fields, " ".join(sorted(said.topic))})
            places.append({key: len(index[key]) for key in keys})
            for key in keys:
                index[key].append(position)
        sizes = {key: len(users) for key, users in index.items() if len(users) > 1}
        for position, own in enumerate(places):
            votes: dict[int, float] = defaultdict(float)
            for key in sorted(filter(sizes.__contains__, own), key=sizes.__getitem__)[:_KEYS_PER_STATEMENT]:
                at, vote = own[key], 1 / sizes[key]
                for other in index[key][max(at - _NEIGHBOURS_PER_KEY, 0) : at + _NEIGHBOURS_PER_KEY + 1]:
                    votes[other] += vote
            votes.pop(position, None)
            yield from ((position, other) for other in nlargest(_CANDIDATES, votes, key=votes.__getitem__))

    def _rivals(self) -> Iterator[tuple[int, int]]:
        """Statements with rival choices or amounts may share no word. Each meets a few of each other choice."""
        roles: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for position, said in enumerate(self._claims):
            for choice in said.choices:
                roles[choice.role.name][choice.name].append(position)
            for amount in said.amounts[:1]:
                roles[amount.dimension][amount.span.text].append(position)
        for holders in roles.values():
            for name, positions in holders.items():
                rivals = (other for rival, some in holders.items() if rival != name for other in some[:3])
                others = list(islice(rivals, _CANDIDATES))
                yield from ((position, other) for position in positions for other in others)
