"""What statements are about, and which of them are worth comparing. Each meets a bounded number of others."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from heapq import nlargest
from itertools import islice, pairwise
from math import log, sqrt
from typing import NamedTuple

from decisionpack.conflicts.claims import Claims

_KEYS_PER_STATEMENT = 12
_NEIGHBOURS_PER_KEY = 12
_CANDIDATES = 12


class Gist(NamedTuple):
    """As much of a statement's claims as choosing pairs takes. It is small enough to remember for a whole plan."""

    topic: frozenset[str]
    phrases: tuple[str, ...]
    # Each choice's role and name, and the first amount's dimension and words.
    values: tuple[tuple[str, str], ...]
    # Statements that share one of these can clash even with no word in common.
    anchors: frozenset[str]


def gist_of(claims: Claims) -> Gist:
    phrases = [" ".join(pair) for pair in pairwise(claims.about) if all(pair)]
    phrases += [f"{entity}.{field.name}" for field in claims.fields for entity in (field.entity, "")]
    values = [(choice.role.name, choice.name) for choice in claims.choices]
    anchors = {role for role, _ in values} | {f".{field.name}" for field in claims.fields if field.type}
    if len(claims.addresses) == 1:
        anchors.add("/")
    values += [(amount.dimension, amount.span.text) for amount in claims.amounts[:1]]
    return Gist(claims.topic, tuple(phrases), tuple(values), frozenset(anchors))


class Topics:
    """Rare words say more about a statement's subject than common ones."""

    def __init__(self, gists: Sequence[Gist]) -> None:
        self._gists = gists
        uses = Counter(word for gist in gists for word in gist.topic)
        self._weights = {word: log(1 + (len(gists) + 30) / (count + 1)) ** 2 for word, count in uses.items()}
        self._lengths = [sqrt(self._weight_of(gist.topic)) or 1.0 for gist in gists]

    def likeness(self, a: int, b: int) -> float:
        return self._weight_of(self._gists[a].topic & self._gists[b].topic) / (self._lengths[a] * self._lengths[b])

    def alike(self, position: int, before: int) -> dict[int, float]:
        """Its likeness to each statement with a word in common, among those before `before`."""
        shared: dict[int, float] = defaultdict(float)
        for word in sorted(self._gists[position].topic):
            weight = self._weights[word]
            for other in self._users[word]:
                if other >= before:
                    break
                shared[other] += weight
        shared.pop(position, None)
        return {other: weight / (self._lengths[position] * self._lengths[other]) for other, weight in shared.items()}

    def candidates(self) -> list[tuple[int, int]]:
        pairs = (*self._neighbours(), *self._rivals())
        return sorted({(a, b) if a < b else (b, a) for a, b in pairs if a != b})

    def _weight_of(self, words: frozenset[str]) -> float:
        # Sorted, since a sum of floats depends on its order.
        return sum(map(self._weights.__getitem__, sorted(words)))

    @cached_property
    def _users(self) -> dict[str, list[int]]:
        users = defaultdict(list)
        for position, gist in enumerate(self._gists):
            for word in gist.topic:
                users[word].append(position)
        return users

    def _neighbours(self) -> Iterator[tuple[int, int]]:
        index: dict[str, list[int]] = defaultdict(list)
        places: list[dict[str, int]] = []
        for position, gist in enumerate(self._gists):
            keys = sorted({*gist.topic, *gist.phrases, " ".join(sorted(gist.topic))})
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
        for position, gist in enumerate(self._gists):
            for role, name in gist.values:
                roles[role][name].append(position)
        for holders in roles.values():
            for name, positions in holders.items():
                rivals = (other for rival, some in holders.items() if rival != name for other in some[:3])
                others = list(islice(rivals, _CANDIDATES))
                yield from ((position, other) for position in positions for other in others)
