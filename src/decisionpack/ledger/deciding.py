"""Recording a person's decisions."""

from decisionpack.errors import RefusedError
from decisionpack.ledger import answering, history, searching
from decisionpack.ledger.history import Change
from decisionpack.ledger.queries import Queries
from decisionpack.model import Actor, Answer, Decision, Entry, Record


def require_unanswered(entry: Entry) -> None:
    if entry.status == "withdrawn":
        raise RefusedError(f"{entry.id} was withdrawn, so it needs no answer. `dpack log {entry.id}` says why.")
    if entry.decision and entry.status == "answered":
        raise answering.already_answered(entry, entry.decision)


def answer(queries: Queries, person: Actor, entry: Entry, reply: Answer) -> Entry:
    decision = answering.decide(entry, reply, person)
    if entry.decision and entry.decision.says_the_same_as(decision):
        return entry
    require_unanswered(entry)
    return record(queries, person, "answered", entry, decision)


def record(queries: Queries, person: Actor, event: str, entry: Entry, decision: Decision) -> Entry:
    """Make `decision` the standing one, in place of all that the question had."""
    decision = decision.but(supersedes=tuple(sorted(earlier.id for earlier in queries.decisions_of(entry.uid))))
    change = decided(event, entry.uid, Record(alias=entry.id, question=entry.question, decision=decision), decision)
    history.append(queries.connection, queries.project, person, [change])
    return entry.but(status=change.data["status"], decision=decision, imported=False)


def decided(event: str, uid: str, made: Record, standing: Decision) -> Change:
    words = searching.words_of(
        made.question,
        " ".join([made.decision.order, made.decision.reason, *(claim.subject for claim in made.decision.claims)]),
    )
    outcome = {"standing": standing.id, "status": "revoked" if standing.revokes else "answered"}
    return Change(event, uid, {**made.plain(), **outcome, "terms": words})
