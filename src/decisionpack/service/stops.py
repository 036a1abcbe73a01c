"""The one message at the end of a turn."""

from collections.abc import Sequence
from typing import NamedTuple

from decisionpack.assignments.judge.changes import change_in
from decisionpack.assignments.judge.reminders import touched
from decisionpack.binding.baseline import state_of
from decisionpack.binding.work import Work
from decisionpack.formats.file_names import MARKDOWN
from decisionpack.language.words import counted
from decisionpack.service.breaks import Breaks, in_documents
from decisionpack.service.context import Context
from decisionpack.service.trail import Trail
from decisionpack.service.wording import TO_CHANGE_ONE, listed, paragraphs
from decisionpack.service.workplace import Workplace

_BROKEN = "Your changes go against what a person decided."
_UNREAD = "A file that you changed can't be checked against what a person decided."
_HOLD_AGAINST = (
    "Your changes touch these decisions, which no rule can check. Hold your changes against each, and mend what breaks "
    "one. If all are kept, just finish. `dpack check --judge` records your verdicts."
)
# Hosts give a hook 60 seconds.
SECONDS = 25.0
_MOST_HELD_AGAINST = 5
_MOST_FILES_COMPARED = 40


class Verdict(NamedTuple):
    """With `is_broken`, the agent is sent back. `for_the_person` is one line."""

    text: str = ""
    is_broken: bool = False
    for_the_person: str = ""


class Stop:
    def __init__(self, context: Context, places: Sequence[Workplace]) -> None:
        """The first place is the one that the agent is in."""
        self._context, self._here = context, places[0] if places else None
        self._work = {place: Trail(context).work(place.root) for place in places}

    def states(self) -> dict[str, str]:
        return {str(work.root): state_of(work.root, work.head, work.uncommitted) for work in self._work.values()}

    def verdict(self) -> Verdict:
        broken, unread, left = [], [], 0
        changes = {place: work for place, work in self._work.items() if work.changed}
        for place, work in changes.items():
            breaks = Breaks(place, work, SECONDS / len(changes))
            where = "" if place is self._here else f"In {place.root}: "
            broken += [where + text for text in (*(one.text for one in breaks.found), *in_documents(place, work))]
            unread += [where + why for why in breaks.unread]
            left += len(breaks.left)
        unchecked = f"There was no time to check {counted(left, 'changed file')}. `dpack check` does." if left else ""
        if broken or unread:
            lines = [
                _BROKEN if broken else _UNREAD,
                *listed([*broken, *unread]),
                unchecked,
                f"Fix this. {TO_CHANGE_ONE}",
            ]
            return Verdict("\n".join(filter(None, lines)), is_broken=True, for_the_person=unchecked)
        # A subagent's conversation is reminded at its own stop.
        lines = (
            [line for pair in changes.items() for line in self._reminders(*pair)] if not self._context.parent else []
        )
        reminder = "\n".join([_HOLD_AGAINST, *lines]) if lines else ""
        if left and self._context.claim([f"left-{left}"]):
            reminder = paragraphs(reminder, unchecked)
        return Verdict(reminder, for_the_person=unchecked)

    def _reminders(self, place: Workplace, work: Work) -> list[str]:
        """Each decision once."""
        unsaid = [card for card in place.snapshot.cards if f"held-{card.key}" not in self._context.told]
        if not place.where.settings.get("judge_on_stop", True) or all(card.rules for card in unsaid):
            return []
        # Documents repeat the words of the decisions that they describe.
        code = [name for name in sorted(work.changed or ()) if not name.casefold().endswith(MARKDOWN)]
        cards = touched(unsaid, change_in(work, set(code[:_MOST_FILES_COMPARED])))
        del cards[_MOST_HELD_AGAINST:]
        self._context.claim(f"held-{card.key}" for card in cards)
        untold = self._context.claim(card.key for card in cards)
        return [card.line if card.key in untold else card.reminder for card in cards]
