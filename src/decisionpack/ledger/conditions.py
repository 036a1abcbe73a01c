"""Questions that matter only if another gets a certain answer. They follow that one through every change."""

from sqlalchemy import bindparam, literal, select

from decisionpack.errors import InputError
from decisionpack.ledger import history
from decisionpack.ledger.history import Change
from decisionpack.ledger.prepared import Prepared
from decisionpack.ledger.queries import Queries
from decisionpack.ledger.relabelling import label_today
from decisionpack.ledger.schema import events, terms
from decisionpack.model import Actor, Condition, Entry

_FOLLOWS = "@follows:"
_FOLLOWERS_OF_THE_CHANGED = Prepared(
    select(terms.c.question).where(
        terms.c.project == bindparam("project"),
        terms.c.term.in_(select(literal(_FOLLOWS) + events.c.question).where(events.c.sequence > bindparam("since"))),
    )
)


def tag_for(queries: Queries, condition: Condition) -> str:
    return _FOLLOWS + _leader(queries, condition).uid


def follow(queries: Queries, actor: Actor, since: int) -> None:
    """Bring up to date all that follows the questions which have changed after the event `since`."""
    while rows := _FOLLOWERS_OF_THE_CHANGED.rows(queries.connection, project=queries.project, since=since):
        since = history.last_sequence(queries.connection)
        changes = [
            change for entry in queries.matching("uid", {uid for (uid,) in rows}) for change in update(queries, entry)
        ]
        history.append(queries.connection, queries.project, actor, changes)


def update(queries: Queries, entry: Entry) -> list[Change]:
    """One that was answered stays so, and one that its agent withdrew stays withdrawn."""
    before = entry.question.only_if
    if not before or not (entry.is_open or entry.is_moot):
        return []
    leader = _leader(queries, before)
    condition = before.but(id=leader.id, label=label_today(queries, leader, before.label))
    condition = condition.but(state=_state(condition, leader))
    if condition == before and entry.is_open == (condition.state != "moot"):
        return []
    why = f"It matters only if {leader.id} is answered “{condition.label}”"
    data = {"question": entry.question.but(only_if=condition).plain(), "note": f"{why}."}
    changes = [Change("released" if condition.state == "met" else "held", entry.uid, data)]
    if condition.state == "moot":
        outcome = f"the answer is “{leader.answer}”" if leader.answer else "that was withdrawn"
        return [*changes, Change("withdrawn", entry.uid, {"reason": f"{why}, and {outcome}."})]
    return (
        changes if entry.is_open else [*changes, Change("reopened", entry.uid, {"reason": f"{leader.id} has changed."})]
    )


def _leader(queries: Queries, condition: Condition) -> Entry:
    found = queries.asked_as(condition.fingerprint)
    if not found:
        raise InputError("only_if names a question that was never asked here. Ask that one first.")
    return found[0]


def _state(condition: Condition, leader: Entry) -> str:
    """Only a person can tell what their own words, or a replaced option, mean for the follower. So it is asked."""
    if leader.status == "withdrawn":
        return "moot"
    if not leader.decision or leader.status != "answered":
        return "waiting"
    return "moot" if leader.is_ruling_out(condition.label) else "met"
