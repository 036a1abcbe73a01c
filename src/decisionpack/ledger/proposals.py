"""An agent's proposals about standing decisions. Each is a question, since only a person changes a decision."""

from collections.abc import Sequence

from decisionpack.errors import InputError
from decisionpack.language.words import shortened
from decisionpack.ledger.queries import CONTEST
from decisionpack.model import Entry, Option, Origin, Question, Rule, Source, Stated, digest, fingerprint, unique


def of_rules(entry: Entry, rules: Sequence[Rule], reason: str, agent: str) -> Question:
    order = _order_of(entry)
    fresh = unique(rule for rule in rules if entry.decision and rule not in entry.decision.rules)
    if not fresh:
        raise InputError(f"{entry.id} has these rules already, so there is nothing to propose.")
    identity = fingerprint(entry.question.fingerprint, order, digest([rule.plain() for rule in fresh]))
    return Question(
        fingerprint=CONTEST + identity,
        text=f"Should `dpack check` enforce {entry.id}, “{shortened(order, 200)}”, in this way?",
        context=reason,
        options=(
            Option(label=f"Add these checks to {entry.id}", impact="Work that breaks them then fails.", rules=fresh),
            Option(label=f"Leave {entry.id} as it is", impact="It still binds, but without these checks."),
        ),
        severity="info",
        modules=entry.question.modules,
        source=Source.of(Origin.PROPOSAL, agent=agent),
        depends_on=(entry.question.fingerprint,),
    )


def of_a_decision(stated: Stated, agent: str) -> Question:
    identity = fingerprint(stated.question.fingerprint, digest([rule.plain() for rule in stated.rules]))
    scope = f"in {', '.join(stated.paths)}" if stated.paths else "everywhere"
    return Question(
        fingerprint=CONTEST + identity,
        text=f"Should “{shortened(stated.text, 300)}” be a standing decision?",
        context=stated.reason,
        options=(
            Option(label=stated.text, impact=f"It binds every agent, {scope}.", rules=stated.rules),
            Option(label="Don't make it a decision", impact="Nothing changes, and it is not offered again."),
        ),
        severity="info",
        paths=stated.paths,
        source=Source.of(Origin.OFFER, agent=agent),
    )


def of_a_clash(one: Entry, other: Entry, why: str, agent: str) -> Question:
    if one.uid == other.uid:
        raise InputError(f"{one.id} can't clash with itself. Name two decisions.")
    one, other = sorted((one, other), key=lambda entry: entry.question.fingerprint)
    sides = (one.question.fingerprint, other.question.fingerprint)
    return Question(
        fingerprint=CONTEST + fingerprint(*sides, _order_of(one), _order_of(other)),
        text=f"{one.id} and {other.id} both stand, and seem to clash. Which should go on binding?",
        context=f"{why}\nIf both can hold, answer “Not an issue”.",
        options=tuple(
            Option(
                label=f"Keep {kept.id}: {shortened(_order_of(kept), 300)}",
                impact=f"{lost.id} is revoked: {shortened(_order_of(lost), 300)}",
            )
            for kept, lost in ((one, other), (other, one))
        ),
        modules=unique([*one.question.modules, *other.question.modules]),
        source=Source.of(Origin.CLASH, agent=agent),
        depends_on=sides,
    )


def _order_of(entry: Entry) -> str:
    if not entry.binds or not entry.answer:
        raise InputError(f"{entry.id} is no standing decision. `dpack brief` lists those.")
    return entry.answer
