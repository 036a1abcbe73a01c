"""Remarks, responses and assumptions, and what of them an agent has yet to hear."""

from sqlalchemy import select

from decisionpack.errors import InputError, RefusedError
from decisionpack.ledger.answers import is_visible
from decisionpack.ledger.history import Change
from decisionpack.ledger.queries import REVISED_TO, Queries
from decisionpack.ledger.relabelling import label_after, label_today
from decisionpack.ledger.schema import events
from decisionpack.limits import MAX_MESSAGE_CHARACTERS, MAX_MESSAGES
from decisionpack.model import Assumption, Entry, Message, Origin, Question, now

ASSUMED = "@assumed"
_RECENT_EVENTS = 2000


def remark(entry: Entry, by: str, text: str) -> list[Change]:
    if not entry.is_open:
        raise RefusedError(f"{entry.id} is {entry.status}, so nobody waits to hear from you.")
    return _message("discussed", entry, entry.question, Message(by=by, text=text.strip(), from_person=True, at=now()))


def response(queries: Queries, entry: Entry, by: str, agent: str, text: str, revised: Question | None) -> list[Change]:
    """On a decided question, it says that the work which rested on the assumption of `agent` is redone."""
    question, tags = entry.question, ""
    # A late reply to a remark says nothing about the decision that has come since.
    is_a_reply = bool(question.thread) and question.thread[-1].from_person and not question.is_a_choice
    if entry.redo and not revised:
        redone = _redone_by(entry, agent)
        # Its work now rests on this answer, which may be superseded in its turn.
        others = (assumed for assumed in question.assumptions if assumed != redone)
        question = question if is_a_reply else question.but(assumptions=(*others, redone.but(label=entry.answer)))
    elif not entry.is_open:
        raise RefusedError(f"{entry.id} is {entry.status}, so the discussion is over. `wait` gives its outcome.")
    elif revised:
        question, tags = _revised(queries, entry, revised).but(reworded_by=by), REVISED_TO + revised.fingerprint
    return _message("responded", entry, question, Message(by=by, text=text.strip(), from_person=False, at=now()), tags)


def _redone_by(entry: Entry, agent: str) -> Assumption:
    """An agent that didn't ask may have taken the work over. It can only be told whose if there is one."""
    overturned = {assumed.agent: assumed for assumed in entry.overturned}
    if agent in overturned:
        return overturned[agent]
    if len(overturned) == 1 and agent not in entry.agents:
        return entry.overturned[0]
    raise RefusedError(
        f"{entry.id} overturned the work of {' and '.join(overturned)}. Give as `agent` the one whose work is redone."
    )


def _revised(queries: Queries, entry: Entry, revised: Question) -> Question:
    if entry.question.origin is not Origin.AGENT:
        raise RefusedError(
            f"{entry.id} was not asked by an agent. Respond without revising, or improve it in a review."
        )
    if twin := next((other for other in queries.asked_as(revised.fingerprint) if other.uid != entry.uid), None):
        raise RefusedError(f"{twin.id} asks exactly that already. Withdraw {entry.id}, and wait for {twin.id}.")
    words = ("text", "context", "options", "recommendation", "multiple", "escape_hatch")
    # The revision itself may say which option its agent assumes.
    stated = {assumed.agent: assumed.label for assumed in revised.assumptions}
    assumptions = tuple(
        assumed.but(label=stated.get(assumed.agent) or label_after(assumed.label, entry.question, revised))
        for assumed in entry.question.assumptions
    )
    return entry.question.but(**{field: getattr(revised, field) for field in words}, assumptions=assumptions)


def _message(event: str, entry: Entry, question: Question, message: Message, tags: str = "") -> list[Change]:
    if not is_visible(message.text) or len(message.text) > MAX_MESSAGE_CHARACTERS:
        raise InputError(f"{entry.id}: a message must have 1 to {MAX_MESSAGE_CHARACTERS:,} characters.")
    # A retry, or a double click.
    if [earlier.but(at=message.at) for earlier in question.thread[-1:]] == [message] and question == entry.question:
        return []
    if len(question.thread) >= MAX_MESSAGES:
        raise RefusedError(f"{entry.id} has {MAX_MESSAGES} messages, which is the limit. It is time to decide it.")
    data = {"question": question.but(thread=(*question.thread, message)).plain(), "note": message.text, "terms": tags}
    return [Change(event, entry.uid, data)]


def assumption(queries: Queries, entry: Entry, assumed: Assumption) -> list[Change]:
    """An agent has one at a time. It may ask again in the words that the question had before."""
    assumed = assumed.but(label=label_today(queries, entry, assumed.label))
    if not entry.is_open or assumed in entry.question.assumptions:
        return []
    others = (other for other in entry.question.assumptions if other.agent != assumed.agent)
    question = entry.question.but(assumptions=(*others, assumed))
    data = {"question": question.plain(), "agent": assumed.agent, "note": assumed.label, "terms": ASSUMED}
    return [Change("assumed", entry.uid, data)]


def lately_spoken_on(queries: Queries, last_event: int) -> list[Entry]:
    """The questions that a person has lately answered, deferred or remarked on."""
    statement = select(events.c.question).where(
        events.c.sequence > last_event - _RECENT_EVENTS,
        events.c.project == queries.project,
        events.c.type.in_(("answered", "superseded", "discussed", "deferred")),
    )
    uids = queries.connection.scalars(statement.order_by(events.c.sequence.desc()).limit(100)).all()
    return queries.matching("uid", set(uids))
