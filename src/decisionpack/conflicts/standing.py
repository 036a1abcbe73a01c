"""Standing decisions as statements, so that the detector can hold a plan or an option against them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from decisionpack.conflicts.detector import Detector, Pair
from decisionpack.language.catalogue import Catalogue
from decisionpack.language.footprints import are_rivals
from decisionpack.language.words import likeness
from decisionpack.model import Claim, Effect, Entry, Location, Option, Question, Statement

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
                    topic=_topic(entry.question),
                    is_an_answer=True,
                    location=Location(path=entry.id),
                    decision=entry.uid,
                    scope=made.modules,
                )


def _wordings(claims: Sequence[Claim], order: str, effect: Effect, question: Question) -> list[str]:
    if claims:
        return [f"{claim.subject}: {claim.value}" if claim.subject else claim.value for claim in claims]
    is_only_bookkeeping = question.source.kind in ("gap", "contest") or question.source.found_as == "undecided"
    return [] if is_only_bookkeeping or effect != "choose" else [order]


def _topic(question: Question) -> str:
    has_none = question.source.found_as == "conflict" or (question.is_unasked and question.text == question.source.text)
    return "" if has_none else question.headline[:200]


def in_scope(pair: Pair, statements: Sequence[Statement], modules: frozenset[str]) -> bool:
    """A decision reaches the modules that it names. Names that the plan doesn't know can't narrow it."""
    one, other = statements[pair.a], statements[pair.b]
    if one.decision and other.decision:
        return False
    scope = modules.intersection(one.scope or other.scope)
    return not scope or (one.module or other.module) in scope


def contradicted_by(option: Option, question: Question, decided: Sequence[Entry], catalogue: Catalogue) -> list[Entry]:
    """The standing decisions that choosing `option` would go against."""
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
        Statement(module="", text=text, topic=_topic(question), is_an_answer=True, location=place)
        for text in _wordings(option.claims, option.label, question.meaning_of(option)[0], question)
    ]
    statements = [*offered, *as_statements(others.values())]
    found = {statements[pair.b].decision for pair in Detector(statements, catalogue).with_decisions()}
    return [
        entry
        for entry in others.values()
        if entry.uid in found
        or (entry.decision and _claims_differ(option.claims, entry.decision.claims))
        or _answers_it_otherwise(entry, question, option)
        or (
            entry.binds
            and not (_topic(question) or _topic(entry.question))
            and are_rivals(option.label, entry.answer or "")
        )
    ]


def _answers_it_otherwise(entry: Entry, question: Question, option: Option) -> bool:
    """Two agents asked the same in other words, and the decision is another of this question's options."""
    if (
        not entry.binds
        or question.source.kind != "agent"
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
    detector: Detector, modules: frozenset[str], decided: Sequence[Entry], wanted: Callable[[Statement], bool]
) -> Iterator[tuple[str, Statement]]:
    """Each decided question, with the `wanted` statements that contradict it. A dismissed clash doesn't count."""
    statements = detector.statements
    disputes = [entry for entry in decided if entry.question.source.found_as == "conflict" and entry.decision]
    dismissed = [set(entry.question.source.refs) for entry in disputes if entry.decision and entry.decision.dismissed]
    for pair in detector.with_decisions(wanted):
        said, made = statements[pair.a], statements[pair.b]
        if in_scope(pair, statements, modules) and not any({said.key, made.key} <= keys for keys in dismissed):
            yield made.decision, said
    # Of two whole sentences, the one that lost is overruled, whoever noticed their clash.
    winners = [
        (entry, entry.decision.claims[0].value)
        for entry in disputes
        if len(entry.question.source.refs) == 2
        and entry.decision
        and entry.decision.claims
        and not entry.decision.claims[0].subject
    ]
    by_key = defaultdict(list)
    for said in filter(wanted, statements[: detector.plan_size]) if winners else ():
        by_key[said.key].append(said)
    for entry, winner in winners:
        yield from (
            (entry.uid, said) for key in entry.question.source.refs for said in by_key[key] if said.text != winner
        )
