"""One decision against one change: what was judged before, and what is left."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from decisionpack.assignments.judge.changes import Piece, change_in
from decisionpack.binding.cards import COMMONPLACE
from decisionpack.binding.work import Work
from decisionpack.formats.globs import matcher
from decisionpack.language.words import terms
from decisionpack.ledger import Ledger
from decisionpack.model import Entry, Judgement, Location, fingerprint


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
    """One for each decision that binds."""
    subjects = [(subject_of(entry), entry) for entry in decided if entry.binds]
    if not subjects:
        return []
    judgements: dict[str, list[Judgement]] = defaultdict(list)
    for judgement in ledger.judgements([subject for subject, _ in subjects]):
        judgements[judgement.subject].append(judgement)
    if only_judged:
        subjects = [(subject, entry) for subject, entry in subjects if judgements[subject]]
    change = change_in(work) if subjects else []
    return [Case(entry, change, judgements[subject]) for subject, entry in subjects]


@dataclass
class Case:
    """`judgements` are all of this decision's, the oldest first."""

    entry: Entry
    change: Sequence[Piece]
    judgements: Sequence[Judgement]

    @cached_property
    def pieces(self) -> list[Piece]:
        """A decision that a person limited to some paths says nothing about the others."""
        scope = self.entry.scope
        return [piece for piece in self.change if not scope or matcher(scope).match_file(piece.path)]

    @cached_property
    def _latest(self) -> dict[str, Judgement]:
        return {name: judgement for judgement in self.judgements if not judgement.overruled for name in judgement.read}

    @cached_property
    def allowed(self) -> list[Location]:
        return [place for judgement in self.judgements if judgement.overruled for place in judgement.evidence]

    def allows(self, place: Location) -> bool:
        """A person allowed the line as often as it stood in the change then. One more is new code."""
        allowed = [
            sum((place.path, place.quote) == (other.path, other.quote) for other in judgement.evidence)
            for judgement in self.judgements
            if judgement.overruled
        ]
        return max(allowed, default=0) >= max(len(self.copies_of(place)), 1)

    def copies_of(self, place: Location) -> list[Location]:
        """The changed lines of its file that have its words."""
        lines = (line for piece in self.pieces if piece.path == place.path for line in piece.changed)
        return [place.but(line=line.number) for line in lines if line.quote == place.quote]

    @cached_property
    def broken(self) -> list[Judgement]:
        """Verdicts that still stand: all that they quote is in the change, and nobody has overruled them."""
        present = {piece.digest for piece in self.pieces}
        return [
            judgement
            for judgement in self.judgements
            if judgement.verdict == "broken"
            and (
                all(name in present and self._latest.get(name) is judgement for name in judgement.cited)
                or self._outlasts_other_edits(judgement)
            )
            and not all(map(self.allows, judgement.evidence))
        ]

    def _outlasts_other_edits(self, judgement: Judgement) -> bool:
        """Editing around a break doesn't clear it. The newest verdict holds until those files are judged again."""
        newest = next(other for other in reversed(self.judgements) if not other.overruled)
        paths = {place.path for place in judgement.evidence}
        if judgement is not newest or not judgement.quoted:
            return False
        pieces = [piece for piece in self.pieces if piece.path in paths]
        is_unread = all(self._latest.get(piece.digest, judgement) is judgement for piece in pieces)
        return is_unread and {name for piece in pieces for name in piece.line_digests()}.issuperset(judgement.quoted)

    @cached_property
    def unjudged(self) -> list[Piece]:
        """With anything new, what was found broken is read again, since the cure may lie in another file."""
        present = {piece.digest for piece in self.pieces}
        # A verdict of broken speaks for the other pieces too only while all that it quotes is there.
        fresh = {
            name for name in present if name not in self._latest or not present.issuperset(self._latest[name].cited)
        }
        cited = {name for judgement in self.broken for name in judgement.cited} if fresh else set()
        return [piece for piece in self.pieces if piece.digest in fresh | cited]

    @cached_property
    def _words(self) -> frozenset[str]:
        said = f"{self.entry.answer or ''} {self.entry.question.headline[:300]}"[:1500]
        return frozenset(term for term in terms(said) if not term.isdigit()) - COMMONPLACE

    @cached_property
    def closeness(self) -> float:
        """From 0 to 2: the share of its words in one file's changed lines, plus 1 if that is a file that it names."""
        return max(map(self._closeness_to, self.pieces), default=0)

    def _closeness_to(self, piece: Piece) -> float:
        paths = self.entry.paths
        return bool(paths and matcher(paths).match_file(piece.path)) + len(self._words & piece.words) / (
            len(self._words) + 1
        )
