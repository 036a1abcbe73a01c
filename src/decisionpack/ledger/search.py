"""Finding decisions and notes by their words."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from math import sqrt

from sqlalchemy import Select, bindparam, func, select, union_all

from decisionpack.language.words import likeness
from decisionpack.language.words import terms as stems
from decisionpack.ledger.prepared import Prepared
from decisionpack.ledger.queries import Queries
from decisionpack.ledger.schema import decisions, questions, terms
from decisionpack.model import OPEN, SEVERITIES, Decision, Entry, Hint, Origin, Question, unique

_ID = re.compile(r"[A-Za-z]+(-[A-Za-z]+)?-\d{3,}(-[0-9a-f]{4,})?|[qd]_[0-9a-f]{20}")
_WORDS_INDEXED = 200
# A hint costs the same in any ledger: it looks up a fixed number of words, and only the newest uses of each.
_WORDS_LOOKED_UP = 12
_USES_PER_WORD = 12
_HINTS = 3
_SIMILAR_ENOUGH = 0.3
_ASKS_THE_SAME = 0.7
_OPEN_ONES_COMPARED = 50


def _all_of(statements: Iterable[Select[str, str]]) -> Prepared:
    """As subqueries, so that each keeps its own order and limit."""
    return Prepared(union_all(*(select(statement.subquery()) for statement in statements)))


_NEWEST_USES = _all_of(
    select(terms.c.term, terms.c.question)
    .filter_by(project=bindparam("project"), term=bindparam(f"word{slot}"))
    .order_by(terms.c.sequence.desc())
    .limit(_USES_PER_WORD)
    for slot in range(_WORDS_LOOKED_UP)
)
_NEWEST_OPEN = _all_of(
    select(questions.c.uid, questions.c.headline)
    .filter_by(project=bindparam("project"), status=status, urgency=urgency)
    .order_by(questions.c.sequence.desc())
    .limit(_OPEN_ONES_COMPARED)
    for status in OPEN
    for urgency in range(len(SEVERITIES))
)


def words_of(question: Question, answer: str = "") -> str:
    """The most telling words come first."""
    labels = " ".join(option.label for option in question.options)
    text = " ".join((answer, labels if question.origin is not Origin.GAP else "", question.text, question.context))
    return " ".join(unique(stems(f"{text[:5000]} {' '.join(question.modules)}"))[:_WORDS_INDEXED])


def search(queries: Queries, text: str, limit: int, offset: int) -> list[Entry]:
    if named := _with_the_id(queries, text):
        return named[offset : offset + limit]
    if _ID.fullmatch(text.strip()):  # Its parts alone would find others.
        return find(queries, text, "", "", limit, offset)
    if text.strip():
        newest = func.max(terms.c.sequence)
        matches = terms.c.project == queries.project, terms.c.term.in_(unique(stems(text[:1000])))
        statement = select(terms.c.question).where(*matches).group_by(terms.c.question)
        statement = statement.order_by(func.count(terms.c.term.distinct()).desc(), newest.desc())
    else:
        statement = select(decisions.c.question).filter_by(project=queries.project).group_by(decisions.c.question)
        statement = statement.order_by(func.max(decisions.c.sequence).desc())
    uids = queries.connection.scalars(statement.limit(limit).offset(offset)).all()
    found = {entry.uid: entry for entry in queries.matching("uid", uids)}
    return [found[uid] for uid in uids] if uids or offset else find(queries, text, "", "", limit, 0)


def find(queries: Queries, text: str, module: str, layer: str, limit: int, offset: int) -> list[Entry]:
    holding = queries.decided_holding([*_words_in(text), module.strip()])
    candidates = _with_the_id(queries, text) or filter(fitting(text, module, layer), holding)
    return list(islice(candidates, offset, offset + limit))


def fitting(text: str, module: str, layer: str) -> Callable[[Entry], bool]:
    """Whether each word of `text` begins some word of a decision, or a person's name."""
    words, module = _words_in(text), module.strip().casefold()

    def fits(entry: Entry) -> bool:
        question, decision = entry.question, entry.decision
        modules = " ".join(question.modules).casefold()
        said = [entry.id, question.told_in_full]
        if decision:
            said += [decision.order, decision.reason, decision.by]
        whole = " ".join(said).casefold()
        has_words = all(word in modules or re.search(rf"(?<![a-z0-9]){re.escape(word)}", whole) for word in words)
        return has_words and module in modules and (not layer or bool(decision and layer in decision.layers))

    return lambda entry: entry.is_named(text.strip()) or fits(entry)


def best_first(entries: Iterable[Entry], text: str) -> list[Entry]:
    """`search`, for entries that are in no index."""
    newest_first = sorted(entries, key=lambda entry: entry.decided_at, reverse=True)
    if named := [entry for entry in newest_first if entry.is_named(text.strip())]:
        return named
    wanted = set() if _ID.fullmatch(text.strip()) else set(stems(text[:1000]))
    shared = {entry.uid: len(wanted.intersection(_indexed_words(entry))) for entry in newest_first if wanted}
    matches = sorted((entry for entry in newest_first if shared.get(entry.uid)), key=lambda entry: -shared[entry.uid])
    return matches or list(filter(fitting(text, "", ""), newest_first))


def words_of_decision(question: Question, decision: Decision) -> str:
    return words_of(
        question, " ".join([decision.order, decision.reason, *(claim.subject for claim in decision.claims)])
    )


def _indexed_words(entry: Entry) -> list[str]:
    if entry.decision:
        return words_of_decision(entry.question, entry.decision).split()
    return words_of(entry.question, entry.question.source.text).split()


def _words_in(text: str) -> tuple[str, ...]:
    return unique(text.casefold().split()[:20])


def _with_the_id(queries: Queries, text: str) -> list[Entry]:
    return queries.named(text) if _ID.fullmatch(text.strip()) else []


def related(queries: Queries, text: str, limit: int) -> list[Entry]:
    """Like `search`, at a cost that doesn't grow with the ledger: a common word finds only its newest uses."""
    words = unique(stems(text[:1000]))
    return queries.matching("uid", _sharing(queries, words, 1)[:limit])


def different_answers(queries: Queries, text: str, limit: int) -> list[Entry]:
    """Standing decisions that share words with `text`. Of those that say the same for the same modules, the newest."""
    newest: dict[object, str] = {}
    for uid, decision in queries.standing_decisions(_sharing(queries, unique(stems(text[:1500])), 1)[:limit]):
        newest.setdefault((decision.get("label"), decision.get("text"), *decision.get("modules", ())), uid)
    return queries.matching("uid", list(newest.values()))


def similar(queries: Queries, question: Question) -> tuple[Hint, ...]:
    likely = _sharing(queries, _gist(question)[:_WORDS_LOOKED_UP], 2)[:_HINTS]
    return (*hints_among(queries.matching("uid", likely), question), *_open_twins(queries, question))


def hints_among(entries: Iterable[Entry], question: Question) -> list[Hint]:
    words = _gist(question)
    scored = []
    for entry in entries:
        others = set(_gist(entry.question))
        score = len(others.intersection(words)) / sqrt(max(len(others) * len(words), 1))
        is_another = entry.question.fingerprint != question.fingerprint
        if score >= _SIMILAR_ENOUGH and is_another and (hint := entry.as_hint()):
            scored.append((score, hint))
    return [hint for _, hint in sorted(scored, key=lambda pair: -pair[0])][:_HINTS]


def _open_twins(queries: Queries, question: Question) -> list[Hint]:
    """A plan's own questions share their phrasing, so one of each pair must be an agent's."""
    scores = {
        uid: score
        for uid, headline in _NEWEST_OPEN.rows(queries.connection, project=queries.project)
        if (score := likeness(headline[:500], question.headline[:500])) >= _ASKS_THE_SAME
    }
    closest = sorted(scores, key=lambda uid: -scores[uid])[: _HINTS + 1]
    return [
        Hint(id=entry.id, question=entry.question.headline, answer="", binding=False, is_open=True)
        for entry in queries.matching("uid", closest)
        if entry.question.fingerprint != question.fingerprint
        and Origin.AGENT in (question.origin, entry.question.origin)
    ][:_HINTS]


def _sharing(queries: Queries, words: Sequence[str], least: int) -> list[str]:
    """The questions that use at least `least` of these words. Rare words weigh most."""
    uses = set()
    for start in range(0, len(words), _WORDS_LOOKED_UP):
        some = dict(enumerate(words[start:]))
        slots = {f"word{slot}": some.get(slot, "") for slot in range(_WORDS_LOOKED_UP)}
        uses.update(_NEWEST_USES.rows(queries.connection, project=queries.project, **slots))
    frequency = Counter(term for term, _ in uses)
    weights: dict[str, float] = defaultdict(float)
    for term, uid in uses:
        weights[uid] += 1 / frequency[term]
    shared = Counter(uid for _, uid in uses)
    return sorted((uid for uid in weights if shared[uid] >= least), key=lambda uid: (-weights[uid], uid))


def _gist(question: Question) -> tuple[str, ...]:
    """What a question is about. Ours share their phrasing, so there only the source's words count."""
    if question.origin.is_from_a_plan:
        return unique(stems(question.source.text[:2000]))
    return tuple(words_of(question).split())
