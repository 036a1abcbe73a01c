"""Which of the lines that models have quoted still break a decision in this checkout, committed or not."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from decisionpack.assignments.judge.changes import Piece, excerpt, line_digest, lines_of, quote_of, unshown
from decisionpack.binding.work import Work
from decisionpack.errors import InputError
from decisionpack.formats.remarks import without_remark
from decisionpack.formats.text import decode
from decisionpack.git.files import Git
from decisionpack.git.history import History
from decisionpack.model import Judgement, Location, digest
from decisionpack.model.judgement import QuotedLine


class Break(NamedTuple):
    """`copies` are where the quoted line stands now, the likeliest first. For a removed line, where it stood."""

    judgement: Judgement
    line: QuotedLine
    copies: Sequence[Location]

    @property
    def place(self) -> Location:
        return self.copies[0]

    def is_shown_in(self, piece: Piece) -> bool:
        if piece.path != self.place.path:
            return False
        if self.line.was_removed:
            return any(line.mark == "-" and line.quote == self.place.quote for line in piece.changed)
        return any((line.mark, line.number) == ("+", self.place.line) for line in piece.changed)


def quoted_line(piece: Piece, place: Location) -> QuotedLine:
    """`place` is a changed line of the piece."""
    was_removed = not any(
        (line.mark, line.number, line.quote) == ("+", place.line, place.quote) for line in piece.changed
    )
    before, after = (_numbers_of(QuotedLine(place=place), lines) for lines in (piece.before, piece.after))
    if not after or (len(after) < len(before) if was_removed else len(after) > len(before)):
        return QuotedLine(place=place, was_removed=was_removed, copies_before=len(before))
    number = min(after, key=lambda number: abs(number - place.line))
    moved = QuotedLine(place=place.but(line=number), setting=_setting(piece.after, number))
    return moved.but(copies_before=len(_numbers_of(moved, piece.before)))


def _numbers_of(line: QuotedLine, lines: Sequence[str]) -> list[int]:
    path = line.place.path
    code = without_remark(path, line.place.quote)
    numbers = [number for number, text in enumerate(lines, 1) if without_remark(path, quote_of(text)) == code]
    return [number for number in numbers if line.setting in ("", _setting(lines, number))]


def _setting(lines: Sequence[str], number: int) -> str:
    return digest(lines[max(number - 2, 0) : number + 1])[:16]


class Checkout:
    """The files as `work` sees them: on the disk, or staged."""

    def __init__(self, work: Work, change: Sequence[Piece]) -> None:
        self._work, self._change = work, change
        self._lines: dict[str, list[str]] = {}

    def breaks(self, judgements: Sequence[Judgement]) -> list[Break]:
        """`judgements` are all of one decision's, the oldest first."""
        uncleared: dict[str, tuple[Judgement, QuotedLine]] = {}
        for judgement in judgements:
            for key in judgement.clears or ():
                uncleared.pop(key, None)
            lines = self._lines_of_an_old(judgement, judgements) if judgement.lines is None else judgement.lines
            uncleared |= {line.key: (judgement, line) for line in lines}

        # A verdict that quotes an added line is about that. What it also quotes as removed need never come back.
        quoted = [pair for pair in uncleared.values() if not (pair[1].was_removed and _adds_a_line(pair[0]))]
        names = self._work.later_names({line.place.path for _, line in quoted if not self._work.has(line.place.path)})
        found = (
            Break(by, line, self._copies(line, names.get(line.place.path, line.place.path))) for by, line in quoted
        )
        return [each for each in found if each.copies]

    def excerpt_of(self, found: Break) -> Piece:
        return excerpt(found.place, self._read(found.place.path), was_removed=found.line.was_removed)

    def _copies(self, line: QuotedLine, path: str) -> list[Location]:
        """Empty unless it still breaks the decision."""
        place = line.place.but(path=path)
        if place.quote in (quote_of(unshown(line.place.path, status)) for status in ("added", "modified", "deleted")):
            is_changed = any(each.quote == place.quote for piece in self._change for each in piece.changed)
            is_there = place.quote == quote_of(unshown(line.place.path, "added")) and self._work.has(path)
            return [place] if is_changed or is_there else []
        lines = self._read(path)
        numbers = _numbers_of(line, lines)
        if line.was_removed:
            is_missing = len(numbers) < line.copies_before and self._was_removed_here(line, path, len(numbers))
            return [place.but(line=min(place.line, len(lines)) or 1)] if is_missing else []
        if len(numbers) <= line.copies_before:
            return []
        return [place.but(line=number) for number in sorted(numbers, key=lambda number: abs(number - place.line))]

    def _was_removed_here(self, line: QuotedLine, path: str, copies: int) -> bool:
        """A branch that never had the line lacks it too."""
        git, paths = Git(self._work.root), {line.place.path, path}
        committed = (lines_of(decode(git.content("HEAD", name), name).text) for name in paths)
        if any(len(_numbers_of(line, lines)) > copies for lines in committed):
            return True
        with suppress(InputError):
            return line.place.quote in map(quote_of, History(self._work.root).removed_lines(paths))
        return False

    def _lines_of_an_old(self, old: Judgement, judgements: Sequence[Judgement]) -> Iterator[QuotedLine]:
        """Format 2 kept only digests of the lines. Any later verdict of that format had read them again."""
        if old.verdict != "broken":
            return
        alike = [other for other in judgements if other.lines is None and not other.overruled]
        later = alike[next(at for at, other in enumerate(alike) if other is old) + 1 :]
        is_in_the_change = {piece.digest for piece in self._change}.issuperset(old.cited)
        if later and (not is_in_the_change or any(name in other.read for other in later for name in old.cited)):
            return
        for place in old.evidence:
            shown = [
                (piece, place.but(line=line.number))
                for piece in self._change
                for line in piece.changed
                if line.quote == place.quote and line_digest(piece.path, line.mark, line.text) in old.quoted
            ]
            if shown:
                yield quoted_line(*shown[0])
            elif any(line_digest(place.path, "+", text) in old.quoted for text in self._read(place.path)):
                yield QuotedLine(place=place)

    def _read(self, path: str) -> list[str]:
        if path not in self._lines:
            self._lines[path] = lines_of(self._work.text_if_any(path))
        return self._lines[path]


def _adds_a_line(judgement: Judgement) -> bool:
    return any(not line.was_removed for line in judgement.lines or ())
