"""Finding the statements that contradict each other, without comparing all pairs."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest
from math import inf, log, sqrt

from decisionpack.conflicts.claims import Claims, claims_in
from decisionpack.conflicts.judging import Clash, clashes, scopes_differ
from decisionpack.language.catalogue import Catalogue
from decisionpack.model import Statement

# Each statement meets a bounded number of others, so time grows with the plan and not with its square.
_KEYS_PER_STATEMENT = 12
_NEIGHBOURS_PER_KEY = 12
_CANDIDATES = 12
SHORTLIST_PER_STATEMENT = 2
# In a long plan, many more pairs look alike by chance.
_SHORT_PLAN = 100
_PLAIN_SENTENCE = 200
# Kinds of clash that rest on wording alone, and how much a clash that is not sure lifts a pair in the shortlist.
_LOOSE = ("amount", "stance", "product")
_PROMISE = {"amount": 0.12, "stance": 0.05, "product": 0.08}
_NEARLY_CLOSEST = 0.8
_CROWDING = 0.012


@dataclass(frozen=True)
class Pair:
    """`a` and `b` are positions in the list of statements."""

    a: int
    b: int
    score: float
    clash: Clash | None = None


@dataclass(frozen=True)
class Detection:
    conflicts: list[Pair]
    possible: list[Pair]


def detect(
    statements: Sequence[Statement], catalogue: Catalogue, nearness: Mapping[tuple[int, int], float] | None = None
) -> Detection:
    """`nearness` holds a model's similarity for pairs that it finds close. It only reorders and extends `possible`."""
    claims = [claims_in(one.text, one.topic if one.is_an_answer else "", catalogue) for one in statements]
    topics = _Topics(claims)
    caution = min(max(log(max(len(claims), 1) / _SHORT_PLAN, 2), 0), 1) * 0.25
    candidates = sorted({*topics.candidates(), *_rivals(claims), *(nearness or ())})
    alike = {
        (a, b): topics.likeness(a, b)
        for a, b in candidates
        if not _is_one_passage(statements[a], statements[b]) and claims[a].text != claims[b].text
    }
    closest: dict[int, float] = defaultdict(float)
    for pair, likeness in alike.items():
        for position in pair:
            closest[position] = max(closest[position], likeness)

    firm: list[Pair] = []
    weak: list[Pair] = []
    for (a, b), likeness in alike.items():
        # 1 when each is the other's closest. One that is far closer to a third statement is about something else.
        mutual = likeness / max(closest[a], closest[b], 0.01)
        found = list(clashes(claims[a], claims[b]))
        same_scope = [clash for clash in found if not scopes_differ(claims[a], claims[b], clash)]
        for clash in same_scope:
            is_close = mutual >= _NEARLY_CLOSEST or clash.kind not in _LOOSE
            if is_close and likeness >= _needed(clash, statements[a], statements[b], caution):
                firm.append(Pair(a, b, likeness - clash.needs, clash))
                break
        else:
            score = 0.5 * likeness + 0.15 * mutual + max((_PROMISE.get(one.kind, 0.25) for one in found), default=0)
            score += 0.12 * (statements[a].module != statements[b].module)
            score = score if nearness is None else 0.7 * score + nearness.get((a, b), 0.15)
            weak.append(Pair(a, b, score, found[0] if found else None))
    firm.sort(key=lambda pair: -pair.score)
    return Detection(firm, _shortlist(weak, firm, SHORTLIST_PER_STATEMENT * len(claims)))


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
    return (
        bool(one.topic)
        and (one.location.path, one.topic) == (other.location.path, other.topic)
        and abs(one.location.line - other.location.line) < 12
    )


class _Topics:
    """Rare words say more about a statement's subject than common ones."""

    def __init__(self, claims: Sequence[Claims]) -> None:
        self._claims = claims
        uses = Counter(word for one in claims for word in one.topic)
        self._weights = {word: log(1 + (len(claims) + 30) / (count + 1)) ** 2 for word, count in uses.items()}
        self._lengths = [sqrt(sum(self._weights[word] for word in sorted(one.topic))) or 1.0 for one in claims]

    def likeness(self, a: int, b: int) -> float:
        shared = sorted(self._claims[a].topic & self._claims[b].topic)
        return sum(self._weights[word] for word in shared) / (self._lengths[a] * self._lengths[b])

    def candidates(self) -> Iterator[tuple[int, int]]:
        keys = [
            sorted(
                {
                    *one.topic,
                    *map(" ".join, one.pairs),
                    " ".join(sorted(one.topic)),
                    *(f"{f.entity}.{f.name}" for f in one.fields),
                    *(f".{f.name}" for f in one.fields),
                }
            )
            for one in self._claims
        ]
        index: dict[str, list[int]] = defaultdict(list)
        places: list[dict[str, int]] = []
        for position, own in enumerate(keys):
            places.append({key: len(index[key]) for key in own})
            for key in own:
                index[key].append(position)
        for position, own in enumerate(keys):
            votes: dict[int, float] = defaultdict(float)
            for key in sorted((key for key in own if len(index[key]) > 1), key=lambda key: len(index[key]))[
                :_KEYS_PER_STATEMENT
            ]:
                at = places[position][key]
                for other in index[key][max(at - _NEIGHBOURS_PER_KEY, 0) : at + _NEIGHBOURS_PER_KEY + 1]:
                    votes[other] += 1 / len(index[key])
            votes.pop(position, None)
            for other in nlargest(_CANDIDATES, votes, key=lambda other: votes[other]):
                yield min(position, other), max(position, other)


def _rivals(claims: Sequence[Claims]) -> Iterator[tuple[int, int]]:
    """Statements with rival choices or amounts may share no word. Each meets a few of each other choice."""
    roles: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for position, one in enumerate(claims):
        for choice in one.choices:
            roles[choice.role.name][choice.name].append(position)
        for amount in one.amounts[:1]:
            roles[amount.dimension][amount.span.text].append(position)
    for holders in roles.values():
        for name, positions in holders.items():
            others = [other for rival, some in holders.items() if rival != name for other in some[:3]][:12]
            yield from ((min(one, other), max(one, other)) for one in positions for other in others if one != other)
