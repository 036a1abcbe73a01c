"""Standing decisions as statements, so that a plan or an option can be held against them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product

from decisionpack.conflicts.declarations import declared_conflicts
from decisionpack.conflicts.leads import Leads
from decisionpack.conflicts.pairs import Pair
from decisionpack.language.catalogue import Catalogue
from decisionpack.language.words import likeness
from decisionpack.model import Claim, Decision, Effect, Entry, Location, Option, Origin, Question, Statement

_SAME_QUESTION = 0.8
_SAME_OPTION = 0.5


def as_statements(decided: Iterable[Entry]) -> Iterator[Statement]:
    for entry in decided:
        if entry.decision and entry.decision.binds and entry.status == "answered":
            made = entry.decision
            # An option's label may quote the side that it rules out, so its claims speak for it where it has any.
            for text in _wordings(made.claims, made.text or made.label, entry.meaning[0], entry.question):
                yield Statement(
                    module="",
                    text=text,
                    topic=_topic(entry.question, made.claims),
                    is_an_answer=True,
                    location=Location(path=entry.id),
                    decision=entry.uid,
                    scope=made.modules,
                )


def with_decisions(said: Iterable[Statement], decided: Sequence[Entry]) -> list[Statement]:
    """A plan's statements, and then the decisions. An adopted decision stands for the words that it was taken from."""
    adopted: dict[str, list[str]] = defaultdict(list)
    for entry in decided:
        if entry.question.origin is Origin.ADOPTED and entry.binds:
            adopted[entry.question.source.locations[0].path.rpartition("/")[2]].append(entry.answer or "")
    # The same words count in any file, since theirs may have been renamed.
    verbatim = {text for texts in adopted.values() for text in texts}
    own = [statement for statement in said if statement.text not in verbatim and not _is_among(statement, adopted)]
    return [*own, *as_statements(decided)]


def _is_among(said: Statement, texts_by_file: Mapping[str, Sequence[str]]) -> bool:
    """A statement may have a number before its words, and may be one sentence of several."""
    texts = texts_by_file.get(said.location.path.rpartition("/")[2], ())
    return any(said.text in text or (len(text) > len(said.text) / 2 and text in said.text) for text in texts)


def _wordings(claims: Sequence[Claim], order: str, effect: Effect, question: Question) -> list[str]:
    if claims:
        return [f"{claim.subject}: {claim.value}" if claim.subject else claim.value for claim in claims]
    is_only_bookkeeping = question.origin in (Origin.GAP, Origin.UNDECIDED_RECORD) or question.origin.is_about_decisions
    return [] if is_only_bookkeeping or effect != "choose" else [order]


def _topic(question: Question, claims: Sequence[Claim]) -> str:
    if claims and all(claim.subject for claim in claims):
        return ""
    has_none = question.origin is Origin.CONFLICT or (question.is_unasked and question.text == question.source.text)
    return "" if has_none else question.headline[:200]


def in_scope(pair: Pair, statements: Sequence[Statement], modules: frozenset[str]) -> bool:
    """A decision reaches the modules that it names. Names that the plan doesn't know can't narrow it."""
    one, other = statements[pair.a], statements[pair.b]
    scope = modules.intersection(one.scope or other.scope)
    return not scope or (one.module or other.module) in scope


def contradicted_by(option: Option, question: Question, decided: Sequence[Entry], catalogue: Catalogue) -> list[Entry]:
    """The standing decisions that choosing `option` would go against. Wording counts, since this only warns."""
    modules = option.modules or question.modules
    others = {
        entry.uid: entry
        for entry in decided
        if entry.decision
        and entry.question.fingerprint not in (question.fingerprint, question.replaces)
        and (not modules or not entry.decision.modules or not set(modules).isdisjoint(entry.decision.modules))
    }
    place = Location(path="")
    offered = [
        Statement(module="", text=text, topic=_topic(question, option.claims), is_an_answer=True, location=place)
        for text in _wordings(option.claims, option.label, question.meaning_of(option)[0], question)
    ]
    made = list(as_statements(others.values()))
    pairs = product(range(len(offered)), range(len(offered), len(offered) + len(made)))
    clashing = Leads([*offered, *made], catalogue, pairs).strong()
    # A rival of a named choice is worth a warning, whatever the question is about.
    clashing += declared_conflicts([*(said.but(topic="") for said in offered), *made], catalogue)
    found = {made[pair.b - len(offered)].decision for pair in clashing if pair.b >= len(offered)}
    return [
        entry
        for entry in others.values()
        if entry.uid in found
        or (entry.decision and _claims_differ(option.claims, entry.decision.claims))
        or _answers_it_otherwise(entry, question, option)
    ]


def _answers_it_otherwise(entry: Entry, question: Question, option: Option) -> bool:
    """Two agents asked the same in other words, and the decision is another of this question's options."""
    if (
        not entry.binds
        or question.origin is not Origin.AGENT
        or question.multiple
        or likeness(entry.question.headline, question.headline) < _SAME_QUESTION
    ):
        return False
    scores = {other.label: likeness(other.label, entry.answer or "") for other in question.options}
    return max(scores.values()) >= _SAME_OPTION and scores[option.label] < max(scores.values())


def _claims_differ(ours: Sequence[Claim], theirs: Sequence[Claim]) -> bool:
    return any(
        one.subject
        and one.subject.casefold() == other.subject.casefold()
        and one.value.casefold() != other.value.casefold()
        and (not one.scope or not other.scope or not set(one.scope).isdisjoint(other.scope))
        for one in ours
        for other in theirs
    )


def overruled(
    statements: Sequence[Statement], pairs: Iterable[Pair], modules: frozenset[str], decided: Sequence[Entry]
) -> Iterator[tuple[str, Statement]]:
    """The decided question and the statement of each pair that has one of each. A dismissed clash doesn't count."""
    dismissed = [set(entry.question.source.refs) for entry, decision in _disputes(decided) if decision.dismissed]
    for pair in pairs:
        said, made = statements[pair.a], statements[pair.b]
        is_dismissed = any({said.key, made.key} <= keys for keys in dismissed)
        if made.decision and in_scope(pair, statements, modules) and not is_dismissed:
            yield made.decision, said


def losers(statements: Sequence[Statement], decided: Sequence[Entry]) -> Iterator[tuple[str, Statement]]:
    """Where a person chose between two whole sentences: the decided question, and the sentence that lost."""
    winners = defaultdict(list)
    for entry, decision in _disputes(decided):
        keys = entry.question.source.refs
        if len(keys) == 2 and decision.claims and not decision.claims[0].subject:
            for key in keys:
                winners[key].append((entry.uid, decision.claims[0].value))
    if winners:
        for said in statements:
            yield from ((uid, said) for uid, winner in winners[said.key] if said.text != winner and not said.decision)


def _disputes(decided: Sequence[Entry]) -> Iterator[tuple[Entry, Decision]]:
    for entry in decided:
        if entry.question.origin is Origin.CONFLICT and entry.decision:
            yield entry, entry.decision
