"""Another project's decisions, as records of this one. Opting out is a revoke, and all else works as it always does."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

from decisionpack.binding.overlay import entry_of, latest_among
from decisionpack.formats.decision_file import is_a_copy, own_id
from decisionpack.ledger.reconciling import age
from decisionpack.model import Origin, Question, Record, Source, fingerprint, unique

# The name under which a repository sees the decisions of the folder that holds it.
PARENT = "parent"


class Step(NamedTuple):
    """What has happened at the source. Where a person here has overridden it, `record` is theirs, and not new."""

    what: Literal["added", "changed", "ended", "overridden"]
    record: Record


def steps_to_follow(name: str, theirs: Sequence[Record], ours: Sequence[Record]) -> list[Step]:
    """What they follow in their turn is left out, so that nothing can go round in a circle."""
    histories, latest = defaultdict(list), latest_among(ours)
    for record in ours:
        histories[record.question.fingerprint].append(record)
    steps = []
    for record in latest_among(theirs).values():
        copy = _as_ours(name, record)
        key = copy.question.fingerprint
        if not record.question.followed_from and (step := _step(copy, histories[key], latest.get(key))):
            steps.append(step)
    return sorted(steps, key=lambda step: step.record.alias)


def _step(copy: Record, history: Sequence[Record], current: Record | None) -> Step | None:
    new, copies = copy.decision, list(filter(is_a_copy, history))
    if not current:
        return Step("added", _sealed(copy)) if new.binds else None
    here = current.decision
    last = max(copies, key=lambda record: (age(record.decision)[0], len(record.decision.supersedes)), default=current)
    has_opted_back_in = (
        here.order == new.order
        and bool(new.rules)
        and not here.rules
        and any(record.decision.revokes for record in history)
    )
    # A person's choice between two clones' records may have brought back the source's older words.
    is_behind = here.order != new.order and any(record.decision.order == here.order for record in copies) and here.binds
    is_known = any(record.question.source.refs == copy.question.source.refs for record in copies)
    is_latest = last.question.source.refs == copy.question.source.refs
    if is_known and not (is_latest and (is_behind or has_opted_back_in)):
        return None
    if not (here.binds or new.binds):
        return None
    if not copies or (here.order != last.decision.order and not (is_behind or has_opted_back_in)):
        return Step("overridden", current) if copies else None
    new = new.but(supersedes=tuple(sorted(record.decision.id for record in history)))
    if not new.binds:
        return Step("ended", _sealed(current.but(question=copy.question, decision=new)))
    # What a person here has added outlasts the change.
    added = [rule for rule in here.rules if rule not in last.decision.rules]
    new = new.but(accepted=here.accepted, rules=unique([*new.rules, *added]))
    if here.core != last.decision.core:
        new = new.but(core=here.core)
    if here.paths is not None:
        new = new.but(paths=here.paths, rules=unique(rule.moved_to(here.paths) for rule in new.rules))
    return Step("changed" if here.binds else "added", _sealed(copy.but(decision=new)))


def _as_ours(name: str, record: Record) -> Record:
    """Its places and accepted violations are in files that we don't have, so it becomes a stated decision."""
    entry, made = entry_of(record, None), record.decision
    # A hook in the parent folder must know it for the same decision.
    identity = record.question.fingerprint if name == PARENT else fingerprint(name, record.question.fingerprint)
    question = Question(
        fingerprint=identity,
        text=entry.title,
        context=f"Decided in {name}, as {record.alias}.",
        options=(),
        modules=record.question.modules,
        paths=entry.scope,
        source=Source.of(Origin.STATED, text=made.order if made.binds else entry.title, ref=name, refs=(made.id,)),
    )
    plain = {"option": None, "options": (), "label": "", "accepted": (), "supersedes": (), "paths": None}
    decision = made.but(**plain, text=made.order, channel=f"{made.channel} in {name}")
    if not made.binds:
        decision = decision.but(text="Revoked", revokes=True, dismissed=False)
    *series, number = record.alias.split("-")
    alias = f"{series[-1].upper()}-{re.sub('[^a-z]', '', name)}-{number}"
    return Record(alias=alias, question=question, decision=decision)


def _sealed(copy: Record) -> Record:
    return copy.but(decision=copy.decision.but(id=own_id(copy)))


def seen_from(child: str, siblings: Sequence[str], record: Record) -> Record | None:
    """A parent's paths hold in each repository, unless they begin with the name of one. None if it is for others."""

    def narrowed(globs: Sequence[str]) -> tuple[str, ...] | None:
        kept = []
        for glob in globs:
            mark, path = ("!", glob[1:]) if glob.startswith("!") else ("", glob)
            first, _, rest = path.removeprefix("/").partition("/")
            if first in (child, "*") and (rest or first == child):
                kept.append(mark + (rest if "/" in rest.rstrip("/") or rest == "**" else f"/{rest or '**'}"))
            elif first not in siblings:
                kept.append(glob)
        is_for_others = any(not glob.startswith("!") for glob in globs) and all(g.startswith("!") for g in kept)
        return None if is_for_others else tuple(kept)

    entry = entry_of(record, None)
    if (scope := narrowed(entry.scope)) is None:
        return None
    rules = (rule.but(paths=paths) for rule in record.decision.rules if (paths := narrowed(rule.paths)) is not None)
    return record.but(decision=record.decision.but(paths=scope, rules=tuple(rules)))
