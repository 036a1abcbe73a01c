"""Questions about declared values that conflict, and about the pairs that a model has judged to."""

from collections.abc import Iterable, Iterator, Sequence

from decisionpack.conflicts.declarations import declared_conflicts
from decisionpack.conflicts.groups import Dispute, Side, disputes
from decisionpack.conflicts.pairs import Clash, Pair
from decisionpack.conflicts.standing import in_scope, with_decisions
from decisionpack.language.catalogue import Catalogue
from decisionpack.language.footprints import rules_against
from decisionpack.language.words import joined, upper_first
from decisionpack.limits import MAX_OPTIONS
from decisionpack.model import (
    Claim,
    Entry,
    Option,
    Origin,
    Plan,
    Question,
    Recommendation,
    Source,
    Statement,
    Verdict,
    unique,
)
from decisionpack.questions.classify import conflict_type, layers_of
from decisionpack.questions.plan_questions import excerpts
from decisionpack.questions.setting import Setting, quote, where

_CONSTITUTION = "constitution"


def dispute_questions(
    plan: Plan, setting: Setting, catalogue: Catalogue, verdicts: Iterable[Verdict], reported: Sequence[Question]
) -> Iterator[Question]:
    """`reported` are the questions of review findings; a conflict that one of them raises is not asked again."""
    if not plan.statements:
        return
    statements = with_decisions(plan.statements, list(setting.decided.values()))
    modules = frozenset(plan.module_ids())
    pairs = [pair for pair in declared_conflicts(statements, catalogue) if in_scope(pair, statements, modules)]
    pairs += _judged(verdicts, statements, pairs)
    settled = [entry for entry in setting.decided.values() if entry.question.origin is Origin.CONFLICT]
    answered = {entry.question.fingerprint for entry in settled}

    # A dispute that stands as it was answered keeps its question. Of one that has grown, only the new pairs are asked.
    whole = disputes((pair for pair in pairs if not statements[pair.b].decision), statements)
    kept = [dispute for dispute in whole if dispute.fingerprint in answered]
    known = [set(entry.question.source.refs) for entry in settled]
    known += [{one.key for side in dispute.sides for one in side.statements} for dispute in kept]
    ruled_on = set().union(*known)

    def is_new(pair: Pair) -> bool:
        one, other = statements[pair.a], statements[pair.b]
        if other.decision:
            return one.key not in ruled_on and not _answers(setting.decided[other.decision], one)
        return not any({one.key, other.key} <= keys for keys in known)

    for dispute in [*kept, *disputes(filter(is_new, pairs), statements)]:
        if len(dispute.sides) > 1 and not any(_is_reported(dispute, question) for question in reported):
            yield _question(dispute, setting)


def _answers(entry: Entry, statement: Statement) -> bool:
    """A decision overrules the lines that its question was about, and the earlier answers that were written there."""
    opening, blank, _ = entry.question.text.partition(" ___")
    return any(
        place.path.rpartition("/")[2] == statement.location.path.rpartition("/")[2]
        and place.quote
        and (
            statement.text in place.quote
            or place.quote in statement.text
            or (statement.is_an_answer and statement.topic.startswith(entry.question.source.text))
            or (blank and statement.text.startswith(opening))
        )
        for place in entry.question.source.locations
    )


def _judged(verdicts: Iterable[Verdict], statements: Sequence[Statement], found: Sequence[Pair]) -> list[Pair]:
    position = {statement.key: at for at, statement in enumerate(statements)} if verdicts else {}
    taken = {(pair.a, pair.b) for pair in found}
    pairs = []
    for verdict in verdicts:
        if verdict.a in position and verdict.b in position:
            a, b = sorted((position[verdict.a], position[verdict.b]))
            why = f"{verdict.why} (Judged by {verdict.by}, a model.)"
            if (a, b) not in taken:
                pairs.append(Pair(a, b, Clash("judged", "", ("", ""), why, conflict_type=verdict.conflict_type)))
    return pairs


def _is_reported(dispute: Dispute, question: Question) -> bool:
    modules = {module for side in dispute.sides for module in side.modules}
    claimed = {claim.value for option in question.options for claim in option.claims}
    return all(side.value in claimed for side in dispute.sides) and not modules.isdisjoint(question.modules or modules)


def _question(dispute: Dispute, setting: Setting) -> Question:
    clash = dispute.clash
    statements = [statement for side in dispute.sides for statement in side.statements]
    modules = unique(module for side in dispute.sides for module in side.modules)
    ranked = sorted(
        dispute.sides, key=lambda side: (not any(one.decision for one in side.statements), -len(side.modules))
    )
    sides = [side for side in dispute.sides if side in ranked[:MAX_OPTIONS]]
    kind = clash.conflict_type or conflict_type(" ".join(one.text for one in statements[:4]), "conflict")
    places = tuple(one.location.but(quote=one.text) for one in statements if not one.decision)
    decided = [f"The standing decision {one.location.path} says: {one.text}" for one in statements if one.decision]
    text = joined(
        (_stance_of(side, dispute.sides) for side in dispute.sides),
        "but" if len(sides) == 2 else "and",
        most=MAX_OPTIONS,
    )
    subject = f"{upper_first(clash.subject)}: " if clash.kind in ("choice", "field") else ""
    layers = clash.role.layers if clash.role else layers_of(statements[0].text, kind)
    # A critical question fails a check, which two sentences that differ in an amount may not do.
    is_grave = decided or kind == "security" or _CONSTITUTION in modules
    return Question(
        fingerprint=dispute.fingerprint,
        text=f"{subject}{text}. Which should hold?",
        context="\n".join([clash.why, *decided, *excerpts(places, most=20)]),
        options=tuple(_option(dispute, side, modules, setting).but(layers=layers) for side in sides),
        recommendation=_recommendation(sides, clash, setting),
        severity="critical" if is_grave and clash.kind != "amount" else "warning",
        modules=modules,
        depends_on=unique(setting.decided[one.decision].question.fingerprint for one in statements if one.decision),
        source=Source.of(
            Origin.CONFLICT,
            type="conflict",
            ref=f"CONFLICT-{dispute.fingerprint[:6]}",
            text=f"{subject}{text}",
            locations=places,
            refs=unique(one.key for one in statements),
            conflict_type=kind,
        ),
    )


def _holder(side: Side, others: Sequence[Side] = ()) -> str:
    """Within one module, the files tell the sides apart."""
    is_shared = any(set(side.modules) & set(other.modules) for other in others if other is not side)
    names = (
        one.location.path if one.decision else one.location.path.rpartition("/")[2] if is_shared else one.module
        for one in side.statements
    )
    return joined(unique(names), most=4)


def _stance_of(side: Side, sides: Sequence[Side]) -> str:
    first = side.statements[0]
    is_bare = side.value and (len(side.statements) > 1 or len(first.text) > 120 or first.decision)
    holder = _holder(side, sides)
    return f"{holder} {'say' if ' and ' in holder else 'says'} {side.value if is_bare else quote(first.text, 160)}"


def _option(dispute: Dispute, side: Side, modules: tuple[str, ...], setting: Setting) -> Option:
    clash, said = dispute.clash, side.statements[0].text
    losers = [other for other in dispute.sides if other is not side]
    overruled = [one.location.path for other in losers for one in other.statements if one.decision]
    impact = f"{joined(_holder(other, dispute.sides) for other in losers)} must change."
    if overruled:
        impact += f" It goes against {joined(unique(overruled))}, which you would then supersede."
    if clash.role:
        rules = rules_against(clash.role, [other.value for other in losers], setting.code_of(modules), said)
        claim = Claim(subject=clash.subject, value=side.value, scope=modules)
        # Where a project may use several, only the sentence says what this one is for.
        claim = claim.but(subject="", value=said) if clash.role.many else claim
        label = f"Use {side.value} in {where(modules)}" + (f", as in {quote(said)}" if clash.role.many else "")
        return Option(label=label, impact=impact, claims=(claim,), rules=rules)
    label = (
        f"Make {clash.subject} {side.value} in {where(modules)}"
        if clash.kind == "field"
        else f"Follow {quote(said, 300)} in {where(modules)}"
    )
    return Option(label=label, impact=impact, claims=(Claim(subject="", value=said, scope=modules),))


def _recommendation(sides: list[Side], clash: Clash, setting: Setting) -> Recommendation | None:
    decided = [(at, one.location.path) for at, side in enumerate(sides) for one in side.statements if one.decision]
    decided = decided or [
        (at, entry.id)
        for at, side in enumerate(sides)
        if (entry := setting.precedent(Claim(subject=clash.subject, value=side.value)))
    ]
    if len({at for at, _ in decided}) == 1:
        return Recommendation(option=decided[0][0], reason=f"{decided[0][1]} already decided it so.")
    most, second = sorted(sides, key=lambda side: -len(side.modules))[:2]
    if len(most.modules) > len(second.modules):
        return Recommendation(option=sides.index(most), reason=f"Most modules already do: {joined(most.modules)}.")
    return None
