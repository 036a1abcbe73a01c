"""The one screen on which a person goes through what waits to be adopted."""

import re
import sys
from collections.abc import Callable, Iterator
from itertools import groupby

from decisionpack.cli import views
from decisionpack.cli.consent import Consent
from decisionpack.cli.keyboard import chooses, discard_typed_keys, read_line, read_text
from decisionpack.cli.screen import Line, tell, write
from decisionpack.errors import InputError
from decisionpack.formats.areas import area_of
from decisionpack.language.words import counted, joined, shortened
from decisionpack.model import Answer, Entry, Stated
from decisionpack.project import Project
from decisionpack.service import adoption
from decisionpack.service.decider import Decider
from decisionpack.service.submissions import Submission

_MEANINGS = (
    *("a adopt all that are left", "d 3 7-9 drop for good", "l 3 leave for later", "u 3 undo", "w 3 reword"),
    *("s 3 set its paths", "x 3 take its checks off", "c 3 core or not", "v 3 view in full", "q quit, saving nothing"),
)
# No-break spaces keep each key beside its meaning when the line wraps.
_KEYS = " · ".join(meaning.replace(" ", "\u00a0") for meaning in _MEANINGS)
_COMMAND = re.compile(r"([dlwsxcvu])\s*([\d\s,-]+)")
_INDENT = " " * 5


class Proposals:
    """They are numbered from 1, area by area, and the decisions that a model found outdated come last."""

    def __init__(self, project: Project, found: adoption.Survey) -> None:
        self._project, self._found = project, found
        by_area = adoption.by_area(found.waiting)
        self._proposed = dict(enumerate(found.offers(project.root, by_area), 1))
        self._edited = dict(self._proposed)
        self._outdated = dict(enumerate(found.outdated, len(by_area) + 1))
        self._dropped: set[int] = set()
        self._left: set[int] = set()

    def lines(self) -> Iterator[Line]:
        for area, numbers in groupby(self._proposed, self._area):
            yield from (Line(), Line(area, "bold blue"))
            for number in numbers:
                yield from self._lines_of(number)
        if self._outdated:
            yield from (
                Line(),
                Line("No longer true, says the model. These are revoked unless you drop them", "bold blue"),
            )
        for number in self._outdated:
            yield from self._lines_of(number)

    def confirm(self, decider: Decider) -> list[Entry]:
        """Nothing is saved until the person types a."""
        if not self._proposed and not self._outdated:
            return []
        write([*self.lines(), Line(), Line(self._summary(), "bold"), Line(_KEYS, "dim")], sys.stderr)
        while True:
            discard_typed_keys()
            reply = read_line("Adopt? ").casefold()
            if reply == "q":
                return []
            if reply == "a":
                return self._save(decider)
            try:
                self._carry_out(reply)
            except InputError as problem:
                tell(str(problem), "yellow")

    def _area(self, number: int) -> str:
        stated = self._proposed[number].stated
        return area_of(stated.paths, stated.modules)

    def _lines_of(self, number: int) -> Iterator[Line]:
        lead = f"{number:>3}. "
        if ending := self._outdated.get(number):
            yield Line(f"{ending.entry.id}: {shortened(ending.entry.answer or '', 200)}", "", lead, "cyan")
            yield Line(f"{ending.why} ({joined(map(str, ending.places))})", "dim", _INDENT)
            return
        offer = self._edited[number]
        stated = offer.stated
        yield Line(stated.text, "bold" if stated.core else "", lead, "cyan")
        source = f"from {stated.place}" + (f" +{len(stated.other_places)}" if stated.other_places else "")
        facts = ["core" if stated.core else "", stated.topic, ", ".join(stated.paths), source]
        yield Line(" · ".join(filter(None, facts)), "dim", _INDENT)
        if stated.rules:
            yield Line(f"{'; '.join(offer.checks)}. {offer.today}", "magenta", f"{_INDENT}Check: ", "magenta")
        for entry in offer.replaces:
            yield Line(f"Replaces {entry.id}: {shortened(entry.answer or '', 100)}", "dim", _INDENT)
        if offer.doubt:
            yield Line(offer.doubt, "yellow", f"{_INDENT}Doubt: ", "bold yellow")

    def _summary(self) -> str:
        checked = sum(bool(offer.stated.rules) for offer in self._proposed.values())
        doubts = [str(number) for number, offer in self._proposed.items() if offer.doubt]
        said = f"{counted(len(self._proposed), 'decision')}, {checked} with a check. Adopted ones bind every agent."
        return f"{said} Look at the doubts about {joined(doubts, most=15)}." if doubts else said

    def _carry_out(self, reply: str) -> None:
        command = _COMMAND.fullmatch(reply)
        if not command:
            raise InputError(f"Nothing was done. {_KEYS}")
        key, numbers = command[1], self._numbers_in(command[2])
        if key in "dlu":
            self._mark(key, numbers)
            return
        for number in numbers:
            if number in self._outdated:
                raise InputError(f"{number} can only be dropped, or left for later.")
            stated = _EDITS[key](self._edited[number].stated)
            (self._edited[number],) = self._found.offers(self._project.root, [stated])
            write(self._lines_of(number), sys.stderr)

    def _mark(self, key: str, numbers: list[int]) -> None:
        self._dropped.difference_update(numbers)
        self._left.difference_update(numbers)
        if key == "d":
            self._dropped.update(numbers)
        elif key == "l":
            self._left.update(numbers)
        else:
            self._edited |= {number: self._proposed[number] for number in numbers if number in self._proposed}
        done = {"d": "Dropped", "l": "Left for later", "u": "As proposed"}[key]
        taken = len(self._proposed.keys() - self._dropped - self._left)
        tell(f"{done}: {joined(map(str, numbers), most=15)}. Type a to adopt {counted(taken, 'decision')}.")

    def _numbers_in(self, text: str) -> list[int]:
        last = len(self._proposed) + len(self._outdated)
        numbers: list[int] = []
        for word in text.replace(",", " ").split():
            span = re.fullmatch(r"(\d{1,6})(?:-(\d{1,6}))?", word)
            if not span or not 1 <= int(span[1]) <= int(span[2] or span[1]) <= last:
                raise InputError(f"Nothing was done: {word} is not within 1-{last}.")
            numbers += range(int(span[1]), int(span[2] or span[1]) + 1)
        return numbers

    def _save(self, decider: Decider) -> list[Entry]:
        taken = [offer for number, offer in self._edited.items() if number not in self._dropped | self._left]
        dropped = [offer.stated for number, offer in self._proposed.items() if number in self._dropped]
        adopted = adoption.adopt(decider, taken, dropped)
        kept = [ending for number, ending in self._outdated.items() if number in self._dropped]
        ended = [ending for number, ending in self._outdated.items() if number not in self._dropped | self._left]
        write(map(views.saved_line, adoption.end(decider, ended, kept)), sys.stderr)
        return adopted


def _reword(stated: Stated) -> Stated:
    tell(f"Now: {stated.text}\nIts new words (empty keeps them):")
    text = read_text("> ")
    return adoption.reworded(stated, text) if text else stated


def _rescope(stated: Stated) -> Stated:
    tell(f"Now: {' '.join(stated.paths) or '**'}\nIts new globs, with spaces between them (empty keeps them):")
    globs = read_line("> ").split()
    return adoption.rescoped(stated, globs) if globs else stated


def _view(stated: Stated) -> Stated:
    write(views.place_lines(stated.places), sys.stderr)
    tell(f"Reason: {stated.reason or 'none is given'}")
    write(views.rule_lines([rule.but(example="") for rule in stated.rules]), sys.stderr)
    return stated


_EDITS: dict[str, Callable[[Stated], Stated]] = {
    "w": _reword,
    "s": _rescope,
    "x": lambda stated: stated.but(rules=()),
    "c": lambda stated: stated.but(core=not stated.core),
    "v": _view,
}


def settle(decider: Decider, changed: adoption.Changed) -> None:
    """For an adopted decision whose source has changed."""
    entry, now = changed.entry, changed.now
    was = Line(entry.answer or "", lead="  Adopted: ")
    write([Line(), Line(f"{entry.id}: its source has changed.", "yellow"), was], sys.stderr)
    write([Line(now.text if now else "(it is no longer there)", lead="  Now:     ")], sys.stderr)
    if now:
        key = chooses("y take the new words · r revoke it · s skip for now: ", "yrs")
    else:
        key = chooses("r revoke it · s skip for now: ", "rs")
    if key == "r":
        write([views.saved_line(decider.revoke(entry.id, "Its source no longer decides it.").entry)], sys.stderr)
    elif key == "y" and now:
        submission = Submission(Answer(question=entry.id, text=now.text, reason=now.reason), supersedes=True)
        write([views.saved_line(Consent(decider, submission).submit().entry)], sys.stderr)
