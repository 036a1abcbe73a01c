"""Keeping the ledger in step with a plan that several checkouts and branches read."""

from decisionpack.errors import InputError
from decisionpack.ledger.history import Change
from decisionpack.ledger.identity import Registrar
from decisionpack.ledger.queries import Queries
from decisionpack.ledger.raisings import Raiser, Raisings
from decisionpack.ledger.rows import intact
from decisionpack.model import Entry, Origin, Question, Reading


def changes_for(queries: Queries, reading: Reading, owner: str = "") -> list[Change]:
    """The events that ask what is new, refresh what changed, and withdraw what is gone.

    With an `owner`, the reading comes from that agent's token. Nobody has checked it against a plan, so it changes
    nothing that is answered, or that another reading raises.
    """
    raiser = Raiser(owner, reading.key.checkout, reading.branch)
    before = Raisings(queries, raiser, reading.key.plan, reading.gone_checkouts, reading.live_branches)
    known = {
        entry.question.fingerprint: intact(entry)
        for entry in queries.matching("fingerprint", [question.fingerprint for question in reading.questions])
    }
    registrar = Registrar(queries)
    changes: list[Change] = []
    present: list[str] = []
    for question in reading.questions:
        entry = known.get(question.fingerprint)
        if not entry:
            changes.append(registrar.register(question))
            present.append(str(changes[-1].question))
            continue
        if (
            entry.question.origin.is_a_finding != question.origin.is_a_finding
            or not entry.question.origin.is_from_a_plan
        ):
            raise InputError(f"{entry.id} doesn't come from a plan, so no plan can change it.")
        present.append(entry.uid)
        if entry.status in ("withdrawn", "revoked"):
            changes.append(Change("reopened", entry.uid, {}))
        if entry.uid not in before.protected and not (owner and entry.decision):
            changes += _revision(entry, question)

    left_out = set(reading.left_out)
    missing = [
        entry
        for entry in queries.matching("uid", sorted(before.abandoned.union(before.own) - set(present)))
        if entry.question.fingerprint not in left_out and not entry.damaged and _is_spoken_for(entry.question, reading)
    ]
    unvisited = set(reading.unvisited_files)
    changes += [
        Change("withdrawn", entry.uid, {"reason": why_withdrawn(entry.question)})
        for entry in missing
        if entry.is_open
        and entry.uid not in before.by_others
        and entry.uid not in before.protected
        and unvisited.isdisjoint(place.path for place in entry.question.source.locations)
    ]
    return changes + before.changes(present, [entry.uid for entry in missing])


def pack_entries(queries: Queries, raised: Raisings) -> list[Entry]:
    """What a pack's files hold: the questions it raises, and answered ones whose source has since left the plan."""
    once_raised = (raised.retired - raised.by_others) | raised.in_this_checkout
    return [
        intact(entry)
        for entry in queries.matching("uid", once_raised.union(raised.own))
        if entry.status == "answered" or (entry.is_open and raised.own.get(entry.uid))
    ]


def why_withdrawn(question: Question) -> str:
    if question.origin is Origin.CONFLICT:
        return "The plan does not declare both of these values. `dpack conflicts` lists what only seems to clash."
    return "What it quotes is gone from the plan." if question.is_reviewed else "Its source is gone from the plan."


def _revision(entry: Entry, question: Question) -> list[Change]:
    # Words that were answered, or that an agent improved, stay. Only the link to the source follows the plan.
    if entry.status == "answered" or entry.question.reworded_by:
        question = entry.question.but(severity=question.severity, source=question.source)
    question = question.with_talk_of(entry.question)
    return [] if question == entry.question else [Change("revised", entry.uid, {"question": question.plain()})]


def _is_spoken_for(question: Question, reading: Reading) -> bool:
    if reading.only_modules and set(reading.only_modules).isdisjoint(question.modules):
        return False
    # A finding can rest on two files of a module, so one unread file leaves its whole folder in doubt.
    folders = tuple(file.rpartition("/")[0].removesuffix("/contracts") for file in reading.unread_files)
    return not any(location.path.startswith(folders) for location in question.source.locations)
