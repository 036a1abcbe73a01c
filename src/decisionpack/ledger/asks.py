"""What an agent can do to a question: ask it, withdraw it, reword it, and collect its answer."""

from sqlalchemy import bindparam, select

from decisionpack.errors import RefusedError
from decisionpack.language.footprints import folders_of, with_catalogue_rules
from decisionpack.ledger import conditions, history, search, threads
from decisionpack.ledger.answers import already_answered
from decisionpack.ledger.history import Change
from decisionpack.ledger.identity import Registrar
from decisionpack.ledger.queries import Queries
from decisionpack.ledger.rows import intact
from decisionpack.ledger.schema import events
from decisionpack.model import SEVERITIES, Actor, Entry, Origin, Question, Status, now

CHOSEN = "@chosen"
_COLLECTIONS = select(events.c.data).filter_by(question=bindparam("question"), type="collected")


def ask(queries: Queries, actor: Actor, question: Question) -> Entry:
    agent = question.source.agent or actor.name
    known = queries.asked_as(question.fingerprint)
    if not known and not (question.modules or question.paths or any(option.rules for option in question.options)):
        known = queries.matching("fingerprint", [question.fingerprint_in_a_log])
    entry = (
        _asked_again(queries, actor, intact(known[0]), question, agent)
        if known
        else _asked(queries, actor, question, agent)
    )
    entry = _after(queries, actor, entry, conditions.update(queries, entry))
    for assumption in question.assumptions[:1]:
        entry = _after(queries, actor, entry, threads.assumption(queries, entry, assumption.but(agent=agent)))
    return entry


def with_its_rules(question: Question) -> Question:
    is_an_agents = question.origin is Origin.AGENT
    return with_catalogue_rules(question, question.paths or folders_of(question.modules)) if is_an_agents else question


def _asked(queries: Queries, actor: Actor, question: Question, agent: str) -> Entry:
    is_note = question.origin is Origin.NOTE
    status: Status = "noted" if is_note else "pending"
    words = {"terms": search.words_of(question, question.source.text)} if is_note else {}
    if question.is_a_choice:
        words = {"terms": CHOSEN}
    elif question.only_if:
        words = {"terms": conditions.tag_for(queries, question.only_if)}
    question = with_its_rules(question).with_talk_of(None)
    change = Registrar(queries).register(question, status=status, agents=[agent], **words)
    history.append(queries.connection, queries.project, actor, [change])
    uid, alias = str(change.question), change.data["alias"]
    return Entry(id=alias, uid=uid, status=status, asked_at=now(), question=question, agents=(agent,))


def _asked_again(queries: Queries, actor: Actor, entry: Entry, question: Question, agent: str) -> Entry:
    changes = collection(queries, entry, agent)
    has_news = entry.is_open and bool(changes)
    if entry.status in ("withdrawn", "revoked") and question.origin is not Origin.NOTE and not entry.is_moot:
        changes.append(Change("reopened", entry.uid, {}))
    if entry.status != "answered" and agent not in entry.agents:
        changes.append(Change("joined", entry.uid, {"agents": [*entry.agents, agent]}))
    if entry.status != "answered" and SEVERITIES.index(question.severity) < SEVERITIES.index(entry.question.severity):
        changes.append(
            Change("revised", entry.uid, {"question": entry.question.but(severity=question.severity).plain()})
        )
    return _after(queries, actor, entry, changes).but(has_news=has_news)


def _after(queries: Queries, actor: Actor, entry: Entry, changes: list[Change]) -> Entry:
    history.append(queries.connection, queries.project, actor, changes)
    return queries.resolve(entry.uid) if changes else entry


def collection(queries: Queries, entry: Entry, agent: str) -> list[Change]:
    """An event the first time that an agent is given a decision or a remark. Unnamed, it is the one that asked."""
    agent = agent or next(iter(entry.agents), "")
    thread = entry.question.thread
    data: dict[str, object]
    if entry.decision and entry.status == "answered" and agent:
        data = {"agent": agent, "decision_id": entry.decision.id}
    elif entry.is_open and thread and thread[-1].from_person:
        data = {"agent": agent or "agent", "messages": len(thread)}
    else:
        return []
    earlier = queries.connection.scalars(_COLLECTIONS, {"question": entry.uid}).all()
    return [] if history.encode(data) in earlier else [Change("collected", entry.uid, data)]


def spoken_on(queries: Queries) -> list[Entry]:
    """The open questions, and agents' questions, on which a person has lately said something."""
    spoken = threads.lately_spoken_on(queries, history.last_sequence(queries.connection))
    wanted = (entry for entry in spoken if entry.is_open or entry.question.origin.is_an_agents)
    return [with_remark(queries, entry) for entry in sorted(wanted, key=lambda entry: entry.id)]


def unheard(queries: Queries) -> list[Entry]:
    """Answers to agents' questions, and remarks, that no agent which asked has collected."""
    return [
        entry
        for entry in spoken_on(queries)
        if all(collection(queries, entry, agent) for agent in entry.agents or [""])
    ]


def assumed(queries: Queries) -> list[Entry]:
    """Open questions with an assumption, and decisions that overturn one whose agent hasn't collected them."""
    return [
        entry
        for entry in queries.tagged(threads.ASSUMED)
        if (entry.is_open and not entry.question.is_a_choice)
        or any(collection(queries, entry, one.agent) for one in entry.overturned)
    ]


def with_remark(queries: Queries, entry: Entry) -> Entry:
    if entry.status not in ("deferred", "withdrawn"):
        return entry
    reasons = [event.data.get("reason", "") for event in queries.events(entry.uid, None) if event.type == entry.status]
    return entry.but(remark="".join(reasons[-1:]))


def withdrawal(entry: Entry, reason: str) -> list[Change]:
    if entry.status == "revoked":
        raise RefusedError(f"{entry.id} was revoked, so there is nothing to withdraw.")
    if entry.decision:
        raise already_answered(entry, entry.decision)
    origin = entry.question.origin
    if (origin.is_from_a_plan or origin.is_about_decisions) and entry.status != "withdrawn":
        raise RefusedError(
            f"{entry.id} was not asked by an agent, so it can't be withdrawn. It goes when its source does, "
            'or when a person answers "not an issue".'
        )
    return [] if entry.status == "withdrawn" else [Change("withdrawn", entry.uid, {"reason": reason})]


def rewording(queries: Queries, actor: Actor, question: Question, wording: str) -> list[Change]:
    entry = next(iter(queries.matching("fingerprint", [question.fingerprint])), None)
    if (
        entry
        and entry.question.wording == question.wording
        and entry.question.context == question.context
        and entry.question.recommendation == question.recommendation
    ):
        return []
    if not entry or not entry.is_open or entry.question.wording != wording or not entry.question.origin.is_from_a_plan:
        name = entry.id if entry else question.fingerprint
        raise RefusedError(f"{name} was answered or changed meanwhile, so nothing was reworded. Read the node again.")
    words = {
        field: getattr(question, field)
        for field in ("text", "context", "options", "recommendation", "evidence", "looks_settled")
    }
    return [Change("revised", entry.uid, {"question": entry.question.but(**words, reworded_by=actor.name).plain()})]
