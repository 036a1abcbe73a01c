"""One decision against one change: what was judged before, and what is left."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from decisionpack.assignments.judge.changes import EXISTING, Piece, change_in
from decisionpack.assignments.judge.lasting import Break, Checkout, quoted_line
from decisionpack.binding.cards import COMMONPLACE
from decisionpack.binding.work import Work
from decisionpack.errors import InputError
from decisionpack.formats.globs import matcher
from decisionpack.language.words import terms
from decisionpack.ledger import Ledger
from decisionpack.model import Entry, Judgement, Location, fingerprint, unique


def subject_of(entry: Entry) -> str:
    """A verdict holds while the decision says the same. New rules or a new reason don't change that."""
    return fingerprint(entry.question.fingerprint, entry.answer or "")


def cases_of(
    ledger: Ledger,
    work: Work,
    decided: Sequence[Entry],
    *,
    only_judged: bool = False,
) -> list["Case"]:
    """One for each decision that binds. Whole files are held only against those that have no rule."""
    binding = [entry for entry in decided if entry.binds]
    if work.whole and not only_judged:
        binding = [entry for entry in binding if entry.decision and all(rule.about for rule in entry.decision.rules)]
    judgements = judgements_on(ledger, binding)
    if only_judged:
        binding = [entry for entry in binding if judgements[entry.uid]]
    if not binding:
        return []
    try:
        change = change_in(work)
    except InputError:
        # Outside git there is no change, though whole files may have been judged.
        if not only_judged:
            raise
        change = []
    checkout = Checkout(work, change)
    return [Case(entry, change, judgements[entry.uid], checkout, work.whole) for entry in binding]


def judgements_on(ledger: Ledger, entries: Sequence[Entry]) -> dict[str, list[Judgement]]:
    """By each entry's permanent id, the oldest first."""
    subjects = {entry.uid: subject_of(entry) for entry in entries}
    by_subject: dict[str, list[Judgement]] = defaultdict(list)
    for judgement in ledger.judgements(list(subjects.values())) if subjects else ():
        by_subject[judgement.subject].append(judgement)
    return {uid: by_subject[subject] for uid, subject in subjects.items()}


@dataclass
class Case:
    """`judgements` are all of this decision's, the oldest first. With `is_whole`, the change is whole files."""

    entry: Entry
    change: Sequence[Piece]
    judgements: Sequence[Judgement]
    checkout: Checkout
    is_whole: bool

    def _covers(self, path: str) -> bool:
        """A decision that a person limited to some paths says nothing about the others."""
        return not self.entry.scope or matcher(self.entry.scope).match_file(path)

    @cached_property
    def changed(self) -> list[Piece]:
        return [piece for piece in self.change if self._covers(piece.path)]

    @cached_property
    def pieces(self) -> list[Piece]:
        """The change, and the lines around each break that it doesn't show."""
        unseen = (found for found in self.broken if not any(map(found.is_shown_in, self.changed)))
        return [*self.changed, *map(self.checkout.excerpt_of, unseen)]

    @cached_property
    def _latest(self) -> dict[str, Judgement]:
        return {name: judgement for judgement in self.judgements if not judgement.overruled for name in judgement.read}

    @cached_property
    def allowed(self) -> list[Location]:
        return [place for judgement in self.judgements if judgement.overruled for place in judgement.evidence]

    def _allows(self, found: Break) -> bool:
        """A person allowed the line as often as it stood in its file then. One more is new code."""
        line = found.place.path, found.place.quote
        return any(
            sum((place.path, place.quote) == line for place in judgement.evidence) >= len(found.copies)
            for judgement in self.judgements
            if judgement.overruled
        )

    @cached_property
    def broken(self) -> list[Break]:
        """The quoted lines that still stand, and that neither a later verdict nor a person has cleared."""
        breaks = self.checkout.breaks(self.judgements)
        return [found for found in breaks if self._covers(found.place.path) and not self._allows(found)]

    @cached_property
    def unjudged(self) -> list[Piece]:
        """With anything new, what was found broken is read again, since the cure may lie in another file."""
        present = {piece.digest for piece in self.pieces}
        # A verdict of broken speaks for the other pieces too only while all that it quotes is there.
        fresh = [
            piece
            for piece in self.changed
            if piece.digest not in self._latest or not present.issuperset(self._latest[piece.digest].cited)
        ]
        if not fresh:
            return []
        # Whole files come in many parts, which each break would crowd out.
        paths = {piece.path for piece in fresh}
        again = [found for found in self.broken if not self.is_whole or found.place.path in paths]
        return list(unique([*fresh, *(piece for piece in self.pieces for found in again if found.is_shown_in(piece))]))

    def lasting(
        self, judgement: Judgement, quotes: Sequence[tuple[Piece, Location]], read: Sequence[Piece]
    ) -> Judgement:
        """A new verdict on the pieces `read`, with the lines that it finds broken and those that it finds mended."""
        known = {found.place: found.line for found in self.broken}
        lines = unique(known.get(place) or quoted_line(piece, place) for piece, place in quotes)
        # That a change has nothing to do with the decision says nothing about what was committed before.
        if judgement.verdict == "untouched":
            read = [piece for piece in read if piece.status != EXISTING]
        mended = [found for found in self.broken if judgement.verdict != "broken" and any(map(found.is_shown_in, read))]
        return judgement.but(lines=lines, clears=unique(found.line.key for found in mended))

    @cached_property
    def _words(self) -> frozenset[str]:
        said = f"{self.entry.answer or ''} {self.entry.question.headline[:300]}"[:1500]
        return frozenset(term for term in terms(said) if not term.isdigit()) - COMMONPLACE

    @cached_property
    def closeness(self) -> float:
        """From 0 to 2: the share of its words in one file's changed lines, plus 1 if that is a file that it names."""
        return max(map(self._closeness_to, self.changed), default=0)

    def _closeness_to(self, piece: Piece) -> float:
        paths = self.entry.paths
        return bool(paths and matcher(paths).match_file(piece.path)) + len(self._words & piece.words) / (
            len(self._words) + 1
        )
