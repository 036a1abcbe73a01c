"""Recording a person's decisions, and their changes of mind."""

from collections.abc import Sequence

from decisionpack.errors import InputError, RefusedError
from decisionpack.ledger import answers, history
from decisionpack.ledger.history import Change
from decisionpack.ledger.identity import Registrar, new_id
from decisionpack.ledger.imports import decided, update_contest
from decisionpack.ledger.queries import Queries
from decisionpack.model import (
    Actor,
    Answer,
    Decision,
    Entry,
    Location,
    Origin,
    Record,
    Rule,
    Stale,
    Stated,
    now,
    unique,
)


def require_unanswered(entry: Entry) -> None:
    if entry.status == "withdrawn":
        raise RefusedError(f"{entry.id} was withdrawn, so it needs no answer. `dpack log {entry.id}` says why.")
    if entry.decision and entry.status == "answered":
        raise answers.already_answered(entry, entry.decision)


def answer(queries: Queries, person: Actor, entry: Entry, reply: Answer) -> Entry:
    decision = answers.decide(entry, reply, person)
    if entry.decision and entry.decision.says_the_same_as(decision):
        return entry
    require_unanswered(entry)
    answered = _record(queries, person, "answered", entry, decision)
    question = entry.question
    if question.origin.is_about_decisions:
        _SETTLING[question.origin](queries, person, entry, decision)
    for replaced in queries.matching("fingerprint", [question.replaces]) if question.replaces else ():
        if decision.binds and replaced.answer not in (None, decision.order):
            revoke(queries, person, replaced, f"Replaced by {entry.id}: {decision.order}")
    return answered


def state(queries: Queries, person: Actor, stated: Stated, registrar: Registrar) -> Entry:
    """Stating it again changes only what is new in it. What was adopted once stays as the person has left it."""
    question = stated.question
    if not answers.is_visible(stated.text):
        raise InputError("The decision is empty. Write it as an order, such as “Use pnpm, never npm”.")
    known = queries.matching("fingerprint", [question.fingerprint])
    if known and stated.place:
        return known[0]
    if not known:
        history.append(queries.connection, queries.project, person, [registrar.register(question)])
    (entry,) = known or queries.matching("fingerprint", [question.fingerprint])
    if stated.declined:
        dismissal = answers.decide(entry, Answer(question=entry.uid, dismiss=True), person)
        return _record(queries, person, "answered", entry, dismissal)
    decision = answers.decide(entry, Answer(question=entry.uid, text=stated.text, reason=stated.reason), person)
    if entry.decision and entry.answer == decision.order:
        earlier = entry.decision
        rules, reason = unique([*earlier.rules, *stated.rules]), decision.reason or earlier.reason
        return amend(queries, person, entry, rules=rules, reason=reason, core=stated.core or earlier.core)
    for replaced in queries.matching("fingerprint", stated.replaces):
        if replaced.binds:
            revoke(queries, person, replaced, f"Replaced by {entry.id}: {decision.order}")
    decision = decision.but(rules=stated.rules, core=stated.core, accepted=_without_lines(stated.accepted))
    return _record(queries, person, "superseded" if entry.answer else "answered", entry, decision)


def supersede(queries: Queries, person: Actor, entry: Entry, reply: Answer) -> Entry:
    standing = _standing(entry)
    decision = answers.decide(entry, reply, person)
    is_the_same = standing.says_the_same_as(decision)
    if is_the_same and decision.reason in ("", standing.reason):
        return entry
    if is_the_same:
        decision = _again(decision.but(by=standing.by), person)
    if is_the_same or (reply.keep_rules and decision.binds and not decision.chosen):
        decision = decision.but(rules=standing.rules, accepted=standing.accepted)
    if decision.binds:
        decision = decision.but(core=standing.core, paths=standing.paths)
    return _record(queries, person, "superseded", entry, decision)


def revoke(queries: Queries, person: Actor, entry: Entry, reason: str) -> Entry:
    if entry.status == "revoked":
        return entry
    _standing(entry)
    made = Decision(
        id=new_id("d"), text="Revoked", revokes=True, reason=reason, by=person.name, channel=person.channel, at=now()
    )
    return _record(queries, person, "revoked", entry, made.but(branch=person.branch))


def add_rules(queries: Queries, person: Actor, entry: Entry, rules: Sequence[Rule], *, clear: bool = False) -> Entry:
    if clear:
        return amend(queries, person, entry, rules=unique(rules), accepted=())
    return amend(queries, person, entry, rules=unique([*_standing(entry).rules, *rules]))


def set_reach(queries: Queries, person: Actor, entry: Entry, core: bool | None, paths: Sequence[str] | None) -> Entry:
    """Its rules follow its paths."""
    changes: dict[str, object] = {} if core is None else {"core": core}
    if paths is not None:
        changes |= {
            "paths": tuple(paths),
            "rules": tuple(rule.moved_to(tuple(paths)) for rule in _standing(entry).rules),
        }
    return amend(queries, person, entry, **changes)


def accept(queries: Queries, person: Actor, entry: Entry, places: Sequence[Location]) -> Entry:
    return amend(queries, person, entry, accepted=_without_lines(places))


def _without_lines(places: Sequence[Location]) -> tuple[Location, ...]:
    """So that an edit above an accepted line changes nothing."""
    return tuple(place.but(line=1) for place in places)


def amend(queries: Queries, person: Actor, entry: Entry, **changes: object) -> Entry:
    """Decisions never change, so this makes a new one with the same answer."""
    standing = _standing(entry)
    if standing.dismissed:
        raise InputError(f"{entry.id} was dismissed as not an issue, so it binds nothing. Supersede it first.")
    amended = standing.but(**changes)
    if amended == standing:
        return entry
    return _record(queries, person, "superseded", entry, _again(amended, person))


def keep(queries: Queries, person: Actor, entry: Entry) -> Entry:
    if entry.status == "revoked" and entry.decision and entry.decision.branch:
        return _record(queries, person, "revoked", entry, _again(entry.decision, person))
    return amend(queries, person, entry, branch=None)


def go_back(queries: Queries, person: Actor, entry: Entry, to: str) -> Entry:
    """Its earlier decision with the id `to` stands again, whole."""
    if entry.status != "revoked":
        _standing(entry)
    earlier = next((decision for decision in queries.decisions_of(entry.uid) if decision.id == to), None)
    if not earlier:
        raise RefusedError(f"{entry.id} has no earlier decision to go back to. `dpack revoke {entry.id}` ends it.")
    return _record(queries, person, "revoked" if earlier.revokes else "superseded", entry, _again(earlier, person))


def stale(queries: Queries, entry: Entry) -> Stale:
    collectors = [event.data["agent"] for event in queries.events(entry.uid, None) if "decision_id" in event.data]
    dependents = [other.id for other in queries.dependents(entry.question.fingerprint)]
    return Stale.of(entry.question, queries.decisions_of(entry.uid), collectors, dependents)


def _standing(entry: Entry) -> Decision:
    if not entry.decision or entry.status != "answered":
        raise RefusedError(f"{entry.id} is {entry.status}, so it has no decision to change. Use `dpack answer`.")
    if entry.question.origin.is_about_decisions:
        raise RefusedError(f"{entry.id} was only about other decisions. Change those.")
    return entry.decision


def _again(decision: Decision, person: Actor) -> Decision:
    """It is no change of mind, so its author stays."""
    amender = "" if person.name == decision.by else person.name
    return decision.but(id=new_id("d"), amended_by=amender, channel=person.channel, at=now(), branch=person.branch)


def _settle_proposal(queries: Queries, person: Actor, proposal: Entry, choice: Decision) -> None:
    (target,) = queries.matching("fingerprint", proposal.question.depends_on)
    if choice.rules:
        add_rules(queries, person, target, choice.rules)


def _settle_offer(queries: Queries, person: Actor, offer: Entry, choice: Decision) -> None:
    """A person's own words stand in place of the offered ones, without the checks that were proved for those."""
    if choice.binds and choice.option in (0, None):
        reason, paths = choice.reason or offer.question.context, offer.question.paths
        state(
            queries,
            person,
            Stated(text=choice.order, reason=reason, paths=paths, rules=choice.rules),
            Registrar(queries),
        )


def _settle_clash(queries: Queries, person: Actor, clash: Entry, choice: Decision) -> None:
    if choice.option is not None:
        (loser,) = queries.matching("fingerprint", [clash.question.depends_on[1 - choice.option]])
        revoke(queries, person, loser, choice.reason or f"{clash.id}: {choice.label}")


def _settle_contest(queries: Queries, person: Actor, contest: Entry, choice: Decision) -> None:
    """With "not an issue", the answer that stood so far stays."""
    (target,) = queries.matching("fingerprint", [contest.question.source.ref])
    winner = queries.records([contest.question.source.text.split()[choice.option or 0]])[0]
    if choice.option is None and not choice.dismissed:
        decision = choice.but(id=new_id("d"))
    else:
        decision = _again(winner.decision, person).but(reason=choice.reason or winner.decision.reason)
    _record(queries, person, "superseded", target, decision)


_SETTLING = {
    Origin.CONTEST: _settle_contest,
    Origin.PROPOSAL: _settle_proposal,
    Origin.CLASH: _settle_clash,
    Origin.OFFER: _settle_offer,
}


def _record(queries: Queries, person: Actor, event: str, entry: Entry, decision: Decision) -> Entry:
    """Make `decision` the standing one, in place of all that the question had."""
    earlier = queries.decisions_of(entry.uid)
    decision = decision.but(supersedes=tuple(sorted(one.id for one in earlier)))
    change = decided(event, entry.uid, Record(alias=entry.alias, question=entry.question, decision=decision), decision)
    history.append(queries.connection, queries.project, person, [change])
    if earlier:
        update_contest(queries, person, entry)
    if entry.decision and not entry.decision.says_the_same_as(decision):
        outdated = [
            other for other in queries.open_contests() if entry.question.fingerprint in other.question.depends_on
        ]
        reason = {"reason": f"{entry.id} has changed."}
        history.append(
            queries.connection, queries.project, person, [Change("withdrawn", other.uid, reason) for other in outdated]
        )
    return entry.but(status=change.data["status"], decision=decision, imported=False)
