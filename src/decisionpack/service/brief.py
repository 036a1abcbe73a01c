"""The standing decisions, word for word, for an agent to read before it works."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate
from pathlib import PurePosixPath
from typing import Any

from decisionpack.binding.branches import revoked_elsewhere, strays
from decisionpack.binding.cards import Card, Focus, choose
from decisionpack.errors import DecisionPackError
from decisionpack.formats.listing import describe_rules
from decisionpack.formats.text import printable_line
from decisionpack.language.words import counted, joined, shortened, terms
from decisionpack.model import SEVERITIES, Decision, Entry, Mend, Origin, Question, digest, unique
from decisionpack.project import LedgerView, Project
from decisionpack.service.mends import open_mends
from decisionpack.service.owed import all_edits_owed
from decisionpack.service.scans import analyses
from decisionpack.service.unexported import out_of_step
from decisionpack.service.wording import HEADING

__all__ = ["Brief", "Focus", "block_of", "brief", "card_of", "edits_owed_text", "lapsed_condition", "to_be_told"]

_ROOM_FOR_THE_END = 200
_EDITS_OWED = (
    "Edits that the plan still owes (`dpack apply` writes the answers). A mend is a model's finding and no decision: "
    "if it is right, edit the plan yourself; if it is really a choice, `ask`."
)
# Holding a plan against decisions takes time for each one.
_MOST_HELD_AGAINST_THE_PLAN = 300


@dataclass(frozen=True)
class Brief:
    text: str
    decisions: list[Entry]
    left_out: int
    owed: list[str]
    notes: list[str]
    unreadable: int
    # By permanent id: that a decision's branch is not merged here.
    remarks: dict[str, str]

    def as_json(self) -> dict[str, Any]:
        listed = [
            _as_json(entry, entry.decision) | ({"branch": self.remarks[entry.uid]} if entry.uid in self.remarks else {})
            for entry in self.decisions
            if entry.decision
        ]
        return {"decisions": listed, "left_out": self.left_out, "edits_owed": self.owed, "notes": self.notes}


def brief(project: Project, ledger: LedgerView, focus: Focus, budget: int | None = None, offset: int = 0) -> Brief:
    """`budget` is in characters. A decision is given whole or not at all."""
    notes = out_of_step(project, ledger)
    if assumed := [entry.id for entry in ledger.assumed() if entry.is_open]:
        notes.append(f"Some work rests on assumptions that no person has confirmed: {joined(assumed)}.")
    notes += revoked_elsewhere(project.root, ledger.entries(["revoked"]))
    missing = [f"A decision is missing here, since its record can't be read. {error}" for error in ledger.unreadable()]
    known = ledger.search(focus.search, 10_000) if focus.search else ledger.standing(focus.modules)
    missing += [f"A decision is missing here: {entry.question.text}" for entry in known if entry.damaged]
    standing = [entry for entry in known if entry.status == "answered"]
    binding = {entry.question.fingerprint: entry for entry in to_be_told(standing)}
    cards = [card_of(entry, with_words=bool(focus.search)) for entry in binding.values()]
    focus = focus._replace(paths=[PurePosixPath(path).as_posix() for path in focus.paths])
    relevant = [binding[card.fingerprint] for card in choose(cards, focus)][offset:]

    room = float("inf") if budget is None else budget - len(HEADING) - _ROOM_FOR_THE_END
    # An agent reads only the text, and must not take it for whole.
    caveat = f"\n\n{counted(len(missing), 'decision')} can't be read; `dpack check` says why." if missing else ""
    room -= len(caveat)
    shown, blocks = [], []
    remarks = {uid: str(stray) for uid, stray in strays(project.root, relevant).items()}
    for entry in relevant:
        block = block_of(entry, remarks.get(entry.uid, ""), lapsed_condition(entry, ledger))
        if (room := room - len(block) - 2) < 0:
            room += len(block) + 2
            break
        shown.append(entry)
        blocks.append(block)
    left_out = len(relevant) - len(shown)
    owed = _owed(project, ledger, shown, [entry for entry in standing if entry.decision and entry.decision.dismissed])
    if not offset:
        owed += _mends(project, ledger, focus)
    if owed:
        blocks.append(edits_owed_text(owed, room))
    if left_out:
        blocks.append(
            f"{counted(left_out, 'more decision')} left out for space. Get them with `dpack brief --offset "
            f"{offset + len(shown)}`."
        )
    text = "\n\n".join([HEADING, *blocks]) if relevant else "\n\n".join(["No standing decision applies.", *blocks])
    return Brief(text + caveat, shown, left_out, owed, notes + missing, len(missing), remarks)


def edits_owed_text(owed: Sequence[str], room: float) -> str:
    """As many as fit."""
    summary = f"{counted(len(owed), 'edit')} owed to the plan: see `dpack brief`."
    room -= len(_EDITS_OWED) + len(summary)
    fitting = sum(size < room for size in accumulate(len(line) + 1 for line in owed))
    if fitting == len(owed):
        return "\n".join([_EDITS_OWED, *owed])
    return "\n".join([_EDITS_OWED, *owed[:fitting], summary]) if fitting else summary


def lapsed_condition(entry: Entry, ledger: LedgerView) -> str:
    """Only a person ends a decision, also when the answer that it rested on has changed."""
    condition = entry.question.only_if
    if not condition:
        return ""
    for leader in ledger.by_fingerprint([condition.fingerprint]):
        if leader.is_ruling_out(condition.label):
            return f"It applies only if {leader.id} is “{condition.label}”, but that is now “{leader.answer}”."
        if leader.status != "answered":
            return f"It applies only if {leader.id} is “{condition.label}”, but that is no longer decided."
    return ""


def to_be_told(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.binds]


def card_key(entry: Entry) -> str:
    assert entry.decision
    return digest(entry.question.fingerprint, entry.decision.order)[:12]


def card_of(entry: Entry, *, with_words: bool = False) -> Card:
    """Its words take time, and only a search needs them."""
    decision, question = entry.decision, entry.question
    assert decision
    is_plain = question.is_unasked and question.text == question.source.text
    card = Card(
        id=entry.id,
        fingerprint=question.fingerprint,
        key=card_key(entry),
        order=decision.order,
        question="" if is_plain else shortened(question.headline, 120),
        reason=decision.reason,
        is_core=decision.core,
        must_be_redone=bool(entry.redo),
        severity=SEVERITIES.index(question.severity),
        modules=decision.modules,
        layers=decision.layers,
        phase=question.source.phase,
        paths=entry.paths,
        is_limited=bool(entry.scope),
        rule_paths=unique(rule.paths for rule in decision.rules if rule.paths and not rule.about),
        stated_in=[place.path for place in question.source.locations],
    )
    if not with_words:
        return card
    words = unique(terms(f"{decision.order[:1200]} {question.headline[:300]}"))
    others = terms(f"{decision.reason} {question.told_in_full[:2000]} {' '.join(entry.paths)}")
    return card._replace(words=words, other_words=[word for word in unique(others) if word not in words])


def block_of(entry: Entry, *remarks: str) -> str:
    decision = entry.decision
    assert decision
    scope = f" [{', '.join(decision.modules)}]" if decision.modules else ""
    details = [
        _origin(entry.question),
        f"Only in: {', '.join(entry.scope)}" if entry.scope else "",
        decision.impact and f"Impact: {decision.impact}",
        decision.reason and f"Reason: {decision.reason}",
        *(f"Check: {said}" for said in describe_rules(decision.rules)),
        *remarks,
        *(f"Redo: {said}" for said in entry.redo),
    ]
    # Indented, so that a text with line breaks can't pose as another decision.
    lines = [f"- {entry.id}{scope}: {decision.order}", *filter(None, details)]
    return "\n".join(lines).replace("\n", "\n  ")


def _origin(question: Question) -> str:
    if question.followed_from:
        return question.context + (f" Question: {question.text}" if question.text != question.source.text else "")
    if question.origin is Origin.ADOPTED:
        topic = f", on “{shortened(question.text, 300)}”" if question.text != question.source.text else ""
        return f"From {question.source.locations[0]}{topic}"
    return "" if question.is_unasked else f"Question: {shortened(question.headline, 300)}"


def _owed(project: Project, ledger: LedgerView, shown: Sequence[Entry], dismissed: Sequence[Entry]) -> list[str]:
    # The decisions matter more than this list, so a plan that can't be read doesn't hold them back.
    with suppress(DecisionPackError):
        plans = analyses(project, ledger, [*shown[:_MOST_HELD_AGAINST_THE_PLAN], *dismissed])
        owed = all_edits_owed(project, ledger, plans)
        return [f"- {one.place}: {one.entry.id} {one.kind} “{shortened(one.place.quote, 120)}”" for one in owed]
    return ["- The plan can't be read; `dpack scan` says why."]


def _mends(project: Project, ledger: LedgerView, focus: Focus) -> list[str]:
    # `_owed` tells of a plan that can't be read.
    with suppress(DecisionPackError):
        mends = [mend for mend in open_mends(project, ledger) if _is_in_focus(mend, focus)]
        return [printable_line(f"- {', '.join(mend.places)}: mend {mend.id}: {mend.what}") for mend in mends]
    return []


def _is_in_focus(mend: Mend, focus: Focus) -> bool:
    if focus.search and set(terms(focus.search)).isdisjoint(terms(mend.what)):
        return False
    if focus.modules and mend.modules and set(focus.modules).isdisjoint(mend.modules):
        return False
    files = [PurePosixPath(place.path) for place in mend.evidence]
    return not focus.paths or any(file.is_relative_to(path) for file in files for path in focus.paths)


def _as_json(entry: Entry, decision: Decision) -> dict[str, Any]:
    details = decision.model_dump(mode="json", include={"impact", "reason", "modules", "layers", "by", "at"})
    rules = [rule.plain() for rule in decision.rules]
    return {
        "id": entry.id,
        "question": entry.question.headline,
        "answer": decision.order,
        **details,
        "rules": rules,
        "paths": list(entry.paths),
        "core": decision.core,
        **({"from": entry.question.followed_from} if entry.question.followed_from else {}),
        "locations": list(unique(map(str, entry.question.places))),
        **({"redo": entry.redo} if entry.redo else {}),
    }
