"""The one message at the end of a turn."""

import shlex
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from decisionpack.assignments.judge.changes import Piece, change_in
from decisionpack.assignments.judge.reminders import may_hold_a_choice, new_code, touched
from decisionpack.binding.baseline import Stamps, stamps_of
from decisionpack.binding.own_work import OwnWork
from decisionpack.digests import digest
from decisionpack.formats.file_names import MARKDOWN
from decisionpack.language.words import counted, joined
from decisionpack.service.breaks import Breaks, in_documents, own_breaks
from decisionpack.service.context import Context
from decisionpack.service.trail import Trail
from decisionpack.service.wording import TO_CHANGE_ONE, listed, paragraphs
from decisionpack.service.workplace import Workplace

_BROKEN = "Your changes go against what a person decided."
_UNREAD = "A file that you changed can't be checked against what a person decided."
_HOLD_AGAINST = "Your changes touch these decisions, which no rule can check. Mend what breaks one:"
_ANY_CHOICE = (
    "Did you settle something that the task left open, which users will notice, is costly to undo, or later work will "
    "copy? Then run `{command}` and follow it, so that the person sees it."
)
_ELSE_FINISH = "Otherwise, just finish."
_MOST_FILES_NAMED = 8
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

    def states(self) -> dict[str, Stamps]:
        return {str(work.root): stamps_of(work.root, work.head, work.uncommitted) for work in self._work.values()}

    @cached_property
    def _changes(self) -> dict[Workplace, OwnWork]:
        return {place: work for place, work in self._work.items() if work.changed}

    @cached_property
    def _breaks(self) -> dict[Workplace, Breaks]:
        return {place: Breaks(place, work, SECONDS / len(self._changes)) for place, work in self._changes.items()}

    def left_broken(self) -> str:
        """A line for the person, when the agent was sent back and is let go all the same."""
        own = [place for place, breaks in self._breaks.items() for _ in own_breaks(self._context, place, breaks.found)]
        if not own:
            return ""
        command = shlex.join(self._check_in(own[0], self._changes[own[0]]))
        return f"The agent left {counted(len(own), 'violation')} of your decisions; see `{command}`."

    def verdict(self, *, only_talked: bool) -> Verdict:
        """A turn that changed nothing is not held up for a break that it was sent back for before."""
        broken, unread, left = [], [], 0
        changes = self._changes
        for place, breaks in self._breaks.items():
            where = "" if place is self._here else f"In {place.root}: "
            own = {one.text: f"held-{digest(one.key)[:12]}" for one in own_breaks(self._context, place, breaks.found)}
            fresh = self._context.claim(own.values())
            broken += [where + text for text, name in own.items() if name in fresh or not only_talked]
            if not only_talked:
                broken += [where + text for text in in_documents(place, changes[place])]
                unread += [where + why for why in breaks.unread]
            left += len(breaks.left)
        unchecked = f"There was no time to check {counted(left, 'changed file')}. `dpack check` does." if left else ""
        not_run = [said for breaks in self._breaks.values() for said in breaks.not_run]
        unchecked = " ".join([unchecked, *not_run]).strip()
        if broken or unread:
            heading = _BROKEN if broken else _UNREAD
            lines = [heading, *listed([*broken, *unread]), unchecked, f"Fix this. {TO_CHANGE_ONE}"]
            return Verdict("\n".join(filter(None, lines)), is_broken=True, for_the_person=unchecked)
        # A subagent's conversation is reminded at its own stop.
        texts = [] if self._context.parent else [self._reminder(place, work) for place, work in changes.items()]
        if left and self._context.claim([f"left-{left}"]):
            texts.append(unchecked)
        texts += [said for breaks in self._breaks.values() for said in breaks.news_of_not_run(self._context)]
        return Verdict(paragraphs(*texts), for_the_person=unchecked)

    def news_of_choices(self) -> str:
        """A line for the person, once for each choice."""
        waiting, is_news = 0, False
        for place, work in self._work.items():
            choices = place.snapshot.choices
            if any(map(work.holds, place.snapshot.files_of_choices)):
                choices = place.keep_choices_up()
            project = Context(str(place.root) + " choices")
            is_news |= not self._context.parent and bool(project.claim(choices))
            waiting += len(choices)
        return f"`dpack inbox` shows {counted(waiting, 'choice')} that agents made for you." if is_news else ""

    def _reminder(self, place: Workplace, work: OwnWork) -> str:
        settings = place.where.settings
        judges = settings.get("judge_on_stop", True)
        asks = settings.get("choices_on_stop", judges)
        # Documents repeat the words of the decisions that they describe.
        code = [name for name in sorted(work.changed or ()) if not name.casefold().endswith(MARKDOWN)]
        pieces = change_in(work, set(code[:_MOST_FILES_COMPARED])) if judges or asks else []
        lines = self._touched(place, pieces) if judges else []
        texts = ["\n".join([_HOLD_AGAINST, *lines])] if lines else []
        if asks and self._is_a_real_change(place, pieces):
            texts.append(_ANY_CHOICE.format(command=self._command(place, work)))
        return paragraphs(*texts, _ELSE_FINISH) if texts else ""

    def _touched(self, place: Workplace, pieces: Sequence[Piece]) -> list[str]:
        """Each decision once."""
        unsaid = [card for card in place.snapshot.cards if f"held-{card.key}" not in self._context.told]
        cards = touched(unsaid, pieces)[:_MOST_HELD_AGAINST]
        self._context.claim(f"held-{card.key}" for card in cards)
        untold = self._context.claim(card.key for card in cards)
        lines = [card.line for card in cards if card.key in untold]
        if told := [card.id for card in cards if card.key not in untold]:
            lines.insert(0, f"- {joined(told)}, which you were told")
        return lines

    def _is_a_real_change(self, place: Workplace, pieces: Sequence[Piece]) -> bool:
        """What it was asked about before doesn't count again."""
        asked = set(self._context.get("asked about") or ())
        unread = [piece for piece in pieces if piece.digest not in place.snapshot.read_for_choices]
        lines = [(digest(line)[:8], line) for line in new_code(unread)]
        if not may_hold_a_choice([line for name, line in lines if name not in asked]):
            return False
        self._context.put("asked about", value=[*asked.union(name for name, _ in lines)])
        # What can't be remembered would be asked for ever.
        return bool(self._context.get("asked about"))

    def _command(self, place: Workplace, work: OwnWork) -> str:
        """Where that is short to say, it leaves out everybody else's files."""
        words = self._check_in(place, work, "--judge", "--json")
        if work.uncommitted.keys() - set(work.changed or ()) and len(work.files) <= _MOST_FILES_NAMED:
            words += [str(place.root / name) for name in work.files]
        return shlex.join(words)

    def _check_in(self, place: Workplace, work: OwnWork, *options: str) -> list[str]:
        """A command that also sees this conversation's commits."""
        program = ["dpack"] if place is self._here else ["dpack", "-C", str(place.root)]
        since = ["--since", work.base[:12]] if work.base and work.head != work.base else []
        return [*program, "check", *options, *since]
