"""Verifying a reply's mends. Each is known by the lines that it quotes."""

from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from decisionpack.assignments.evidence import Citations, Quotes
from decisionpack.assignments.review.reply import Defect, Settled
from decisionpack.errors import InputError
from decisionpack.formats.shapes import validated
from decisionpack.model import MEND_PREFIX, Location, Mend, fingerprint, unique
from decisionpack.pack.mends import finder_from_root, still_there
from decisionpack.pack.plan_folders import from_root
from decisionpack.plans.sources import Sources

_ID_DIGITS = 8


class Reported(NamedTuple):
    mend: Mend
    is_new: bool


class MendVerifier:
    """`unread` are the plan's documents that no model has read as they are now."""

    def __init__(
        self, root: Path, sources: Sources, citations: Citations, stored: list[Mend], unread: Collection[str]
    ) -> None:
        self._sources, self._citations, self._prefix = sources, citations, from_root(root, sources, "")
        self._unread = {self._prefix + path for path in unread}
        self._finder = finder_from_root(root, [sources])
        self._stored = {mend.id.casefold(): mend for mend in stored}
        self._known = [(mend, self._lines(mend.evidence)) for mend in still_there(stored, self._finder)]

    def mend(self, data: Any, name: str) -> Reported:
        defect = validated(Defect, data, name)
        places = self._places(defect.evidence, name)
        lines = self._lines(places)
        for known, theirs in self._known:
            # A quote more or less doesn't bring back what a person turned down.
            if lines == theirs or (known.turned_down_by and (lines < theirs or theirs < lines)):
                return Reported(known, is_new=False)
        identity = MEND_PREFIX + fingerprint(*(part for line in sorted(lines) for part in line))[:_ID_DIGITS]
        if (earlier := self._stored.get(identity.casefold())) and earlier.turned_down_by:
            return Reported(earlier, is_new=False)
        modules = (self._sources.documents[place.path.removeprefix(self._prefix)].module for place in places)
        copies = tuple(map(self._finder.copies_of, places))
        mend = Mend(
            id=identity, what=defect.what, evidence=places, copies=copies, modules=unique(filter(None, modules))
        )
        self._known.append((mend, lines))
        return Reported(mend, is_new=True)

    def is_named_by(self, settled: Any) -> bool:
        return isinstance(settled, dict) and str(settled.get("id")).casefold() in self._stored

    def done(self, data: Any, name: str) -> Mend:
        """A fix that only adds words leaves every quote standing, so a reviewer must point at it."""
        settled = validated(Settled, data, name)
        mend, fix = self._stored[settled.id.casefold()], self._places(settled.evidence, name)
        if fix != mend.fix and self._unread.isdisjoint(place.path for place in fix):
            raise InputError(
                f"{name}: these documents have not changed since they were reviewed, so they hold no fix for "
                f"{mend.id}. Only a person turns a mend down."
            )
        return mend.but(fix=fix)

    def _places(self, evidence: Quotes, name: str) -> tuple[Location, ...]:
        quotes = self._citations.verified(evidence, name)
        return tuple(quote.place.but(path=self._prefix + quote.place.path) for quote in quotes)

    def _lines(self, places: tuple[Location, ...]) -> frozenset[tuple[str, str]]:
        return frozenset(line for quote in map(self._finder.found_again, places) if quote for line in quote.lines)
