"""Two branches that changed one decision in ways that don't clash, such as a rewording and an accepted violation."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from decisionpack.model import Decision, Record, digest, unique

_AMENDABLE = ("core", "paths", "reason")


def reconciled(heads: Sequence[Decision], history: Sequence[Record]) -> Record | None:
    """A record with all of those changes, the same in every clone. None unless at most one is a change of mind."""
    if len(heads) < 2:
        return None
    if latest := _latest_at_the_source(heads, history):
        return latest
    common = set.intersection(*(set(head.supersedes) for head in heads))
    ancestors = [record.decision for record in history if record.decision.id in common]
    if not ancestors:
        return None
    before = max(ancestors, key=lambda decision: (len(decision.supersedes), decision.id))
    changes_of_mind = [head for head in heads if not head.says_the_same_as(before)]
    # Where they go back to rival answers, each of them is a choice between those.
    is_a_choice = bool(changes_of_mind) and not common <= {before.id, *before.supersedes}
    scopes = {head.paths for head in heads} - {before.paths}
    if len(changes_of_mind) > 1 or is_a_choice or len(scopes) > 1 or not before.binds:
        return None
    base = merged = next(iter(changes_of_mind), heads[0])
    for head in heads:
        if head is not base and base.binds:
            merged = _with_amendment(merged, head, before)
    return _as_a_record(merged, history)


def _latest_at_the_source(heads: Sequence[Decision], history: Sequence[Record]) -> Record | None:
    """Two clones brought a followed decision up to date at different times. Nobody here has changed their mind."""
    if not all(record.question.followed_from for record in history):
        return None
    as_copied: dict[object, Decision] = {}
    for record in sorted(history, key=lambda record: len(record.decision.supersedes)):
        as_copied.setdefault(record.question.source.refs, record.decision)
    copies = {record.decision.id: as_copied[record.question.source.refs] for record in history}
    is_overridden = not all(head.says_the_same_as(copies[head.id]) for head in heads)
    if is_overridden or len({copies[head.id].id for head in heads}) < len(heads):
        return None
    *earlier, merged = sorted(heads, key=lambda head: age(copies[head.id]))
    for head in earlier:
        if merged.binds and head.binds:
            merged = _with_amendment(merged, head, copies[head.id])
    return _as_a_record(merged, history)


def age(decision: Decision) -> tuple[datetime, str]:
    return decision.at or datetime.min.replace(tzinfo=UTC), decision.id


def _as_a_record(merged: Decision, history: Sequence[Record]) -> Record:
    record = next(record for record in history if record.decision.id == merged.id)
    merged = merged.but(supersedes=tuple(sorted(record.decision.id for record in history)), branch=None, id="")
    return record.but(decision=merged.but(id=f"d_{digest(merged.plain())[:20]}"))


def _with_amendment(merged: Decision, amended: Decision, before: Decision) -> Decision:
    changes: dict[str, Any] = {
        name: getattr(amended, name) for name in _AMENDABLE if getattr(merged, name) == getattr(before, name)
    }
    # New words may have ended the rules, and then what was added to those ends too.
    if merged.rules or merged.says_the_same_as(before):
        kept = (rule for rule in merged.rules if rule in amended.rules or rule not in before.rules)
        changes["rules"] = unique([*kept, *(rule for rule in amended.rules if rule not in before.rules)])
    ours, theirs, earlier = (Counter(decision.accepted) for decision in (merged, amended, before))
    changes["accepted"] = tuple(((ours - (earlier - theirs)) | (theirs - (earlier - ours))).elements())
    return merged.but(**changes)
