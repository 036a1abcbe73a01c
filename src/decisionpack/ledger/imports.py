"""Importing decisions from other ledgers, as a set union."""

from collections.abc import Sequence

from decisionpack.errors import InputError
from decisionpack.ledger import history, search
from decisionpack.ledger.history import Change
from decisionpack.ledger.identity import Registrar, asked_as
from decisionpack.ledger.queries import CONTEST, Queries
from decisionpack.ledger.reconciling import age, reconciled
from decisionpack.ledger.rows import intact
from decisionpack.limits import MAX_OPTIONS
from decisionpack.model import (
    Actor,
    Decision,
    Entry,
    Model,
    Option,
    Origin,
    Question,
    Record,
    Source,
    fingerprint,
    timestamp,
)


class Merged(Model):
    """`new` and `known` count decisions. `added` are the new ones' questions; `contests` ask about rival answers."""

    added: tuple[Entry, ...]
    new: int
    known: int
    contests: tuple[Entry, ...]


def merge(queries: Queries, actor: Actor, records: Sequence[Record]) -> Merged:
    known = {record.decision.id: record for record in queries.records({record.decision.id for record in records})}
    touched: dict[str, None] = {}
    repeated = 0
    for record in sorted(records, key=lambda record: age(record.decision)):
        if earlier := known.get(record.decision.id):
            if earlier != record:
                raise InputError(
                    f"The decision {record.decision.id} ({record.alias}) is known with other content, so nothing was "
                    "imported. Records never change: restore the file, and use `dpack supersede` to decide anew."
                )
            repeated += 1
        elif uid := _add(queries, actor, record):
            touched[uid] = None
        else:
            repeated += 1
        known[record.decision.id] = record
    for uid in touched:
        if len(heads := contenders(made := queries.decisions_of(uid))) > 1 and (
            both := reconciled(heads, queries.records([decision.id for decision in made]))
        ):
            _add(queries, actor, both)
    added = queries.matching("uid", touched)
    contests = [contest for entry in added if (contest := update_contest(queries, actor, entry))]
    return Merged(added=tuple(added), new=len(records) - repeated, known=repeated, contests=tuple(contests))


def decided(event: str, uid: str, made: Record, standing: Decision) -> Change:
    decision = made.decision
    outcome = {"standing": standing.id, "status": "revoked" if standing.revokes else "answered"}
    branch = {"branch": standing.branch.plain()} if standing.branch and standing.id == decision.id else {}
    # A confirmed offer is found as the decision that it made.
    terms = "" if made.question.origin is Origin.OFFER else search.words_of_decision(made.question, decision)
    return Change(event, uid, {**made.plain(), **outcome, **branch, "terms": terms})


def contenders(decisions: Sequence[Decision]) -> list[Decision]:
    """The different answers that nothing supersedes. The earliest stands until a person chooses between them."""
    superseded = {earlier for decision in decisions for earlier in decision.supersedes}
    heads = [decision for decision in decisions if decision.id not in superseded] or decisions
    distinct: list[Decision] = []
    for decision in sorted(heads, key=age):
        if not any(
            decision.says_the_same_as(other) and (decision.rules, decision.accepted) == (other.rules, other.accepted)
            for other in distinct
        ):
            distinct.append(decision)
    return distinct


def update_contest(queries: Queries, actor: Actor, entry: Entry) -> Entry | None:
    """Keep exactly one question open while a question's answers differ, and none otherwise. Returns a new one."""
    decisions = queries.decisions_of(entry.uid)
    if len(decisions) < 2:
        return None
    rivals = contenders(decisions)
    wanted = _contest(entry, rivals) if len(rivals) > 1 else None
    changes = [
        Change("withdrawn", other.uid, {"reason": f"The answers to {entry.id} have changed."})
        for other in queries.open_contests()
        if other.question.source.ref == entry.question.fingerprint
        and (not wanted or other.question.fingerprint != wanted.fingerprint)
    ]
    fresh = wanted and not queries.matching("fingerprint", [wanted.fingerprint])
    if wanted and fresh:
        changes.append(Registrar(queries).register(wanted))
    history.append(queries.connection, queries.project, actor, changes)
    return queries.resolve(str(changes[-1].question)) if fresh else None


def _add(queries: Queries, actor: Actor, record: Record) -> str | None:
    """Returns the id of the question, unless the record only repeats what the ledger itself once exported."""
    entry = _question_of(queries, record)
    changes = [] if entry else [asked_as(record.alias, record.question)]
    uid = entry.uid if entry else str(changes[0].question)
    earlier = queries.decisions_of(uid) if entry else []
    if record.question.origin is Origin.LOG and any(_is_logged_as(one, record.decision) for one in earlier):
        return None
    standing = contenders([*earlier, record.decision])[0]
    if entry and (record.question.origin is not Origin.LOG or entry.question.origin is Origin.LOG):
        # A decision's letter refers to the options that its maker saw.
        answered = record if standing.id == record.decision.id else queries.records([standing.id])[0]
        if answered.question.wording != entry.question.wording and answered.question.origin is not Origin.LOG:
            changes.append(Change("revised", uid, {"question": answered.question.plain()}))
    history.append(queries.connection, queries.project, actor, [*changes, decided("imported", uid, record, standing)])
    return uid


def _is_logged_as(decision: Decision, logged: Decision) -> bool:
    """A log entry has no id of ours, so it is known by its answer."""
    return decision.order == logged.order or (bool(logged.label) and decision.label == logged.label)


def _question_of(queries: Queries, record: Record) -> Entry | None:
    found = queries.matching("fingerprint", [record.question.fingerprint])
    if not found and record.question.origin is Origin.LOG:
        namesakes = queries.matching("alias", [record.alias])
        found = [entry for entry in namesakes if entry.question.fingerprint_in_a_log == record.question.fingerprint]
    return intact(found[0]) if found else None


def _contest(entry: Entry, rivals: list[Decision]) -> Question:
    options = tuple(
        Option(
            label=f"Keep the answer of {rival.saved_by}: {rival.order}",
            impact=f"Given at {timestamp(rival.at)}. {rival.reason} The other answers are superseded.",
            rules=rival.rules,
        )
        for rival in rivals[:MAX_OPTIONS]
    )
    return Question(
        fingerprint=CONTEST + fingerprint(*(rival.id for rival in rivals)),
        text=f"{entry.id} has {len(rivals)} different answers, from different clones. Which should stand?",
        context=f"The question was: {entry.question.headline}\nUntil you choose, the earliest answer stands.",
        options=options,
        severity="critical",
        modules=entry.question.modules,
        source=Source.of(Origin.CONTEST, ref=entry.question.fingerprint, text=" ".join(rival.id for rival in rivals)),
    )
